package verdict

import "github.com/traceconvert/trace-convert/internal/cycles"

// A Kernel is what a thread trace says about where the cycles of one dispatch went.
type Kernel struct {
	// Name is empty if the trace does not tell it.
	Name string
	// Dispatch names the dispatch, which is one of so many Dispatches. It IsLongest, unless longer
	// ones have no traced wave, lack their code or run a kernel of the runtime's own.
	Dispatch   string
	Dispatches int
	IsLongest  bool
	// Waves counts the traced waves, and WaveCycles is their median length.
	Waves, WaveCycles int64
	// Unfinished counts the traced waves that the trace cuts short.
	Unfinished int64
	// Cycles is the whole of which the loop, the causes and their places are shares. It is the waves'
	// time, unless IsPart says that the selection leaves out some of their instructions.
	Cycles int64
	IsPart bool
	// HasCode says that the instructions are known, and not only their types.
	HasCode bool
	// MainLoop is nil if the selection has no loop. HasNoLoop says that the whole dispatch has none.
	HasNoLoop bool
	MainLoop  *Loop
	// MatrixHeld is the part of MatrixSpan for which the matrix cores were held. Both are 0 if no
	// matrix instruction ran, or if that is unknown.
	MatrixHeld, MatrixSpan int64
	Residency              Residency
	// Causes has the main causes, the largest first.
	Causes []Cause
	// MixedWaits is the cycles of cycles.WaitVMEM at the waits that also retire other kinds of operations.
	MixedWaits int64
	// AtEnd is the cycles of cycles.Other at s_endpgm and after a wave's last instruction.
	AtEnd int64
	// NotIssuing is the instructions' stalls and gaps, and Hidden the part in which their SIMD did other work.
	NotIssuing, Hidden int64
}

// A Loop is a range of lines of the listing, and what its iterations took in all waves.
type Loop struct {
	FirstLine, LastLine       int64
	Waves, Iterations, Cycles int64
	// MedianCycles is that of one iteration.
	MedianCycles int64
}

// Residency says how many waves share a SIMD. A figure is 0 if it is unknown.
type Residency struct {
	// Seen is the most that were resident at once, and Limit the most that the kernel's resources allow.
	Seen, Limit int64
	// LimitedBy names the resources that set the limit.
	LimitedBy []string
}

// A Cause is the cycles of one cause, and where in the code they were spent.
type Cause struct {
	Cause cycles.Cause
	Places
}

// Places says where in the code some cycles or PC samples are.
type Places struct {
	// Total is the number of them all, and Count that of the instructions that have any, or 0 if
	// they have under half.
	Total int64
	Count int
	// Instructions has those with the most, the largest first.
	Instructions []Instruction
	// Source is the source line with the most. It is nil if no instruction has a source.
	Source *SourceLine
}

// An Instruction is a line of the listing, and its part of some cycles or samples.
type Instruction struct {
	Line int64
	Text string
	Part int64
	// WaitsFor has the operations that it retired in any execution, of the kind that its cause names.
	WaitsFor []Operation
}

// An Operation is a memory instruction that was waited for.
type Operation struct {
	Line int64
	Text string
}

// A SourceLine is a line of a source file, and its part of some cycles or samples.
type SourceLine struct {
	// Place is "path:line". Text is empty if the trace has no snapshot of the file.
	Place, Text string
	Part        int64
}

// Samples is what PC samples say about where waves stalled.
type Samples struct {
	// Total counts all samples. Stalled is 0 if they do not tell whether the wave issued.
	Total, Stalled int64
	// Reasons has the main reasons for stalls, the largest first.
	Reasons []StallReason
}

// A StallReason is the samples that the hardware gave one reason, such as "WAITCNT".
type StallReason struct {
	Name string
	Places
}
