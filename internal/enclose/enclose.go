// Package enclose credits GPU work to the ranges that enclose its launch.
//
// A range owns the work of every call that lies wholly inside it, on its own
// thread, ends included. So a parent owns what its children own, and ranges that
// cross share what lies in both.
package enclose

import (
	"github.com/traceconvert/trace-convert/convert/event"
)

// Work sums up some operations at one site: a GPU, or whatever else the caller sums by.
type Work struct {
	Site       uint32
	Start, End int64 // the earliest start and the latest end
	Busy       int64 // the sum of the durations
	Operations int64
}

// Add merges w into the entry for its site.
func Add(list []Work, w Work) []Work {
	for i := range list {
		if sum := &list[i]; sum.Site == w.Site {
			sum.Start, sum.End = min(sum.Start, w.Start), max(sum.End, w.End)
			sum.Busy += w.Busy
			sum.Operations += w.Operations
			return list
		}
	}
	return append(list, w)
}

// Launched appends the work at the far ends of a call's arrows to list.
func Launched(list []Work, arrows []event.Arrow, siteOf func(event.TrackID) uint32) []Work {
	for i := range arrows {
		if a := &arrows[i]; a.Out && a.Kind.IsOperation() {
			list = Add(list, Work{siteOf(a.Track), a.Start, a.End, a.End - a.Start, 1})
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
