package convert

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/traceconvert/trace-convert/convert/internal/launched"
	"github.com/traceconvert/trace-convert/convert/internal/store"
	"github.com/traceconvert/trace-convert/internal/human"
	"github.com/traceconvert/trace-convert/internal/window"
)

// narrowToRanges lets the filter keep only what belongs to the selection's ranges.
func (f *filter) narrowToRanges(ctx context.Context, stored *store.Store, s *Selection) error {
	ranges, err := s.chosenRanges(stored)
	if err != nil {
		return err
	}
	all := store.NoExtent
	var windows []window.Window
	for i := range ranges {
		span := ranges[i].Span().Moved(-stored.Trace.Origin)
		all = all.With(span)
		if w, ok := overlap(f.window, span); ok && s.EveryRange {
			windows = append(windows, w)
		}
	}
	bounds, ok := overlap(f.window, all)
	switch {
	case !ok || s.EveryRange && len(windows) == 0:
		f.window = window.Window{Start: math.MinInt64, End: math.MinInt64}
	case s.Owned:
		f.owned, err = launched.Find(ctx, stored, ranges)
	default:
		f.window, f.windows = bounds, window.Union(windows)
	}
	return err
}

// overlap returns the part of a span that lies in a window, if there is one.
func overlap(w window.Window, span store.Extent) (part window.Window, ok bool) {
	part = window.Window{Start: max(w.Start, span.Start), End: min(w.End, span.End)}
	return part, part.Start <= part.End
}

// chosenRanges returns the ranges that the selection picks in all processes, by start.
func (s *Selection) chosenRanges(stored *store.Store) ([]store.NamedRange, error) {
	var chosen []store.NamedRange
	most := 0
	for process, ranges := range stored.Summary.Ranges.ByProcess(stored.Trace, s.Range) {
		if len(s.PIDs) == 0 || slices.Contains(s.PIDs, stored.Trace.Processes[process].PID) {
			most = max(most, len(ranges))
			chosen = append(chosen, s.pick(ranges)...)
		}
	}
	count := fmt.Sprintf("the trace has %s named %q", human.Plural(int64(most), "range"), s.Range)
	switch {
	case most == 0:
		return nil, stored.Summary.Ranges.Missing(s.Range)
	case len(chosen) == 0:
		return nil, fmt.Errorf("%s, so --nth cannot be %d", count, s.Nth)
	case most > 1 && s.Nth == 0 && !s.EveryRange:
		stored.Trace.Notes = append(stored.Trace.Notes, count+"; this is the first, and --nth picks another")
	}
	slices.SortFunc(chosen, func(a, b store.NamedRange) int { return cmp.Compare(a.Times.Start, b.Times.Start) })
	return chosen, nil
}

// pick returns those of one process's ranges that the selection asks for.
func (s *Selection) pick(ranges []store.NamedRange) []store.NamedRange {
	i := max(s.Nth-1, 0)
	if s.Nth < 0 {
		i = len(ranges) + s.Nth
	}
	switch {
	case s.EveryRange:
		return ranges
	case i < 0 || i >= len(ranges):
		return nil
	}
	return ranges[i : i+1]
}

// isInRanges reports whether an event within the filter's window belongs to its ranges.
func (f *filter) isInRanges(key launched.Key) bool {
	if f.owned != nil {
		return f.owned.Has(key)
	}
	return len(f.windows) == 0 || f.windows.Holds(key.Start, key.End)
}
