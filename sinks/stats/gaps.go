package stats

import (
	"cmp"
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sinks/internal/table"
)

// keptGaps is the number of gaps that are kept of each device.
const keptGaps = 10

// A gap is a time in which a device ran nothing.
type gap struct {
	usage         *usage
	start, length int64
	gapCause
}

// A gapCause is what the host did during a gap.
type gapCause struct{ call, userRange overlap }

// An overlap is a host event and how much of a gap it covers.
type overlap struct {
	name            event.StringID
	covered, length int64
}

// consider takes an event for the cause of the gap from start to end, if it covers
// more of it than any before. Of ranges that cover most of it, the shortest wins.
func (c *gapCause) consider(e *hostEvent, start, end int64) {
	next, best := overlap{e.name, min(e.end, end) - max(e.start, start), e.end - e.start}, &c.call
	if e.isRange {
		best = &c.userRange
	}
	bothCover := e.isRange && min(next.covered, best.covered) > (end-start)/2
	if bothCover && next.length <= best.length || !bothCover && next.covered > best.covered {
		*best = next
	}
}

type hostEvent struct {
	start, end int64
	name       event.StringID
	isRange    bool
	thread     event.TrackID
}

// A host remembers what the threads of a process did lately.
type host struct {
	recent    []hostEvent
	limit     int
	usages    []*usage
	launchers []event.TrackID // the threads that have launched work
}

func (h *host) note(e *event.Event, launches bool) {
	if launches && !slices.Contains(h.launchers, e.Track) {
		h.launchers = append(h.launchers, e.Track)
	}
	if e.Kind == event.Sync || e.Start == e.End {
		return
	}
	if len(h.recent) >= h.limit {
		h.forget(e.Start)
	}
	h.recent = append(h.recent, hostEvent{e.Start, e.End, e.Name, e.Kind == event.Range, e.Track})
}

// matters leaves out the helper threads that sleep through every gap.
func (h *host) matters(e *hostEvent) bool {
	return len(h.launchers) == 0 || slices.Contains(h.launchers, e.thread)
}

// forget drops the events that have ended, once the idle devices have seen them.
func (h *host) forget(now int64) {
	for _, u := range h.usages {
		u.cause = h.causeOf(u, now, func(e *hostEvent) bool { return e.end <= now })
	}
	h.recent = slices.DeleteFunc(h.recent, func(e hostEvent) bool { return e.end <= now })
	h.limit = 2*len(h.recent) + 256
}

func (h *host) causeOf(u *usage, end int64, among func(*hostEvent) bool) gapCause {
	const most = 4096 // so that a million open ranges cost no more than a few
	cause, start := u.cause, u.until[anyWork]
	for i := max(len(h.recent)-most, 0); i < len(h.recent) && start < end; i++ {
		if e := &h.recent[i]; e.end > start && among(e) && h.matters(e) {
			cause.consider(e, start, end)
		}
	}
	return cause
}

func (u *usage) endGap(end int64, h *host) {
	g := gap{usage: u, start: u.until[anyWork], length: end - u.until[anyWork]}
	if len(u.gaps) < keptGaps || g.length > u.gaps[keptGaps-1].length {
		g.gapCause = h.causeOf(u, end, func(*hostEvent) bool { return true })
		u.gaps = append(u.gaps, g)
		slices.SortStableFunc(u.gaps, longestFirst)
		u.gaps = u.gaps[:min(len(u.gaps), keptGaps)]
	}
	u.cause = gapCause{}
}

func longestFirst(a, b gap) int { return cmp.Compare(b.length, a.length) }

func (g *gpuTally) gapColumns() []table.Column[gap] {
	return []table.Column[gap]{
		table.Col("duration_ns", "Gap", table.Time, func(p gap) table.Value { return table.Int(p.length) }),
		table.Col("start_ns", "From", table.Time, func(p gap) table.Value { return table.Int(p.start) }),
		table.Col("host_call_ns", "In call", table.Time, func(p gap) table.Value { return table.Int(p.call.covered) }),
		table.Col("host_call", "Host call", table.Name, func(p gap) table.Value { return table.String(g.trace.Strings[p.call.name]) }),
		table.Col("host_range", "Host range", table.Name, func(p gap) table.Value { return table.String(g.trace.Strings[p.userRange.name]) }),
	}
}

func (t *tally) gapsTable(bool) *table.Table {
	var rows []gap
	for _, u := range t.gpus.usages {
		rows = append(rows, u.gaps...)
	}
	slices.SortStableFunc(rows, longestFirst)
	name := table.Col("name", "Device", table.Name, func(p gap) table.Value { return t.gpus.name(p.usage) })
	return table.New("", "Longest gaps", rows, slices.Concat(
		[]table.Column[gap]{name}, t.gpus.gapColumns(), untitledDevice(siteColumns(t.gpus.sites, func(p gap) uint32 { return p.usage.site })))...)
}
