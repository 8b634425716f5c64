// Package enclose credits GPU work to the ranges that enclose its launch.
//
// A range owns the work of every call that lies wholly inside it, on its own
// thread, ends included. So a parent owns what its children own, and ranges that
// cross share what lies in both.
//
// Two rules add calls of the process's other threads that lie wholly inside the range:
//
//   - With [event.Trace.AcrossThreads], those of a thread that has no open range.
//   - With [event.Process.RangesSpanThreads], all but those that lie inside a range of the
//     same family on their own thread.
package enclose

import (
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
)

// Work sums up some operations at one site: a GPU, or whatever else the caller sums by.
type Work struct {
	Site       uint32
	Start, End int64 // the earliest start and the latest end
	Busy       int64 // the sum of the durations
	Operations int64
}

// add merges w into the entry for its site, in a list that is sorted by site.
func add(list []Work, w Work) []Work {
	at, above := 0, len(list)
	for at < above { // slices.BinarySearchFunc would cost a call for each step
		if middle := (at + above) / 2; list[middle].Site < w.Site {
			at = middle + 1
		} else {
			above = middle
		}
	}
	switch {
	case at == len(list):
		return append(list, w)
	case list[at].Site != w.Site:
		return slices.Insert(list, at, w)
	}
	sum := &list[at]
	sum.Start, sum.End = min(sum.Start, w.Start), max(sum.End, w.End)
	sum.Busy += w.Busy
	sum.Operations += w.Operations
	return list
}

// Launched appends the work at the far ends of a call's arrows to list.
func Launched(list []Work, arrows []event.Arrow, siteOf func(event.TrackID) uint32) []Work {
	for i := range arrows {
		if a := &arrows[i]; a.Out && a.Kind.IsOperation() {
			list = add(list, Work{Site: siteOf(a.Track), Start: a.Start, End: a.End, Busy: a.End - a.Start, Operations: 1})
		}
	}
	return list
}

func addAll(list, more []Work) []Work {
	for _, w := range more {
		list = add(list, w)
	}
	return list
}
