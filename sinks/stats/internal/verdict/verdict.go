// Package verdict is the answer that statistics open with: the findings as figures, and apart
// from them their wording. It reads no events.
package verdict

import (
	"cmp"

	"github.com/traceconvert/trace-convert/internal/collective"
)

// A Verdict is what a trace says about where its time went. Times are in nanoseconds.
type Verdict struct {
	// Steps has an entry for each family of steps, the one that takes the most time first.
	Steps   []Steps
	Work    Work
	Ranks   Ranks
	Capture Capture
}

// Steps describes the steps of one family.
type Steps struct {
	Family string
	// IsWholeTrace says that no steps were found, so that the whole trace stands for one. It is
	// then taken from each GPU's first operation on, and Lead is the mean time of that on the timeline: the
	// program starts up, or the GPU runs work that the capture missed.
	IsWholeTrace bool
	Lead         int64
	// Count is the number of steps that own GPU work, in the process that has the most.
	Count int
	// GPUs is the number of GPUs that they use, counted once for each process.
	GPUs, Processes int
	// Median, Longest and Shortest are by the length of a step on the GPUs. Of two steps in the
	// middle, the median is the shorter.
	Median, Longest, Shortest Step
	// IsPartlySelected says that the figures include work that the selection leaves out.
	IsPartlySelected bool
}

// A Step is one step, with the mean of its parts over the GPUs that it uses.
type Step struct {
	Name string
	// Nth counts the steps of this name, from 1.
	Nth int
	Parts
}

// ShorterFirst orders steps by their length, and equal ones by their names.
func ShorterFirst(a, b Step) int {
	return cmp.Or(cmp.Compare(a.Wall(), b.Wall()), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Nth, b.Nth))
}

// Median returns the middle one of some steps or runs that are sorted by length. Of two in the middle it is the shorter.
func Median[T any](shortestFirst []T) T { return shortestFirst[(len(shortestFirst)-1)/2] }

// Parts divides the time of a step on a GPU. The parts add up to its length.
type Parts struct {
	// Communication and Copy are the time that computing does not hide.
	Compute, Communication, Copy int64
	// Host is idle time until the call that launches the next operation has returned.
	Host int64
	// Queued is the rest of the idle time: that call has returned, or is unknown.
	Queued int64
}

// Wall returns the length of the step.
func (p Parts) Wall() int64 { return p.Compute + p.Communication + p.Copy + p.Host + p.Queued }

// Work says what the GPUs' time went to.
type Work struct {
	// Total is the summed time of all GPU operations, and ByOperators the part that operators launched.
	Total, ByOperators int64
	// HasOperators says that the trace records operators.
	HasOperators bool
	Grouping     Grouping
	// Largest has the largest consumers of time, the largest first.
	Largest []Consumer
}

// A Grouping says what the consumers of GPU time are. Collectives, copies and fills, and graphs
// that were traced as wholes are each one consumer where the grouping does not cover them.
type Grouping int

// The groupings.
const (
	ByOperator Grouping = iota
	ByClass
	ByKernel
)

// A Consumer is an operator, a class or a kernel, with its GPU time.
type Consumer struct {
	Name string
	Time int64
	// Report names the report that has its figures.
	Report string
}

// Ranks says whether one rank is the one that the others wait for.
type Ranks struct {
	collective.Finding
	// Name is that of the finding's GPU, such as "rank 7".
	Name string
	// HasSeveralClocks says that the ranks come from several inputs, whose clocks may differ.
	HasSeveralClocks bool
}

// Capture says how much of the job the trace holds.
type Capture struct {
	// Operations counts the GPU operations, and Unlaunched those whose launch is not in the trace.
	Operations, Unlaunched int64
	// UnlaunchedTime is the summed time of the latter.
	UnlaunchedTime int64
	// ClocksDisagree says that a GPU's clock is far from its host's, so idle time has no known cause.
	ClocksDisagree bool
	// EmptySteps counts the steps that own no GPU work, of AllSteps in all processes.
	EmptySteps, AllSteps int
	// TrailingSteps is the most steps that any process has after its last one with GPU work.
	TrailingSteps int
	// StepTime is the part of the GPU operations' summed time that steps own.
	StepTime int64
	// HasLosses says that an input lost records, and MayHaveLosses that its profiler says it may have.
	HasLosses, MayHaveLosses bool
	// Ranks is the number of ranks in the trace, and JobRanks that in the job, or 0 if it is unknown.
	Ranks, JobRanks int
}

// TellsWhyIdle reports whether idle time can be put down to the host or to the queue.
func (c Capture) TellsWhyIdle() bool { return c.Unlaunched < c.Operations && !c.ClocksDisagree }
