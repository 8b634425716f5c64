package enclose

import (
	"slices"
	"sort"
)

// maxCrossed is the number of ranges that a new one may cross and still join their stack.
const maxCrossed = 8

// A thread holds the open ranges of one thread.
//
// Nearly all of them nest, and are on a stack. A call is noted on the innermost range
// around it only, and handed outwards as ranges close, so it costs the same at any depth.
type thread[R any] struct {
	stack    []stackedRange[R] // latest end first
	crossing tree[openRange[R]]
	listed   bool // it is among its process's threads
}

// An openRange is the caller's record, and what the sweep adds to it.
type openRange[R any] struct {
	record R
	nth    uint64
	// strays gathers the work of other threads, if that counts. It is a node of strayTree.
	strays    *node[struct{}]
	strayTree *tree[struct{}]
}

type stackedRange[R any] struct {
	openRange[R]
	end    int64
	own    []Work // already handed outwards
	shared []Work // still to be handed to all that come before in the stack
}

func (th *thread[R]) isEmpty() bool { return len(th.stack) == 0 && th.crossing.root == nil }

// close ends the ranges that end before t, and calls done with each and its work.
func (th *thread[R]) close(t int64, done func(*openRange[R], []Work)) {
	for last := len(th.stack) - 1; last >= 0 && th.stack[last].end < t; last-- {
		th.handOutwards(last)
		done(&th.stack[last].openRange, th.stack[last].own)
		th.stack = th.stack[:last]
	}
	for th.crossing.root != nil {
		n := th.crossing.takeEnded(t - 1)
		if n == nil {
			break
		}
		done(&n.record, n.own)
	}
}

func (th *thread[R]) handOutwards(i int) {
	r := &th.stack[i]
	if i > 0 {
		th.stack[i-1].shared = addAll(th.stack[i-1].shared, r.shared)
	}
	r.own, r.shared = addAll(r.own, r.shared), r.shared[:0]
}

// begin starts a range.
func (th *thread[R]) begin(r openRange[R], end int64) {
	at := th.reaching(end)
	if len(th.stack)-at > maxCrossed {
		th.crossing.add(r, end)
		return
	}
	// Ranges that end sooner have crossed this one. What they hold is from before
	// its start, so it must go past this one to the ranges beyond.
	for i := len(th.stack) - 1; i >= at; i-- {
		th.handOutwards(i)
	}
	// The slot past the end holds a closed range, whose lists are reused.
	th.stack = slices.Grow(th.stack, 1)
	closed := th.stack[:len(th.stack)+1][len(th.stack)]
	th.stack = slices.Insert(th.stack, at, stackedRange[R]{openRange: r, end: end, own: closed.own[:0], shared: closed.shared[:0]})
}

// credit gives the work of a call that ends at end to the ranges around it.
func (th *thread[R]) credit(end int64, w Work) {
	if n := th.reaching(end); n > 0 {
		th.stack[n-1].shared = add(th.stack[n-1].shared, w)
	}
	th.crossing.credit(end, w)
}

// innermost returns, of the ranges that last until end, the one that ends first, and of
// several the latest. It returns nil if there is none.
func (th *thread[R]) innermost(end int64) *openRange[R] {
	n, crossing := th.reaching(end), th.crossing.innermost(end)
	switch {
	case n == 0 && crossing == nil:
		return nil
	case n == 0:
		return &crossing.record
	}
	stacked := &th.stack[n-1]
	if crossing != nil && (crossing.end < stacked.end || crossing.end == stacked.end && crossing.record.nth > stacked.nth) {
		return &crossing.record
	}
	return &stacked.openRange
}

// reaching counts the ranges on the stack that last until end.
func (th *thread[R]) reaching(end int64) int {
	n := len(th.stack)
	if n == 0 || th.stack[n-1].end >= end {
		return n
	}
	return sort.Search(n, func(i int) bool { return th.stack[i].end < end })
}
