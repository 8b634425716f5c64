package stats

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/traceconvert/trace-convert/sinks/internal/table"
	"github.com/traceconvert/trace-convert/sinks/stats/internal/verdict"
)

// wholeTraceFamily is the family of the one step that a process without steps has.
const wholeTraceFamily = "(whole trace)"

// stepRows is the format of the report of steps. Its rows are compared by family; see stepLengths.
var stepRows = &rowFormat{
	count: stepOperationsColumn,
	total: stepWallColumn,
	others: []table.Column{
		nameColumn, familyColumn, stepNthColumn, stepGPUTimeColumn,
		stepComputeColumn, stepCommunicationColumn, stepCopyColumn, stepIdleHostColumn, stepIdleQueuedColumn, stepIdleLaunchColumn,
	},
}

// A stepSample is one step of a run, on all its GPUs.
type stepSample struct {
	name         string
	nth          int
	place        int // among the run's steps, in the order of time
	family, part string
	// sum adds up the parts of the step on each of its GPUs.
	sum                       verdict.Parts
	gpus, gpuTime, operations int64
}

// parts returns the step on the average GPU.
func (s *stepSample) parts() verdict.Parts {
	return verdict.Parts{
		Compute: s.sum.Compute / s.gpus, Communication: s.sum.Communication / s.gpus, Copy: s.sum.Copy / s.gpus,
		Host: s.sum.Host / s.gpus, Queued: s.sum.Queued / s.gpus,
	}
}

func (s *stepSample) step() verdict.Step {
	return verdict.Step{Name: s.name, Nth: s.nth, Parts: s.parts()}
}

func (s *stepSample) length() int64 { return s.parts().Wall() }

// readSteps returns the steps in a table of steps. Rows of different parts stay apart.
func readSteps(t *table.Table, partOf func(row int) string) []*stepSample {
	type stepKey struct {
		name, part string
		nth        int64
	}
	var steps []*stepSample
	byKey := map[stepKey]*stepSample{}
	for row := range t.Rows {
		key := stepKey{name: t.Get(row, nameColumn).Text(), part: partOf(row), nth: t.Get(row, stepNthColumn).Int()}
		s := byKey[key]
		if s == nil {
			s = &stepSample{name: key.name, nth: int(key.nth), place: len(steps), family: t.Get(row, familyColumn).Text(), part: key.part}
			byKey[key] = s
			steps = append(steps, s)
		}
		s.gpus++
		s.gpuTime += t.Get(row, stepGPUTimeColumn).Int()
		s.operations += t.Get(row, stepOperationsColumn).Int()
		s.sum.Compute += t.Get(row, stepComputeColumn).Int()
		s.sum.Communication += t.Get(row, stepCommunicationColumn).Int()
		s.sum.Copy += t.Get(row, stepCopyColumn).Int()
		inLaunchCall := t.Get(row, stepIdleLaunchColumn).Int()
		s.sum.Host += t.Get(row, stepIdleHostColumn).Int() + inLaunchCall
		s.sum.Queued += t.Get(row, stepIdleQueuedColumn).Int() - inLaunchCall
	}
	return steps
}

// stepLengths yields each step of a run as a row that is named after its family.
func stepLengths(from *run, t *table.Table) iter.Seq2[rowIdentity, figures] {
	return func(yield func(rowIdentity, figures) bool) {
		for _, s := range readSteps(t, func(row int) string { return from.partOf(t, row) }) {
			length := float64(s.length())
			if !yield(rowIdentity{name: s.family, part: s.part}, figures{count: 1, total: s.length(), min: length, median: length, p95: length, max: length}) {
				return
			}
		}
	}
}

// A stepSeries is the steps of one family in one run, the shortest first. It is never empty.
type stepSeries []*stepSample

// stepSeriesOf returns a run's steps by family. The whole trace is not a step.
func stepSeriesOf(from *run) map[string]stepSeries {
	t := from.tables[stepsReport]
	if t == nil {
		return nil
	}
	byFamily := map[string]stepSeries{}
	for _, s := range readSteps(t, func(int) string { return "" }) {
		if s.family != wholeTraceFamily {
			byFamily[s.family] = append(byFamily[s.family], s)
		}
	}
	for _, series := range byFamily {
		slices.SortStableFunc(series, func(a, b *stepSample) int { return verdict.ShorterFirst(a.step(), b.step()) })
	}
	return byFamily
}

func (s stepSeries) median() *stepSample { return verdict.Median(s) }

func (s stepSeries) medianLength() float64 { return float64(s.median().length()) }

