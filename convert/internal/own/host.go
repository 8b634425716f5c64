package own

import (
	"sort"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/convert/internal/scan"
	"github.com/traceconvert/trace-convert/convert/internal/store"
	"github.com/traceconvert/trace-convert/internal/enclose"
)

// A hostTracker finds the owners of the host slices of a scan, from the slices that are open.
type hostTracker struct {
	trace         *event.Trace
	operatorNames []event.StringID
	operators     []sliceStack // by track

	// The rest is nil if only operators are wanted.
	nester *scan.Nester
	// rangeNames has, by slot, the name of an open range, or for one that is an operator,
	// that of the range around it.
	rangeNames []event.StringID
	modules    []sliceStack // by track
	// backward has the module of each forward operator whose backward one is yet to come, by arrow.
	backward map[uint64]event.StringID
	steps    *stepTracker
}

func newHostTracker(x *Index) *hostTracker {
	t := x.stored.Trace
	h := &hostTracker{trace: t, operatorNames: x.operatorNames, operators: make([]sliceStack, len(t.Tracks))}
	if x.withOwners {
		h.nester, h.rangeNames = scan.NewNester(t), []event.StringID{0}
		h.modules, h.backward = make([]sliceStack, len(t.Tracks)), map[uint64]event.StringID{}
		h.steps = newStepTracker(t, x.steps)
	}
	return h
}

// place takes the next event that is not a GPU operation.
func (h *hostTracker) place(it *store.Item) (owner event.Owner, nesting event.Nesting) {
	e := &it.Event
	if !scan.IsOnHost(h.trace, e) {
		return owner, nesting
	}
	if e.Class == event.Operator {
		h.operators[e.Track].push(e, h.operatorNames[e.Name])
	}
	owner.Operator = h.operators[e.Track].around(e)
	if h.nester == nil {
		return owner, nesting
	}
	nesting = h.nester.Place(e)
	owner.Step, owner.Range, owner.Module = h.steps.at(e.Track, e.Start), h.placeInRange(e, nesting), h.placeInModule(it)
	return owner, nesting
}

func (h *hostTracker) placeInRange(e *event.Event, nesting event.Nesting) event.StringID {
	name := h.rangeNames[nesting.Range]
	if !enclose.Encloses(e) {
		return name
	}
	if e.Class != event.Operator {
		name = e.Name
	}
	for int(nesting.Slot) >= len(h.rangeNames) {
		h.rangeNames = append(h.rangeNames, 0)
	}
	h.rangeNames[nesting.Slot] = name
	return name
}

func (h *hostTracker) placeInModule(it *store.Item) event.StringID {
	e, modules := &it.Event, &h.modules[it.Track]
	if e.Class == event.Module {
		modules.push(e, e.Name)
	}
	for i := range it.Arrows {
		if a := &it.Arrows[i]; a.Type == event.BackwardArrow && !a.Out && h.backward[a.ID] != 0 {
			modules.push(e, h.backward[a.ID])
			delete(h.backward, a.ID)
		}
	}
	module := modules.around(e)
	for i := range it.Arrows {
		if a := &it.Arrows[i]; a.Type == event.BackwardArrow && a.Out && module != 0 && a.Start >= e.Start {
			h.backward[a.ID] = module
		}
	}
	return module
}

// A sliceStack holds some of a thread's open slices, the one that ends last first.
type sliceStack []openSlice

type openSlice struct {
	end  int64
	name event.StringID
}

// push drops the slices that end sooner than e. Whatever later lies within one of them lies
// within e too, which began later.
func (s *sliceStack) push(e *event.Event, name event.StringID) {
	*s = append((*s)[:s.reaching(e.End)], openSlice{end: e.End, name: name})
}

// around returns the name of the slice that began last of those that e lies within, or zero.
func (s *sliceStack) around(e *event.Event) event.StringID {
	*s = (*s)[:s.reaching(e.Start)]
	if n := s.reaching(e.End); n > 0 {
		return (*s)[n-1].name
	}
	return 0
}

// reaching counts the slices that last until end.
func (s *sliceStack) reaching(end int64) int {
	open := *s
	if len(open) == 0 || open[len(open)-1].end >= end {
		return len(open)
	}
	return sort.Search(len(open), func(i int) bool { return open[i].end < end })
}
