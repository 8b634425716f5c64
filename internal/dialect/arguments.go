package dialect

import "github.com/traceconvert/trace-convert/convert/event"

// The arguments that timelines derive from an event's fields and arrows.
const (
	Correlation = "correlation"
	Bytes       = "bytes"
	Bandwidth   = "memory bandwidth (GB/s)"
	LaunchDelay = "launch delay (ns)"
	Domain      = "domain"
	Unclosed    = "never closed"
)

// EndedOnThread is the argument of a range that one thread began and another ended.
const EndedOnThread = "ended on thread"

// The arguments of a kernel in a matched collective: how long it waited, and for whom.
const (
	CollectiveWait = "collective wait (ns)"
	CameLast       = "came last"
)

// Class is the argument in which timelines state an event's class.
const Class = "class"

// CollectiveName is PyTorch's argument for the operation of a communication kernel.
const CollectiveName = "Collective name"

// The arguments of a trimmed slice. They are lengths and not points in time, so they stay
// true when the file is read again and its times count from another origin.
const (
	ClippedBefore     = "clipped before (ns)"
	ClippedAfter      = "clipped after (ns)"
	UnclippedDuration = "unclipped duration (ns)"
)

// The arguments of a wait that say what it waits for. Tools for PyTorch's traces would take
// an event with the argument "stream" for GPU work.
const (
	OnStream = "on stream"
	OnEvent  = "on event"
)

// NoteArgument sets what an event that comes from text is known to be by having an argument
// with this key, whatever its value.
func NoteArgument(e *event.Event, key string) {
	switch {
	case key == ExecMask && e.Kind == event.Sample:
		e.Flags |= event.PCSample
	case key == CollectiveName && e.Kind == event.Kernel:
		e.Class = event.Communication
	}
}
