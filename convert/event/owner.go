package event

// An Owner says what an event is part of. A GPU operation has the owner of the call that
// launched it, and a range, an operator or a module is part of itself. Each field is zero
// if there is no such thing, as for all counters and projected ranges.
type Owner struct {
	Step StepID
	// These are the names of the innermost ones. Range is never an operator, and Operator
	// is without the suffixes that emit_nvtx adds. A backward operator is part of the module
	// of its forward one.
	Range, Operator, Module StringID
}

// A StepID is a place in [Trace.Steps], counted from 1. Zero is no step.
type StepID uint32

// A Step is one turn of a program's main loop, in one process. It owns every call of the
// process that starts inside it, on any thread.
type Step struct {
	// Track is the thread of its range.
	Track        TrackID
	Name, Family StringID
	// Start and End are those of its range, and count from [Trace.Origin].
	Start, End int64
	// IsWholeTrace marks the one step of a process in which none were found. It also owns
	// the operations whose calls are unknown. It has no range, so Track, Start and End are
	// the process's first track and the extent of its events.
	IsWholeTrace bool
	// Work has an entry for each GPU on which it owns an operation, by group.
	Work []StepWork
}

// A StepWork sums up the operations that a step owns on one GPU.
type StepWork struct {
	Group      GroupID
	Start, End int64 // the earliest start and the latest end
	Busy       int64 // the sum of the durations
	Operations int64
}
