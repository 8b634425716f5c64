package capture

import "github.com/traceconvert/trace-convert/convert/event"

// A WaveRef says where a traced wave is. Its CU is NoUnit until it is loaded.
type WaveRef struct {
	event.Unit
	Begin, End int64
	// File names the wave's file in messages.
	File string
	// Offset and Size are for the store, which finds the wave by them or by File.
	Offset, Size int64
}

// A Wave is the execution of one wave on a traced compute unit.
type Wave struct {
	CU           int
	Begin, End   int64
	Instructions []Instruction
	// States are laid end to end from Begin.
	States []State
	// Waits is the decoder's list of what the executed waits retired. It may be empty.
	Waits []ListedWait
}

// ClearLists empties the wave's lists, and keeps their memory.
func (w *Wave) ClearLists() {
	w.Instructions = w.Instructions[:0]
	w.States = w.States[:0]
	w.Waits = w.Waits[:0]
}

// An Instruction is one execution of a line of the listing. It first tries to issue
// at Time, issues after Stall, and ends after Duration.
type Instruction struct {
	Time, Stall, Duration int64
	Class                 Class
	Line                  int64
}

// IsValid reports whether the instruction's times are possible.
func (in *Instruction) IsValid() bool { return in.Stall >= 0 && in.Duration >= 0 }

// A Class is the decoder's type of an instruction. dialect.InstructionTypes names them.
type Class int64

// The classes. No format has Matrix: the decoder counts those instructions as VectorALU.
const (
	ScalarMemory Class = 1 + iota
	ScalarALU
	VectorMemory
	FlatMemory
	LocalMemory
	VectorALU
	Jump
	Next
	Immediate
	ContextSwitch
	Message
	RayTracing
	Matrix
)

// A State is a stretch of a wave's time. dialect.WaveStates names the numbers.
type State struct{ State, Cycles int64 }

// A ListedWait says, by their lines, that a wait retired a memory instruction.
type ListedWait struct{ Wait, Memory int64 }
