// Package align places the inputs, and GPUs with a wrong clock, on one axis, and fixes its origin.
package align

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/convert/internal/store"
	"github.com/traceconvert/trace-convert/internal/fault"
	"github.com/traceconvert/trace-convert/internal/spill"
)

// Options are the fields of convert.Alignment.
type Options struct {
	Clock, Start bool
	Range        string
	GPUs         bool
	Collectives  bool
}

// Apply aligns a store. It reports whether it has warned of a GPU's clock.
func Apply(ctx context.Context, s *store.Store, opts Options, budget *spill.Budget) (warned bool, err error) {
	m := newMover(s)
	if opts.GPUs {
		m.moveGPUs(gpuCorrections(s))
	} else {
		warned = warnOfGPUClocks(s)
	}
	if err := shiftInputs(s, opts); err != nil {
		return warned, err
	}
	m.moveInputs()
	setOrigin(s)
	return warned, m.moveEvents(ctx, budget)
}

// shiftInputs sets each input's Shift.
func shiftInputs(s *store.Store, opts Options) error {
	if opts.Collectives {
		return shiftByCollectives(s)
	}
	anchors, err := findAnchors(s, opts)
	setShifts(anchors)
	return err
}

// findAnchors returns, for each input that is to move, the time that must coincide with the others'.
func findAnchors(s *store.Store, opts Options) (map[*event.Input]int64, error) {
	extents := s.Summary.InputExtents(s.Trace)
	anchors := map[*event.Input]int64{}
	switch {
	case opts.Range != "":
		for process, ranges := range s.Summary.Ranges.ByProcess(s.Trace, opts.Range) {
			in, start := s.Trace.Processes[process].Input, ranges[0].Times.Start
			if earlier, seen := anchors[in]; !seen || start < earlier {
				anchors[in] = start
			}
		}
		for _, in := range s.Trace.Inputs {
			_, anchored := anchors[in]
			if _, filled := extents[in]; filled && !anchored {
				return nil, fault.In(in.Path, s.Summary.Ranges.Missing(opts.Range))
			}
		}
	case opts.Clock || !opts.Start && sharesClock(s.Trace, extents):
	default:
		s.Summary.Collectives.InputsApart = true
		for in, extent := range extents {
			anchors[in] = extent.Start
		}
	}
	return anchors, nil
}

// setShifts sets each input's Shift. The earliest input stays where it is.
func setShifts(anchors map[*event.Input]int64) {
	first := int64(math.MaxInt64)
	for _, at := range anchors {
		first = min(first, at)
	}
	for in, at := range anchors {
		in.Shift = first - at
	}
}

// sharesClock reports whether the inputs' times can be compared, and warns if not.
func sharesClock(t *event.Trace, extents map[*event.Input]store.Extent) bool {
	if len(extents) < 2 {
		return true
	}
	clocks, hosts, starts := map[event.Clock]bool{}, map[event.StringID]bool{}, store.NoExtent
	for _, process := range t.Processes {
		extent, filled := extents[process.Input]
		if !filled {
			continue
		}
		clocks[process.Input.Clock] = true
		starts = starts.With(store.Extent{Start: extent.Start, End: extent.Start})
		if process.Host != 0 && process.Input.Clock != event.UnixClock {
			hosts[process.Host] = true
		}
	}
	var reason string
	switch apart := time.Duration(starts.End - starts.Start); {
	case clocks[event.CycleClock]:
		t.Notes = append(t.Notes, "each dispatch counts cycles from an origin of its own, so all start at 0; --clock auto places them in real time")
		return false
	case len(clocks) > 1 || clocks[event.UnknownClock]:
		reason = "the inputs' clocks cannot be compared"
	case len(hosts) > 1:
		reason = "the inputs count from the boots of different hosts"
	case apart > time.Hour:
		reason = fmt.Sprintf("the inputs begin %s apart", apart.Round(time.Minute))
	default:
		return true
	}
	t.Warnings = append(t.Warnings, reason+", so each starts at 0; --align clock keeps the recorded times, and --align range:NAME lines up a range")
	return false
}

// setOrigin sets the trace's origin and spans.
func setOrigin(s *store.Store) {
	all, core := store.NoExtent, store.NoExtent
	for _, track := range s.Summary.Tracks {
		all, core = all.With(track.All), core.With(track.Core)
	}
	if all.IsEmpty() {
		return
	}
	if core.IsEmpty() {
		core = all
	}
	t := s.Trace
	t.Origin, t.Span = all.Start, all.End-all.Start
	t.CoreStart, t.CoreEnd = core.Start-all.Start, core.End-all.Start
}
