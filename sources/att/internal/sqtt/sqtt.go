// Package sqtt holds what the replays of a raw thread trace share: the records that they
// produce, and the registers that they follow. gfx9 and rdna each replay one family's tokens.
//
// A replay needs no code. It gives each instruction a class and times, and the package
// match then gives it an address.
package sqtt

import "github.com/traceconvert/trace-convert/sources/att/internal/capture"

// A PC is an address in a code object. Object 0 stands for absolute addresses.
type PC struct{ CodeObject, Address uint64 }

// An Anchor says that an instruction of a wave is at an address.
type Anchor struct {
	// Index counts the wave's instructions from 0.
	Index int
	PC    PC
	// IsKnown is false if the trace announced a jump, but never said where to.
	IsKnown bool
}

// A Wave is a replayed wave. Its instructions have no Line yet, and one whose class
// never came has the Class 0.
type Wave struct {
	capture.Wave
	SIMD, Slot int
	// Anchors are in the order of their Index. The wave's entry is that of index 0.
	Anchors []Anchor
	// IsIncomplete says that the trace ended before the wave did, or lost its end.
	IsIncomplete bool
}

// A Dispatch is how the waves of a kernel were launched, as the registers have it.
type Dispatch struct {
	Time     int64
	ME, Pipe int
	Entry    PC
	Packet   uint64
	Block    [3]int64
	// Resources1 and Resources2 are the registers RSRC1 and RSRC2. Their units depend on the chip.
	Resources1, Resources2 uint32
}

// An Event is something that happened to the whole shader engine.
type Event struct {
	Time int64
	// Type is the number that capture.EventName names.
	Type     int64
	ME, Pipe int
	Payload  uint64
}

// A Receiver takes the records of one shader engine's trace. A record is valid only during
// the call, which may change it. The replay leaves its Engine 0.
type Receiver interface {
	// Wave takes a finished wave of the traced compute unit. An error ends the replay.
	Wave(*Wave) error
	// Occupancy takes a start or an end, in the order of time for each slot, and the entry
	// of its kernel. The record's Kernel is left 0.
	Occupancy(record *capture.Occupancy, entry PC)
	Dispatch(*Dispatch)
	Event(*Event)
	CounterSample(*capture.CounterSample)
	OtherSIMD(*capture.OtherSIMD)
	ShaderData(*capture.ShaderData)
	// Realtime takes a reading of the timer at a cycle.
	Realtime(cycle, ticks int64)
}

// A Summary is what a replay knows when the trace has ended.
type Summary struct {
	// Frequency is that of the real-time timer, in hertz. It is 0 if the trace does not say.
	Frequency int64
	// LostPackets counts the places at which the hardware says that it dropped data.
	LostPackets int64
	// IncompleteWaves counts the traced waves whose end is not in the trace.
	IncompleteWaves int64
	// IsCut says that the trace ends in the middle of a token.
	IsCut bool
}

// The states of a wave, in the numbers that dialect.WaveStates names.
const (
	IdleState = 1 + iota
	ExecState
	WaitState
	StallState
)

// EndOf returns the cycle at which an executed instruction ends.
func EndOf(in *capture.Instruction) int64 { return in.Time + in.Duration }

// The types of Event, in the numbers of AMD's decoder.
const (
	PartialFlushEvent     = 1
	BottomOfPipeEvent     = 2
	SaveContextEvent      = 3
	DispatchEndEvent      = 4
	CacheFlushEvent       = 5
	PacketLossEvent       = 6
	CodeObjectLoadEvent   = 7
	CodeObjectUnloadEvent = 8
	StallBeginEvent       = 9
	StallEndEvent         = 10
	TraceFlushEvent       = 11
)
