// Package pipes says which pipe an instruction runs in and when, as RCV's Utilization
// view does, and measures how busy a pipe is.
package pipes

import "github.com/traceconvert/trace-convert/sources/att/internal/capture"

// A Pipe is a part of a SIMD that runs some classes of instruction.
type Pipe int

// The pipes, in the order of their rows.
const (
	MFMA Pipe = iota
	WMMA
	VALU
	LDS
	VMEM
	Ray
	Scalar
	Jump
	Message
	Immediate
	// Count is the number of pipes.
	Count
)

var names = [Count]string{"MFMA", "WMMA", "VALU", "LDS", "VMEM", "RAY", "SCAL", "JUMP", "MSG", "IMMED"}

// String returns RCV's name for the pipe.
func (p Pipe) String() string { return names[p] }

// IsShared reports whether all SIMDs share one row for the pipe.
func (p Pipe) IsShared() bool { return p == Jump || p == Message || p == Immediate }

// A Family has the rules of a family of GPUs.
type Family struct {
	byClass  [capture.Matrix + 1]Pipe
	shortest int64 // the cycles of the shortest instruction
}

// NewFamily returns the rules of the family with this name.
func NewFamily(name string) *Family {
	f := &Family{shortest: 4}
	for class := range f.byClass {
		f.byClass[class] = Scalar
	}
	assign := func(pipe Pipe, classes ...capture.Class) {
		for _, class := range classes {
			f.byClass[class] = pipe
		}
	}
	assign(MFMA, capture.Matrix)
	assign(VALU, capture.VectorALU)
	assign(LDS, capture.LocalMemory)
	assign(VMEM, capture.VectorMemory, capture.FlatMemory, capture.RayTracing)
	assign(Message, capture.Message)
	assign(Immediate, capture.Immediate, capture.ContextSwitch)
	if name == capture.Navi {
		f.shortest = 1
		assign(WMMA, capture.Matrix)
		assign(Ray, capture.RayTracing)
		assign(Jump, capture.Jump, capture.Next)
	}
	return f
}

// Pipe returns the pipe of a class of instruction.
func (f *Family) Pipe(class capture.Class) Pipe {
	if class < 0 || class > capture.Matrix {
		return Scalar
	}
	return f.byClass[class]
}

// Span returns the cycles in which an instruction is in its pipe, which leave out its
// stall. Waits and messages keep only their last moment.
func (f *Family) Span(in *capture.Instruction) (start, end int64) {
	cycles := max(in.Duration, in.Stall)
	skipped := cycles - f.shortest
	if in.Class != capture.Immediate && in.Class != capture.ContextSwitch && in.Class != capture.Message {
		skipped = min(skipped, in.Stall)
	}
	return in.Time + max(skipped, 0), in.Time + cycles
}
