// Package wire has the field numbers of Perfetto's schema, for the code that
// writes and reads events without the generated types. Those allocate for every
// field, and would be ten times slower.
package wire

// Packet is the one field of Trace.
const Packet = 1

// TracePacket.
const (
	ClockSnapshot   = 6
	Timestamp       = 8
	SequenceID      = 10
	TrackEvent      = 11
	InternedData    = 12
	SequenceFlags   = 13
	TraceConfig     = 33
	TraceStats      = 35
	StateCleared    = 41
	PreviousDropped = 42
	Compressed      = 50
	ClockID         = 58
	Defaults        = 59
	TrackDescriptor = 60
	FirstOnSequence = 87
	ZstdCompressed  = 133
)

// The values of SequenceFlags.
const (
	ClearsState = 1
	NeedsState  = 2
)

// The values of ClockID.
const (
	UnixClock      = 1
	MonotonicClock = 3
	BootClock      = 6
)

// UUID is the first field of TrackDescriptor.
const UUID = 1

// TraceStats.
const (
	BufferStats    = 1
	ChunksRefused  = 8 // chunks_discarded
	InvalidPackets = 10
)

// BufferStats.
const (
	ChunksOverwritten = 3
	ChunksDiscarded   = 18
	WriterPacketLoss  = 19
)

// InternedData.
const (
	Categories   = 1
	Names        = 2
	Keys         = 3
	StringValues = 29
)

// InternedString.
const (
	IID  = 1
	Text = 2
)

// TrackEvent. TrackEventDefaults has its fields for tracks too.
const (
	CategoryIID      = 3
	Annotation       = 4
	Type             = 9
	NameIID          = 10
	TrackUUID        = 11
	ExtraIntValue    = 12
	Category         = 22
	Name             = 23
	IntCounter       = 30
	ExtraIntTrack    = 31
	DoubleCounter    = 44
	ExtraDoubleTrack = 45
	ExtraDoubleValue = 46
	FlowID           = 47
	TerminatingFlow  = 48
)

// The values of Type.
const (
	Begin   = 1
	End     = 2
	Instant = 3
	Counter = 4
)

// DebugAnnotation.
const (
	KeyIID       = 1
	BoolValue    = 2
	UintValue    = 3
	IntValue     = 4
	DoubleValue  = 5
	StringValue  = 6
	PointerValue = 7
	NestedValue  = 8
	JSONValue    = 9
	Key          = 10
	DictEntry    = 11
	ArrayValue   = 12
	StringIID    = 17
)
