package event

import "slices"

// A Trace holds the tables that events refer to, and the account of each input.
//
// One goroutine at a time may add to it. Once sinks have begun, the
// tables no longer change and any goroutine may read them.
type Trace struct {
	Inputs    []*Input
	Strings   []string
	Processes []Process
	Groups    []Group // entry 0 stands for no group
	Tracks    []Track
	// Steps are in the order of their processes, and then of their starts. They are
	// looked for only if a sink wants context.
	Steps []Step

	// Origin is the recorded time of the earliest event, which sinks see as 0.
	Origin int64
	// Span is the time from Origin to the latest end.
	Span int64
	// CoreStart and CoreEnd bound the events other than ranges, if there are any,
	// and otherwise all. They count from Origin.
	CoreStart, CoreEnd int64
	// AcrossThreads says that a launch on a thread with no open range belongs to
	// the ranges that are open on the other threads of its process.
	AcrossThreads bool
	// Warnings are about the conversion as a whole. An input has its own.
	Warnings []string
	// Notes are plain statements, such as which files of a folder were chosen.
	Notes []string

	stringIDs map[string]StringID
	baseNames map[StringID]StringID
	families  []StringID // by name; 0 for a name that is its own family
	groupIDs  map[groupKey]GroupID
	trackIDs  map[trackKey]TrackID
}

// NewTrace returns a trace with empty tables.
func NewTrace() *Trace {
	return &Trace{
		Strings:   []string{""},
		Groups:    []Group{{Device: NoDevice}},
		stringIDs: map[string]StringID{"": 0},
		baseNames: map[StringID]StringID{},
		groupIDs:  map[groupKey]GroupID{},
		trackIDs:  map[trackKey]TrackID{},
	}
}

// Clock returns the clock that all inputs share, or UnknownClock. An input that states
// none and has no process, as when it could not be read, does not count.
func (t *Trace) Clock() Clock {
	if slices.ContainsFunc(t.Processes, func(p Process) bool { return p.Input != nil && p.Input.Clock == UnknownClock }) {
		return UnknownClock
	}
	clock := UnknownClock
	for _, in := range t.Inputs {
		switch {
		case in.Clock == UnknownClock:
		case clock == UnknownClock:
			clock = in.Clock
		case in.Clock != clock:
			return UnknownClock
		}
	}
	return clock
}
