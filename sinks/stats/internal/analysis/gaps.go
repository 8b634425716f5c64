package analysis

import (
	"cmp"
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
)

// KeptGaps is the number of gaps that are kept of each site.
const KeptGaps = 10

// A Gap is a time in which a site ran nothing, and what the host did then.
type Gap struct {
	Site          SiteID
	Start, Length int64
	// Thread launched the operation that ends the gap, if HasThread.
	Thread    event.TrackID
	HasThread bool
	// Range is that thread's innermost range that covers over half of the gap, or else the one
	// that covers most. Call is the same among its other slices. If the thread is not known, they
	// are from any thread that has launched work.
	Call, Range Overlap
}

// An Overlap is a host slice and how much of a gap it covers. It is zero for no slice.
type Overlap struct {
	Name    event.StringID
	Covered int64

	duration int64 // of the whole slice
}

func longestFirst(a, b Gap) int { return cmp.Compare(b.Length, a.Length) }

// endGap ends the gap that is open, and keeps it if it is among the longest. launcher is the
// thread that launched the next operation, or nil.
func (u *Usage) endGap(end int64, h *host, launcher *hostThread) {
	start := u.idleFrom()
	if len(u.Gaps) == KeptGaps && end-start <= u.Gaps[KeptGaps-1].Length {
		return
	}
	gap := Gap{Site: u.Site, Start: start, Length: end - start}
	if launcher != nil {
		gap.Thread, gap.HasThread = launcher.track, true
		gap.Call = launcher.calls.causeOf(start, end)
		gap.Range = launcher.ranges.causeOf(start, end)
	} else {
		h.blameAnyThread(&gap)
	}
	u.Gaps = append(u.Gaps, gap)
	slices.SortStableFunc(u.Gaps, longestFirst)
	u.Gaps = u.Gaps[:min(len(u.Gaps), KeptGaps)]
}

// A host is the threads of a process, and the sites at which it has run something.
type host struct {
	threads   []*hostThread
	usages    []*Usage
	hasArrows bool // one of its threads has
}

// blameAnyThread finds the causes of a gap whose next operation has no known launch.
func (h *host) blameAnyThread(gap *Gap) {
	better := func(best, next Overlap) Overlap {
		isBetter := next.Covered > best.Covered
		if min(next.Covered, best.Covered) > gap.Length/2 {
			isBetter = next.duration < best.duration
		}
		if isBetter {
			return next
		}
		return best
	}
	end := gap.Start + gap.Length
	for _, thread := range h.threads {
		if thread.hasArrows || !h.hasArrows {
			gap.Call = better(gap.Call, thread.calls.causeOf(gap.Start, end))
			gap.Range = better(gap.Range, thread.ranges.causeOf(gap.Start, end))
		}
	}
}

// A hostThread remembers what one thread of a host did lately.
type hostThread struct {
	host          *host
	track         event.TrackID
	calls, ranges recentSlices
	// hasArrows says that it has started or ended an arrow, as a launch does. Once a
	// thread has, the others are taken for helpers that sleep through every gap.
	hasArrows bool
}

func (t *hostThread) noteArrows() {
	t.hasArrows = true
	t.host.hasArrows = true
}

func (t *hostThread) add(e *event.Event) {
	// A wait for the GPU repeats the call that waits.
	if e.Kind == event.Sync || e.Start == e.End {
		return
	}
	recent := &t.calls
	if e.Kind == event.Range {
		recent = &t.ranges
	}
	if len(recent.slices) >= recent.limit {
		recent.prune(e.Start, t.host.usages)
	}
	recent.slices = append(recent.slices, hostSlice{start: e.Start, end: e.End, name: e.Name})
}

// A hostSlice is a slice on a host's thread.
type hostSlice struct {
	start, end int64
	name       event.StringID
	isNeeded   bool // marks it during recentSlices.prune
}

// covered returns how much of a stretch of time the slice covers, which is not positive if none.
func (s *hostSlice) covered(start, end int64) int64 { return min(s.end, end) - max(s.start, start) }

// recentSlices holds the slices of a thread that may yet be the cause of a gap.
type recentSlices struct {
	slices []hostSlice // by start, and so the outer before the inner
	limit  int         // the length at which it is pruned
}

// causeOf returns the innermost slice that covers over half of a gap, or else the one that covers most.
func (r *recentSlices) causeOf(start, end int64) Overlap {
	var best Overlap
	for i := len(r.slices) - 1; i >= 0 && best.Covered <= (end-start)/2; i-- {
		s := &r.slices[i]
		if covered := s.covered(start, end); covered > best.Covered {
			best = Overlap{Name: s.name, Covered: covered, duration: s.end - s.start}
		}
	}
	return best
}

// prune drops the slices that have ended and can be the cause of no site's open gap.
func (r *recentSlices) prune(now int64, usages []*Usage) {
	for _, u := range usages {
		if u.idleFrom() < now {
			r.markCandidates(u.idleFrom(), now)
		}
	}
	kept := r.slices[:0]
	for _, s := range r.slices {
		if s.isNeeded || s.end > now {
			s.isNeeded = false
			kept = append(kept, s)
		}
	}
	r.slices = kept
	r.limit = 2*len(kept) + 64
}

// markCandidates marks the slices that causeOf could return for a gap that lasts until now or
// longer. Those that cover over half of it were all open at its middle, so they are few.
func (r *recentSlices) markCandidates(start, now int64) {
	var best *hostSlice
	var most int64
	for i := len(r.slices) - 1; i >= 0; i-- {
		s := &r.slices[i]
		covered := s.covered(start, now)
		if covered > (now-start)/2 {
			s.isNeeded = true
		}
		if covered > most {
			best, most = s, covered
		}
	}
	if best != nil {
		best.isNeeded = true
	}
}
