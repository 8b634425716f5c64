// Package event is the model that every profiler's records are turned into.
//
// A source fills the tables of a [Trace] and emits events through a [Recorder].
// A sink receives the same tables and the events in a [Batch] at a time.
package event

// An Event is one slice of a timeline, or one value of a counter.
//
// It holds no pointers, so it can be sorted and spilled as plain memory. Its
// [Args] and its [Arrow] ends travel beside it.
type Event struct {
	// Start and End are in the trace's time unit, and Start <= End. A source
	// gives them as recorded; a sink gets them counted from [Trace.Origin].
	Start, End int64
	// Correlation ties a call to the work that it started, within one process.
	// Zero means none.
	Correlation uint64
	// Value is a counter's value or, with the flag Sized, a number of bytes.
	Value float64
	Track TrackID
	Name  StringID
	// Domain is a call's library, a range's NVTX domain, or the input's own
	// category for the kind Other. It may be empty.
	Domain StringID
	Kind   Kind
	Class  Class
	Flags  Flags
}

// Duration returns End - Start.
func (e *Event) Duration() int64 { return e.End - e.Start }

// Flags qualify an event.
type Flags uint16

const (
	// Sized says that Value is the number of bytes moved or set.
	Sized Flags = 1 << iota
	// Mark is a range that names a point in time.
	Mark
	// Unclosed is a slice whose end was never recorded. Unless its source gives
	// it a length, it runs to the end of its input.
	Unclosed
	// Unprojected is a range that owns no launches, because it ended on
	// another thread.
	Unprojected
	// InCall moves the event to the thread of the call with its correlation id,
	// if there is one.
	InCall
	// NamedByCall also gives an event with InCall that call's name.
	NamedByCall
	// Delta says that Value is a change of the counter. Sinks see the running sum.
	Delta
	// Inner is a call that another library makes on the user's behalf. Its work is
	// credited to the call around it, if there is one.
	Inner
	// DelayStated is an operation whose arguments already state its launch delay.
	DelayStated
	// Unselected is an event that the selection leaves out. Only a sink that asks
	// for context receives these.
	Unselected
	// PCSample is a sample of a GPU's program counter, as opposed to one of a host's stack.
	PCSample
	// Instant is an event that its input records as a point in time, and not as a slice
	// of no length. Timelines write it as one. A range has Mark instead.
	Instant
	// BandwidthStated is an event whose arguments already state its bandwidth.
	BandwidthStated
	// ClassStated is an event that has an argument of its own named "class".
	ClassStated
)

// Has reports whether any of the flags in mask is set.
func (f Flags) Has(mask Flags) bool { return f&mask != 0 }
