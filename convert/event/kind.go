package event

// A Kind says what an event is, in the same words for every profiler.
type Kind uint8

// The kinds. Of two events with equal times, the one whose kind comes first
// here is delivered first, and so is drawn around the other.
const (
	Range       Kind = iota // an NVTX or ROCTx range or mark
	GPURange                // a range projected onto the work that it launched
	Other                   // whatever has no kind of its own
	API                     // a host call
	Sync                    // a host thread waiting for the GPU
	Overhead                // the profiler's own time
	Graph                   // a graph launch, traced as a whole
	Kernel                  // a GPU kernel
	Memcpy                  // a copy to, from or within a GPU
	Memset                  // a fill of GPU memory
	Migration               // unified memory traffic and page faults
	Wave                    // a wave of a thread trace
	WaveState               // what a wave was doing
	Instruction             // one execution of an instruction by a wave
	Sample                  // a sample of a program counter or a stack
	Counter                 // a value that holds until the next on its track
)

var kindNames = [...]string{
	Range: "range", GPURange: "gpu_range", Other: "other", API: "api", Sync: "sync", Overhead: "overhead",
	Graph: "graph", Kernel: "kernel", Memcpy: "memcpy", Memset: "memset", Migration: "migration",
	Wave: "wave", WaveState: "wave_state", Instruction: "instruction", Sample: "sample", Counter: "counter",
}

// String returns the kind's word in flags, statistics and Perfetto's categories.
func (k Kind) String() string {
	if int(k) < len(kindNames) {
		return kindNames[k]
	}
	return kindNames[Other]
}

// IsOperation reports whether the kind is GPU work that a call can start.
func (k Kind) IsOperation() bool { return k >= Graph && k <= Memset }

// CanLaunch reports whether GPU work can be credited to an event of this kind.
// Ranges can: a profiler that traces no calls names the enclosing range instead.
func (k Kind) CanLaunch() bool { return k == API || k == Range }
