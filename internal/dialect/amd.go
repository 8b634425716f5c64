package dialect

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/lazy"
)

// The arguments of a PC sample that the RCV sink needs.
const (
	Source      = "source"
	CodeObject  = "code object"
	Address     = "address"
	Issued      = "issued"
	StallReason = "stall reason"
)

// The arguments of a thread trace's events. All times in them are cycles.
const (
	Wave        = "wave" // numbers the traced waves of an input
	Line        = "line"
	Type        = "type"
	Stall       = "stall"
	Idle        = "idle"
	HiddenIdle  = "hidden idle"
	HiddenStall = "hidden stall"
	HiddenIssue = "hidden issue"
	// Cycles is a slice's duration, where the trace itself counts nanoseconds.
	Cycles   = "cycles"
	KernelID = "kernel id"
	// StartCycle is the cycle at which an instruction enters its pipe, where the trace counts nanoseconds.
	StartCycle = "start cycle"
	// Recorded says which of a wave's two occupancy records there are, unless both are.
	Recorded = "occupancy records"
	// StartRecordLag and EndRecordLag are the times of those records minus the wave's own.
	StartRecordLag = "start record lag"
	EndRecordLag   = "end record lag"
	// CounterIndex is a counter's place among the names of the SQ counters.
	CounterIndex = "index"
	// AtStart and AtEnd are the ExtraColumns of those records. Record is a hardware
	// event as it was written: one JSON value, which sinks copy and don't look into.
	AtStart = "at start"
	AtEnd   = "at end"
	Record  = "record"
	Value   = "value"
	Flags   = "flags"
	WGP     = "wgp"
)

// The values of Recorded.
const (
	OnlyStart = "only the start"
	OnlyEnd   = "only the end"
	Neither   = "none"
)

// The domains of a thread trace's events of the kinds Other and Counter.
const (
	Pipe          = "pipe"       // an instruction's time in its pipe
	OtherSIMD     = "other simd" // the same, of the SIMD beside the traced one
	ShaderData    = "shaderdata"
	HardwareEvent = "hardware event"
	CounterSample = "sq counter"     // one value of one compute unit
	CounterSum    = "sq counter sum" // the sum over all compute units
)

// InstructionTypes and WaveStates name the decoder's numbers.
var (
	InstructionTypes = []string{"NONE", "SMEM", "SALU", "VMEM", "FLAT", "LDS", "VALU", "JUMP", "NEXT", "IMMED", "CONTEXT", "MESSAGE", "BVH", "MATRIX"}
	WaveStates       = []string{"EMPTY", "IDLE", "EXEC", "WAIT", "STALL"}
)

// StallReasons are those of a PC sample, in the order of RCV's column.
var StallReasons = []string{
	"NONE", "NO_INSTRUCTION_AVAILABLE", "ALU_DEPENDENCY", "WAITCNT", "INTERNAL_INSTRUCTION",
	"BARRIER_WAIT", "ARBITER_NOT_WIN", "ARBITER_WIN_EX_STALL", "OTHER_WAIT", "SLEEP_WAIT",
}

// Word returns the name of a number in one of these lists, or the number itself.
func Word(names []string, n int64) string {
	if n >= 0 && n < int64(len(names)) {
		return names[n]
	}
	return strconv.FormatInt(n, 10)
}

// Number undoes Word.
func Number(names []string, word string) int64 {
	if i := slices.Index(names, word); i >= 0 {
		return int64(i)
	}
	n, _ := strconv.ParseInt(word, 10, 64)
	return n
}

// ExecMask is an argument that only PC samples have.
const ExecMask = "exec mask"

// RowsByLine returns the index of the row that each line of a listing stands for. The
// old layouts repeat lines: the last instruction wins, and a label only if there is none.
func RowsByLine(code []event.CodeRow) map[int64]int {
	rows := make(map[int64]int, len(code))
	for i := range code {
		if _, taken := rows[code[i].Line]; !taken || !code[i].IsLabel {
			rows[code[i].Line] = i
		}
	}
	return rows
}

// The arguments that give each cycle of a traced wave to one owner.
const (
	// OwnIdle, OwnStall and OwnIssue are the parts of an instruction's idle, stall and issue
	// times that no earlier instruction has, and that lie within its wave. Each is stated
	// only where it is not the whole.
	OwnIdle  = "own idle"
	OwnStall = "own stall"
	OwnIssue = "own issue"
	// Rest is the cycles of a traced wave that none of its instructions owns. Every traced
	// wave has it, except in the timelines of releases that state none of these arguments.
	Rest = "rest"
)

// LoopIteration is the domain of the slices, of the kind Other, that show the iterations of a
// thread trace's loops.
const LoopIteration = "loop iteration"

// The arguments of such a slice, besides Wave and Cycles.
const (
	Iteration = "iteration" // from 1, each time that the wave enters the loop
	FirstLine = "first line"
	LastLine  = "last line"
	LoopDepth = "loop depth"
)

// Target is an argument of a branch: the line that it leads to when it is taken.
const Target = "target"

// AddressName is what a kernel is called when its code is missing.
func AddressName(codeObject, address uint64) string {
	return fmt.Sprintf("%d / %#x", codeObject, address)
}

var addressName = lazy.Regexp(`^\d+ / 0x[0-9a-f]+$`)

// IsAddressName reports whether a kernel's name is only its code object and address.
func IsAddressName(name string) bool { return addressName().MatchString(name) }
