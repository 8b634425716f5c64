package xla

import (
	"maps"
	"slices"
	"strconv"

	"github.com/traceconvert/trace-convert/convert/event"
)

// A stepFinder adds a range for each step, named as PyTorch's are so that every reader of our
// timelines knows it. The steps are the events that the user has numbered or, if there are
// none, the groups that TensorFlow has made and that ran kernels.
type stepFinder struct {
	hasNumbered bool
	groups      map[int64]*stepGroup
}

// A stepGroup sums up the events that have one group id.
type stepGroup struct {
	start, end           int64 // on the host
	isOnHost, hasKernels bool
}

func emitStep(rec *event.Recorder, number int64, e event.Event) {
	e.Kind, e.Name = event.Range, rec.Intern("ProfilerStep#"+strconv.FormatInt(number, 10))
	rec.Emit(e)
}

// groupOf returns nil for an event that is in no group.
func (f *stepFinder) groupOf(r *Record) *stepGroup {
	if !r.has[groupStat] {
		return nil
	}
	if f.groups == nil {
		f.groups = map[int64]*stepGroup{}
	}
	id := r.integer(groupStat)
	if f.groups[id] == nil {
		f.groups[id] = &stepGroup{}
	}
	return f.groups[id]
}

func (f *stepFinder) addKernel(r *Record) {
	if g := f.groupOf(r); g != nil {
		g.hasKernels = true
	}
}

// addHostEvent takes a record that has yet to be interpreted.
func (f *stepFinder) addHostEvent(rec *event.Recorder, r *Record) {
	e := event.Event{Track: r.Track, Start: r.Start, End: r.End}
	if r.has[stepStat] && e.End > e.Start {
		f.hasNumbered = true
		emitStep(rec, r.integer(stepStat), e)
	}
	g := f.groupOf(r)
	switch {
	case g == nil:
	case g.isOnHost:
		g.start, g.end = min(g.start, e.Start), max(g.end, e.End)
	default:
		g.start, g.end, g.isOnHost = e.Start, e.End, true
	}
}

// emitGroups ends the search. A group's events are on many threads, so its range has a row of its own.
func (f *stepFinder) emitGroups(rec *event.Recorder, process event.ProcessID) {
	if f.hasNumbered {
		return
	}
	for _, id := range slices.Sorted(maps.Keys(f.groups)) {
		if g := f.groups[id]; g.isOnHost && g.hasKernels {
			track := rec.ProcessTrack(process, event.OtherTrack, stepsLine)
			emitStep(rec, id, event.Event{Track: track, Start: g.start, End: g.end})
		}
	}
}
