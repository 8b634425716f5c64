package load

import (
	"slices"
	"time"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/convert/internal/store"
	"github.com/traceconvert/trace-convert/internal/spill"
)

// No GPU operation or call lasts for a week, and no profile for a year.
const (
	week = int64(7 * 24 * time.Hour)
	year = 52 * week
)

// A timeCheck leaves out the records whose times cannot be real, so that they neither set
// the origin nor enter a statistic.
//
// A profiler writes 0 for a time that it never took, and a time that has wrapped reads as a
// negative one. But a trace may also really start at 0. So such records are held until all
// others are known, and are left out only if those all lie far away.
type timeCheck struct {
	trace *event.Trace
	held  *store.TimeQueue
	// reach is, by input, the extent of the held events that are surely real.
	reach map[*event.Input]store.Extent
}

func newTimeCheck(t *event.Trace, budget *spill.Budget) *timeCheck {
	return &timeCheck{trace: t, held: store.NewTimeQueue(budget), reach: map[*event.Input]store.Extent{}}
}

// isDoubtful reports whether an event must be held: for its own times, or for those at the
// other end of an arrow, which goes if that event does.
func (c *timeCheck) isDoubtful(e *event.Event, arrows []event.Arrow) bool {
	in := store.InputOf(c.trace, e.Track)
	if in.KeepsTimes || in.ThreadTrace != nil {
		return false
	}
	doubtful := e.Start <= in.Base || e.End-e.Start > week
	for i := range arrows {
		doubtful = doubtful || arrows[i].Start <= in.Base || arrows[i].End-arrows[i].Start > week
	}
	return doubtful
}

func (c *timeCheck) hold(e *event.Event, args event.Args, arrows []event.Arrow) {
	c.held.Push(e, args, arrows)
	in := store.InputOf(c.trace, e.Track)
	// What starts at 0 and ends soon after has a time that was taken, close to 0.
	endsSoon := e.End > in.Base && e.End-in.Base < int64(time.Minute)
	if e.Start > in.Base || endsSoon {
		c.reach[in] = c.reachOf(in).With(store.Extent{Start: e.Start, End: e.Start})
	}
}

func (c *timeCheck) reachOf(in *event.Input) store.Extent {
	if extent, ok := c.reach[in]; ok {
		return extent
	}
	return store.NoExtent
}

// judge counts the held events that are impossible as lost, and passes the rest to accept.
func (c *timeCheck) judge(summary *store.Summary, accept func(*event.Event, event.Args, []event.Arrow)) error {
	if c.held.Len() == 0 {
		return nil
	}
	for in, extent := range summary.InputExtents(c.trace) {
		c.reach[in] = c.reachOf(in).With(extent)
	}
	for it := (store.Item{}); c.held.Pop(&it); {
		in := store.InputOf(c.trace, it.Track)
		if why := c.whyImpossible(in, event.ArrowFrom(&it.Event, 0)); why != "" {
			in.Lose(it.Kind.String()+" records "+why, 1)
			continue
		}
		it.Arrows = slices.DeleteFunc(it.Arrows, func(a event.Arrow) bool { return c.whyImpossible(in, a) != "" })
		accept(&it.Event, it.Args, it.Arrows)
	}
	return c.held.Close()
}

// whyImpossible judges an event as an arrow describes it, so that both ends agree. It
// returns "" if the times may be real.
func (c *timeCheck) whyImpossible(in *event.Input, e event.Arrow) string {
	mayBeLong := e.Kind.IsRange() || e.Kind == event.Other
	length := e.End - e.Start
	switch {
	case e.Start < in.Base && c.isFarFromBase(in, false):
		return "with a time that has wrapped"
	case e.Start == in.Base && c.isFarFromBase(in, mayBeLong && length > 0):
		return "with a time of 0, far from all others"
	case e.Unclosed: // its end is a stand-in
	case length > year, length > week && !mayBeLong:
		return "that last for weeks"
	}
	return ""
}

// isFarFromBase reports whether an input's real events begin too late for one at its base
// to belong with them. A range may well begin long before the work in it, unless the base
// is the start of the host or of 1970.
func (c *timeCheck) isFarFromBase(in *event.Input, forRange bool) bool {
	others := c.reachOf(in)
	if others.IsEmpty() {
		return false
	}
	gap, span := others.Start-in.Base, others.End-others.Start
	if forRange && in.Clock != event.BootClock && in.Clock != event.UnixClock {
		return gap > week
	}
	return gap > int64(time.Hour) || gap > int64(time.Minute) && gap/10 > span
}
