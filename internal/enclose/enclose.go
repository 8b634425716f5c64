// Package enclose credits GPU work to the ranges that enclose its launch.
//
// A range owns the work of every call that lies wholly inside it, on its own
// thread, ends included. So a parent owns what its children own, and ranges that
// cross share what lies in both.
package enclose

import (
	"slices"
	"sort"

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

// A Thread sweeps over the ranges and calls of one thread, which must come by
// start, a range before a call that starts with it. R is the caller's record of
// a range.
//
// A call is noted on the innermost range around it only, and handed outwards as
// ranges close. So a call costs the same at any depth.
type Thread[R any] struct {
	open []openRange[R] // latest end first
}

type openRange[R any] struct {
	record R
	end    int64
	own    []Work // already handed outwards
	shared []Work // still to be handed to all that come before in open
}

// Close ends the ranges that end before t, and calls done with each and its work.
// It precedes every Open and Credit, with the start of that range or call.
func (th *Thread[R]) Close(t int64, done func(record R, work []Work)) {
	for last := len(th.open) - 1; last >= 0 && th.open[last].end < t; last-- {
		r := &th.open[last]
		if last > 0 {
			th.open[last-1].shared = addAll(th.open[last-1].shared, r.shared)
		}
		r.own = addAll(r.own, r.shared)
		done(r.record, r.own)
		th.open = th.open[:last]
	}
}

// Open starts a range.
func (th *Thread[R]) Open(record R, end int64) {
	at := th.reaching(end)
	// Ranges that end sooner have crossed this one. What they hold is from before
	// its start, so it must go past this one to the ranges beyond.
	for i := len(th.open) - 1; i >= at; i-- {
		r := &th.open[i]
		if i > 0 {
			th.open[i-1].shared = addAll(th.open[i-1].shared, r.shared)
		}
		r.own, r.shared = addAll(r.own, r.shared), r.shared[:0]
	}
	// The slot past the end holds a closed range, whose lists are reused.
	th.open = slices.Grow(th.open, 1)
	closed := th.open[:len(th.open)+1][len(th.open)]
	th.open = slices.Insert(th.open, at, openRange[R]{record, end, closed.own[:0], closed.shared[:0]})
}

// Credit gives the work of a call that ends at end to the ranges around it.
func (th *Thread[R]) Credit(end int64, w Work) {
	if n := th.reaching(end); n > 0 {
		th.open[n-1].shared = Add(th.open[n-1].shared, w)
	}
}

// reaching counts the open ranges that last until end.
func (th *Thread[R]) reaching(end int64) int {
	n := len(th.open)
	if n == 0 || th.open[n-1].end >= end {
		return n
	}
	return sort.Search(n, func(i int) bool { return th.open[i].end < end })
}
