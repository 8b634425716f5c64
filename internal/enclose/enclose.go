// Package enclose credits GPU work to the ranges that enclose its launch.
//
// A range owns the work of every call that lies wholly inside it, on its own
// thread, ends included. So a parent owns what its children own, and ranges that
// cross share what lies in both.
package enclose

import (
	"github.com/traceconvert/trace-convert/convert/event"
)

// Work sums up some operations on one GPU.
type Work struct {
	GPU        event.GroupID
	Start, End int64 // the earliest start and the latest end
	Busy       int64 // the sum of the durations
	Operations int64
}

// Add merges w into the entry for its GPU.
func Add(list []Work, w Work) []Work {
	for i := range list {
		if sum := &list[i]; sum.GPU == w.GPU {
			sum.Start, sum.End = min(sum.Start, w.Start), max(sum.End, w.End)
			sum.Busy += w.Busy
			sum.Operations += w.Operations
			return list
		}
	}
	return append(list, w)
}

// Launched appends the work at the far ends of a call's arrows to list.
func Launched(list []Work, t *event.Trace, arrows []event.Arrow) []Work {
	for i := range arrows {
		if a := &arrows[i]; a.Out && a.Kind.IsOperation() {
			list = Add(list, Work{t.Tracks[a.Track].Group, a.Start, a.End, a.End - a.Start, 1})
		}
	}
	return list
}

func addAll(list, more []Work) []Work {
	for _, w := range more {
		list = Add(list, w)
	}
	return list
}
