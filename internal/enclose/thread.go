package enclose

import (
	"slices"
	"sort"

	"github.com/traceconvert/trace-convert/convert/event"
)

// A thread holds the open ranges of one thread.
//
// A call is noted on the innermost range around it only, and handed outwards as
// ranges close. So a call costs the same at any depth.
type thread[R any] struct {
	open   []openRange[R]   // latest end first
	active bool             // it is in the sweep's list
	self   [1]event.TrackID // a list of just this thread
}

type openRange[R any] struct {
	record R
	end    int64
	own    []Work // already handed outwards
	shared []Work // still to be handed to all that come before in open
}

// close ends the ranges that end before t, and calls done with each and its work.
func (th *thread[R]) close(t int64, done func(record R, work []Work)) {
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

// begin starts a range.
func (th *thread[R]) begin(record R, end int64) {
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

// credit gives the work of a call that ends at end to the ranges around it.
func (th *thread[R]) credit(end int64, w Work) {
	if n := th.reaching(end); n > 0 {
		th.open[n-1].shared = Add(th.open[n-1].shared, w)
	}
}

// reaching counts the open ranges that last until end.
func (th *thread[R]) reaching(end int64) int {
	n := len(th.open)
	if n == 0 || th.open[n-1].end >= end {
		return n
	}
	return sort.Search(n, func(i int) bool { return th.open[i].end < end })
}