// standardError estimates that of the median length. It rests on the median absolute deviation,
// so that a warm-up step does not hide a change.
func (s stepSeries) standardError() float64 {
	// For normal samples, a deviation is 1.48 median absolute deviations, and a median's error 1.25 times a mean's.
	const factor = 1.4826 * 1.2533
	distance := medianOf(s, func(step *stepSample) float64 { return math.Abs(float64(step.length()) - s.medianLength()) })
	return factor * distance / math.Sqrt(float64(len(s)))
}

// owned returns the GPU time and the operations of all the steps.
func (s stepSeries) owned() (gpuTime, operations float64) {
	for _, step := range s {
		gpuTime += float64(step.gpuTime)
		operations += float64(step.operations)
	}
	return gpuTime, operations
}

// lowerQuartile and upperQuartile return the lengths of the steps a quarter of the way in from each end.
func (s stepSeries) lowerQuartile() float64 { return float64(s[(len(s)-1)/4].length()) }
func (s stepSeries) upperQuartile() float64 { return float64(s[len(s)-1-(len(s)-1)/4].length()) }

// first returns the earliest steps.
func (s stepSeries) first(count int) stepSeries {
	return slices.SortedFunc(slices.Values(s), func(a, b *stepSample) int { return cmp.Compare(a.place, b.place) })[:count]
}

// A stepChange is the median step of one family on both sides.
type stepChange struct {
	family        string
	before, after medianStep
	ofRuns        sides[[]stepSeries]
	// judgement is that of the step's length.
	judgement
	fails bool
}

// A medianStep is the median step of a side's median run, on the average GPU.
type medianStep struct {
	verdict.Parts
	// count is the number of steps in that run.
	count int
}

func medianStepOf(ofRuns []stepSeries) medianStep {
	ofRuns = slices.Clone(ofRuns)
	slices.SortStableFunc(ofRuns, func(a, b stepSeries) int { return cmp.Compare(a.medianLength(), b.medianLength()) })
	middle := verdict.Median(ofRuns)
	return medianStep{Parts: middle.median().parts(), count: len(middle)}
}

// lengths returns the length of each run's median step.
func (c *stepChange) lengths() measure { return measure(eachRun(c.ofRuns, stepSeries.medianLength)) }

// growth returns the growth of the median step's length, in percent.
func (c *stepChange) growth() float64 { return c.lengths().growth() }

// isBeyondSpread reports whether the median has moved by three standard errors.
func (c *stepChange) isBeyondSpread() bool {
	before, after := c.lengths().medians()
	standardError := math.Hypot(medianOf(c.ofRuns.before, stepSeries.standardError), medianOf(c.ofRuns.after, stepSeries.standardError))
	return math.Abs(after-before) > 3*standardError
}

// changesKind reports whether the median has moved without either quartile. It does where short
// and long steps take turns, and one more step makes the median the other kind.
func (c *stepChange) changesKind() bool {
	followsMedian := func(quartile func(stepSeries) float64) bool {
		before, after := measure(eachRun(c.ofRuns, quartile)).medians()
		return follows(c.growth()/100, before, after)
	}
	return !c.hasEqualCounts() && !followsMedian(stepSeries.lowerQuartile) && !followsMedian(stepSeries.upperQuartile)
}

// counts returns the number of steps in each run.
func (c *stepChange) counts() []int {
	return allOf(eachRun(c.ofRuns, func(s stepSeries) int { return len(s) }))
}

func (c *stepChange) hasEqualCounts() bool { return slices.Min(c.counts()) == slices.Max(c.counts()) }

// pairSteps returns the families that all runs have, the one that takes most time first.
func pairSteps(ofRuns sides[[]map[string]stepSeries]) []*stepChange {
	var changes []*stepChange
	for family := range ofRuns.before[0] {
		series := eachRun(ofRuns, func(byFamily map[string]stepSeries) stepSeries { return byFamily[family] })
		if slices.ContainsFunc(allOf(series), func(s stepSeries) bool { return len(s) == 0 }) {
			continue
		}
		changes = append(changes, &stepChange{family: family, before: medianStepOf(series.before), after: medianStepOf(series.after), ofRuns: series})
	}
	time := func(c *stepChange) float64 { return float64(c.before.Wall()) * float64(c.before.count) }
	slices.SortFunc(changes, func(a, b *stepChange) int {
		return cmp.Or(cmp.Compare(time(b), time(a)), cmp.Compare(a.family, b.family))
	})
	return changes
}
