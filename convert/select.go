package convert

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/human"
	"github.com/traceconvert/trace-convert/internal/window"
)

// A Selection says which events the sinks get: those that meet every condition.
// They stay whole, at the times that they have in the full trace. The zero value
// selects everything.
type Selection struct {
	// Start and End bound a window that events must overlap.
	Start, End Time
	// Range narrows the window to a range and the GPU work that it launched. Nth
	// picks the range in each process: 0 and 1 are the first, and -1 is the last.
	Range string
	Nth   int

	// Only and Exclude list kinds.
	Only, Exclude []event.Kind
	// Match must match part of an event's name.
	Match *regexp.Regexp
	// MinDuration applies to all but counters.
	MinDuration Time
	// PIDs lists processes. The other three list hardware, and keep the events
	// that are not on such hardware.
	PIDs, Devices, Engines, SIMDs []int64
}

// A filter is a selection that has been worked out for one trace.
type filter struct {
	trace    *event.Trace
	window   window.Window
	shortest int64
	kinds    [256]bool
	tracks   []bool
	match    *regexp.Regexp
	matches  []int8 // by name: 1, -1, or 0 if it has not been tried
}

// newFilter returns nil if the job selects everything.
func (p *pipeline) newFilter() (*filter, error) {
	s, t := &p.job.Select, p.trace
	if s.isEverything() {
		return nil, nil
	}
	f := &filter{trace: t, match: s.Match, tracks: make([]bool, len(t.Tracks))}
	var err, windowErr error
	f.window, windowErr = p.window()
	f.shortest, err = s.MinDuration.Length(t)
	for kind := range event.Counter + 1 {
		f.kinds[kind] = (len(s.Only) == 0 || slices.Contains(s.Only, kind)) && !slices.Contains(s.Exclude, kind)
	}
	for id := range t.Tracks {
		f.tracks[id] = s.keepsTrack(t, &t.Tracks[id])
	}
	if f.match != nil {
		f.matches = make([]int8, len(t.Strings))
	}
	p.warnOfAbsentHardware()
	return f, errors.Join(windowErr, err)
}

func (s *Selection) isEverything() bool {
	return s.Start == Time{} && s.End == Time{} && s.MinDuration == Time{} && s.Range == "" && s.Match == nil &&
		len(s.Only)+len(s.Exclude)+len(s.PIDs)+len(s.Devices)+len(s.Engines)+len(s.SIMDs) == 0
}

func (s *Selection) keepsTrack(t *event.Trace, track *event.Track) bool {
	allows := func(list []int64, n int64) bool { return len(list) == 0 || n < 0 || slices.Contains(list, n) }
	if u := track.Unit; u != nil && (!allows(s.Engines, int64(u.Engine)) || !allows(s.SIMDs, int64(u.SIMD))) {
		return false
	}
	return allows(s.PIDs, t.Processes[track.Process].PID) && allows(s.Devices, int64(t.Groups[track.Group].Device))
}

// window returns the stretch of time that is selected, counted from the origin.
func (p *pipeline) window() (w window.Window, err error) {
	s := &p.job.Select
	w = window.All
	if s.Start != (Time{}) {
		if w.Start, err = s.Start.point(p.trace); err != nil {
			return w, err
		}
	}
	if s.End != (Time{}) {
		if w.End, err = s.End.point(p.trace); err != nil {
			return w, err
		}
	}
	if w.End < w.Start {
		return w, fmt.Errorf("%w: the window ends before it starts", ErrSelection)
	}
	if s.Range == "" {
		return w, nil
	}
	span, err := p.rangeSpan()
	if w = (window.Window{Start: max(w.Start, span.start), End: min(w.End, span.end)}); w.End < w.Start {
		w = window.Window{Start: math.MinInt64, End: math.MinInt64}
	}
	return w, err
}

// rangeSpan returns the extent of the selected range in all processes, and of its work.
func (p *pipeline) rangeSpan() (extent, error) {
	s, span, most := &p.job.Select, noExtent, 0
	for process, marks := range p.landmarks.named(s.Range) {
		if len(s.PIDs) > 0 && !slices.Contains(s.PIDs, p.trace.Processes[process].PID) {
			continue
		}
		i := max(s.Nth-1, 0)
		if s.Nth < 0 {
			i = len(marks) + s.Nth
		}
		if most = max(most, len(marks)); i < 0 || i >= len(marks) {
			continue
		}
		span = span.with(marks[i].times)
		for _, w := range marks[i].work {
			span = span.with(extent{w.Start, w.End})
		}
	}
	count := fmt.Sprintf("the trace has %s named %q", human.Plural(int64(most), "range"), s.Range)
	switch {
	case most == 0:
		return span, p.landmarks.missing(s.Range)
	case span.isEmpty():
		return span, fmt.Errorf("%s, so --nth cannot be %d", count, s.Nth)
	case most > 1 && s.Nth == 0:
		p.trace.Notes = append(p.trace.Notes, count+"; this is the first, and --nth picks another")
	}
	return span.moved(-p.trace.Origin), nil
}

// mark flags an event, and each of its arrows, that leads to what is not selected.
// Both ends of an arrow know the same of each other, so they agree.
func (f *filter) mark(it *item) {
	if !f.keeps(it.Start, it.End, it.Track, it.Name, it.Kind) {
		it.Flags |= event.Unselected
	}
	for i := range it.arrows {
		a := &it.arrows[i]
		a.Unselected = !f.keeps(a.Start, a.End, a.Track, a.Name, a.Kind)
	}
}

func (f *filter) keeps(start, end int64, track event.TrackID, name event.StringID, kind event.Kind) bool {
	if !f.window.Holds(start, end) || !f.kinds[kind] || !f.tracks[track] || end-start < f.shortest && kind != event.Counter {
		return false
	}
	if f.match == nil {
		return true
	}
	if f.matches[name] == 0 {
		if f.matches[name] = -1; f.match.MatchString(f.trace.Strings[name]) {
			f.matches[name] = 1
		}
	}
	return f.matches[name] > 0
}
