package analysis

import (
	"slices"
	"sort"

	"github.com/traceconvert/trace-convert/convert/event"
)

// An openRange is a range whose children may not all have come yet.
type openRange struct {
	event.Event
	// covered is the union of the ranges within it, the last of which ends at coveredUntil.
	covered, coveredUntil int64
	// crosses says that it began within a range, and ends after it.
	crosses bool
}

func (r *openRange) selfTime() int64 { return r.Duration() - r.covered }

// cover takes the time of a range within r out of r's self time.
func (r *openRange) cover(child *openRange) {
	uncoveredFrom := max(child.Start, r.coveredUntil)
	r.covered += max(child.End-uncoveredFrom, 0)
	r.coveredUntil = max(r.coveredUntil, child.End)
}

// A nesting works out self times on one thread: what is left of a range without
// the ranges that lie wholly within it.
type nesting struct {
	open     []*openRange // the latest end first
	crossing int          // the number of them that cross another
}

// add takes the thread's next range. Ranges come by start, the longest first.
func (n *nesting) add(r *openRange) {
	n.dropEndedBy(r.Start)
	r.coveredUntil = r.Start
	around := sort.Search(len(n.open), func(i int) bool { return n.open[i].End < r.End })
	parents := n.open[:around]
	if n.crossing == 0 && around > 0 {
		// Unless ranges cross, the innermost already covers this one for all the others.
		parents = parents[around-1:]
	}
	for _, parent := range parents {
		parent.cover(r)
	}
	r.crosses = around < len(n.open)
	if r.crosses {
		n.crossing++
	}
	n.open = slices.Insert(n.open, around, r)
}

// dropEndedBy forgets the ranges that end at or before a time.
func (n *nesting) dropEndedBy(time int64) {
	for last := len(n.open) - 1; last >= 0 && n.open[last].End <= time; last-- {
		if n.open[last].crosses {
			n.crossing--
		}
		n.open = n.open[:last]
	}
}
