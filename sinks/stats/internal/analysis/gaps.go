package analysis

import (
	"cmp"
	"math"
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
)

// keptGaps is the number of gaps that are kept of each site.
const keptGaps = 10

// A Gap is a time in which a site ran nothing, and what the host did then.
type Gap struct {
	Site          SiteID
	Start, Length int64
	// Call is the host's slice that covers the most of it, other than a range. Range
	// is the shortest range that covers over half of it, or else the one that covers most.
	Call, Range Overlap
}

// An Overlap is a host event and how much of a gap it covers. It is zero for no event.
type Overlap struct {
	Name    event.StringID
	Covered int64

	duration int64 // of the whole event
}

func longestFirst(a, b Gap) int { return cmp.Compare(b.Length, a.Length) }

// endGap ends the gap that is open, and keeps it if it is among the longest.
func (u *Usage) endGap(end int64, h *host) {
	start := u.idleFrom()
	if len(u.Gaps) < keptGaps || end-start > u.Gaps[keptGaps-1].Length {
		h.explain(u, end, math.MaxInt64)
		u.Gaps = append(u.Gaps, Gap{Site: u.Site, Start: start, Length: end - start, Call: u.cause.call, Range: u.cause.userRange})
		slices.SortStableFunc(u.Gaps, longestFirst)
		u.Gaps = u.Gaps[:min(len(u.Gaps), keptGaps)]
	}
	u.cause = gapCause{}
}

// A gapCause is the host events that best explain a gap so far.
type gapCause struct{ call, userRange Overlap }

// consider takes an event as the cause of the gap from start to end, if it explains
// it better than any before.
func (c *gapCause) consider(e *hostEvent, start, end int64) {
	next := Overlap{Name: e.name, Covered: min(e.end, end) - max(e.start, start), duration: e.end - e.start}
	if !e.isRange {
		if next.Covered > c.call.Covered {
			c.call = next
		}
		return
	}
	isBetter := next.Covered > c.userRange.Covered
	if min(next.Covered, c.userRange.Covered) > (end-start)/2 {
		isBetter = next.duration <= c.userRange.duration
	}
	if isBetter {
		c.userRange = next
	}
}

// A hostEvent is a slice on a host's thread.
type hostEvent struct {
	start, end int64
	thread     *hostThread
	name       event.StringID
	isRange    bool
}

// A host remembers what the threads of a process did lately.
type host struct {
	recent    []hostEvent // by start
	limit     int         // the length of recent at which ended events are dropped
	usages    []*Usage    // of the process's GPUs
	hasArrows bool        // one of its threads has
}

// A hostThread is one thread of a host.
type hostThread struct {
	host *host
	// hasArrows says that it has started or ended an arrow, as a launch does. Once a
	// thread has, the others are taken for helpers that sleep through every gap.
	hasArrows bool
}

func (t *hostThread) noteArrows() {
	t.hasArrows = true
	t.host.hasArrows = true
}

func (t *hostThread) add(e *event.Event) {
	if e.Kind == event.Sync || e.Start == e.End {
		return
	}
	h := t.host
	if len(h.recent) >= h.limit {
		h.dropEndedBy(e.Start)
	}
	h.recent = append(h.recent, hostEvent{start: e.Start, end: e.End, thread: t, name: e.Name, isRange: e.Kind == event.Range})
}

// dropEndedBy drops the events that have ended, once the idle GPUs have considered them.
func (h *host) dropEndedBy(now int64) {
	for _, u := range h.usages {
		h.explain(u, now, now)
	}
	open := h.recent[:0]
	for i := range h.recent {
		if h.recent[i].end > now {
			open = append(open, h.recent[i])
		}
	}
	h.recent = open
	h.limit = 2*len(open) + 256
}

// explain considers the recent events that end by latestEnd as causes of a site's
// open gap, which lasts until end.
func (h *host) explain(u *Usage, end, latestEnd int64) {
	start := u.idleFrom()
	if start >= end {
		return
	}
	const mostConsidered = 4096 // so that a million open ranges cost no more than a few
	for i := max(len(h.recent)-mostConsidered, 0); i < len(h.recent); i++ {
		e := &h.recent[i]
		if e.end > start && e.end <= latestEnd && (e.thread.hasArrows || !h.hasArrows) {
			u.cause.consider(e, start, end)
		}
	}
}
