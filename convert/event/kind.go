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

// kindTraits is all that the program knows about a kind. Nothing compares kinds by
// their numbers, so a new kind is a constant and a row of the table.
type kindTraits struct {
	kind        Kind
	word        string
	isRange     bool
	canLaunch   bool
	isOperation bool
	movesData   bool
}

// kindTable lists the kinds in the order of their delivery.
var kindTable = []kindTraits{
	{kind: Range, word: "range", isRange: true, canLaunch: true},
	{kind: GPURange, word: "gpu_range", isRange: true},
	{kind: Other, word: "other"},
	{kind: API, word: "api", canLaunch: true},
	{kind: Sync, word: "sync"},
	{kind: Overhead, word: "overhead"},
	{kind: Graph, word: "graph", isOperation: true, movesData: true},
	{kind: Kernel, word: "kernel", isOperation: true, movesData: true},
	{kind: Memcpy, word: "memcpy", isOperation: true, movesData: true},
	{kind: Memset, word: "memset", isOperation: true, movesData: true},
	{kind: Migration, word: "migration", movesData: true},
	{kind: Wave, word: "wave"},
	{kind: WaveState, word: "wave_state"},
	{kind: Instruction, word: "instruction"},
	{kind: Sample, word: "sample"},
	{kind: Counter, word: "counter"},
}

// traitsOf is the table by kind. A number that is no kind has no traits.
var traitsOf = func() (byKind [256]kindTraits) {
	for _, traits := range kindTable {
		byKind[traits.kind] = traits
	}
	return byKind
}()

// Kinds returns all kinds, in the order in which events with equal times are delivered.
func Kinds() []Kind {
	kinds := make([]Kind, len(kindTable))
	for i, traits := range kindTable {
		kinds[i] = traits.kind
	}
	return kinds
}

// String returns the kind's word in flags, statistics and Perfetto's categories.
func (k Kind) String() string {
	if word := traitsOf[k].word; word != "" {
		return word
	}
	return traitsOf[Other].word
}

// IsOperation reports whether the kind is GPU work that a call can start.
func (k Kind) IsOperation() bool { return traitsOf[k].isOperation }

// CanLaunch reports whether GPU work can be credited to an event of this kind.
// Ranges can: a profiler that traces no calls names the enclosing range instead.
func (k Kind) CanLaunch() bool { return traitsOf[k].canLaunch }

// IsRange reports whether the kind is a range, on the host or projected onto a GPU.
func (k Kind) IsRange() bool { return traitsOf[k].isRange }

// MovesData reports whether an event of this kind that has a size also has a bandwidth.
func (k Kind) MovesData() bool { return traitsOf[k].movesData }
