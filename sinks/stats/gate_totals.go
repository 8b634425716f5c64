package stats

import (
	"math"
	"slices"
)

// A gpuTimeChange is the total time of kernels, graphs, copies and fills on both sides.
type gpuTimeChange struct {
	before, after int64
	// judged is what the gate looks at: the total in each run, or with isPerStep that of one step.
	judged    measure
	isPerStep bool
	judgement
	fails bool
}

func totalOf(f figures) float64 { return float64(f.total) }
func countOf(f figures) float64 { return float64(f.count) }

// zeros returns a measure that is 0 in every run.
func (g *gate) zeros() measure {
	return measure{before: make([]float64, len(g.runs.before)), after: make([]float64, len(g.runs.after))}
}

// add adds a value to that of each run.
func (m measure) add(values sides[[]float64]) {
	for i, value := range values.before {
		m.before[i] += value
	}
	for i, value := range values.after {
		m.after[i] += value
	}
}

// sumOf adds up a figure of some rows in each run.
func (g *gate) sumOf(rows []*change, figure func(figures) float64) measure {
	sum := g.zeros()
	for _, c := range rows {
		sum.add(eachRun(c.ofRuns, figure))
	}
	return sum
}

// noiseShare returns the fraction of the rows' total in AFTER that comes from changes of means
// which are within their spread. If nearly all the means grew, none of that is noise.
func (g *gate) noiseShare(rows []*change) float64 {
	if grewTogether(rows, g.diff.limit) {
		return 0
	}
	var noise, total float64
	for _, c := range rows {
		noise += c.noise()
		total += float64(c.after.total)
	}
	return noise / max(total, 1)
}

// grewTogether reports whether nine in ten of at least ten rows grew by more than the limit. If
// each were as likely to shrink, chance would give that about once in a hundred at most.
func grewTogether(rows []*change, limit float64) bool {
	const fewest = 10
	var paired, grown int
	for _, c := range rows {
		if !c.isInBothRuns() {
			continue
		}
		paired++
		if c.meanGrowth() > limit {
			grown++
		}
	}
	return paired >= fewest && 10*grown >= 9*paired
}

// judgeTotal judges a total. In single runs it must exceed the limit even without its noise.
func (g *gate) judgeTotal(totals measure, noiseShare float64) judgement {
	before, after := totals.medians()
	return totals.judge(percentGrowth(before, after*(1-noiseShare)) > g.diff.limit, g.diff.limit)
}

// gpuTimeRows returns the rows that make up the total GPU time.
func (g *gate) gpuTimeRows() (rows []*change) {
	for _, r := range comparedReports() {
		if r.comparison.isGPUTime {
			rows = append(rows, g.rows[r]...)
		}
	}
	return rows
}

// judgeTotals judges the median steps and the total GPU time.
func (g *gate) judgeTotals() {
	rows := g.gpuTimeRows()
	totals := g.sumOf(rows, totalOf)
	before, after := totals.medians()
	gpuTime := &g.diff.gpuTime
	*gpuTime = gpuTimeChange{before: int64(before), after: int64(after), judged: totals, isPerStep: len(g.diff.steps) > 0}
	if before == 0 || after == 0 {
		return
	}
	g.hasJudged = true
	noiseShare := g.noiseShare(rows)
	noun := "total GPU time"
	switch {
	case !gpuTime.isPerStep:
		g.diff.caveats.differentWork = differentWorkOf(rows)
	case g.stepsHoldMoreThan(g.sumOf(rows, countOf)):
		noun = "GPU time per step"
		g.diff.caveats.stepsHoldUnselected = true
		gpuTime.judged = g.perStep(totals)
	default:
		noun = "GPU time per step"
		gpuTime.judged = g.ownedPerStep()
		g.judgeSteps()
		g.judgeOutsideSteps(totals, noiseShare)
	}
	gpuTime.judgement = g.judgeTotal(gpuTime.judged, noiseShare)
	gpuTime.fails = gpuTime.exceedsLimit
	if gpuTime.fails {
		g.fail(failure{kind: slowerTotal, noun: noun, growth: gpuTime.judged.growth()})
	}
}

// judgeSteps fails the median steps that grew too much, and marks their rows.
func (g *gate) judgeSteps() {
	for _, steps := range g.diff.steps {
		steps.fails = steps.exceedsLimit
		if !steps.fails {
			continue
		}
		g.fail(failure{kind: slowerStep, noun: "median step", name: steps.family, growth: steps.growth()})
		for _, c := range g.diff.changes {
			if c.report == stepsReport && c.name == steps.family && c.part == "" {
				c.fails = true
				c.isSignificant = c.meanGrowth() > 0
			}
		}
	}
}

// sumOverSteps adds up a figure of the paired families of steps in each run.
func (g *gate) sumOverSteps(figure func(*stepChange, stepSeries) float64) measure {
	sum := g.zeros()
	for _, c := range g.diff.steps {
		sum.add(eachRun(c.ofRuns, func(s stepSeries) float64 { return figure(c, s) }))
	}
	return sum
}

// stepsHoldMoreThan reports whether steps own more operations than were compared. They do if a
// selection leaves some out, since steps are measured whole.
func (g *gate) stepsHoldMoreThan(operations measure) bool {
	owned := g.sumOverSteps(func(_ *stepChange, s stepSeries) float64 {
		_, count := s.owned()
		return count
	})
	return owned.before[0] > operations.before[0] || owned.after[0] > operations.after[0]
}

// perStep divides each run's value by its number of steps, if there are steps.
func (g *gate) perStep(m measure) measure {
	if len(g.diff.steps) == 0 {
		return m
	}
	divide := func(values []float64, series []stepSeries) []float64 {
		values = slices.Clone(values)
		for i := range values {
			values[i] /= float64(len(series[i]))
		}
		return values
	}
	series := g.diff.steps[0].ofRuns
	return measure{before: divide(m.before, series.before), after: divide(m.after, series.after)}
}

// ownedPerStep returns the GPU time that a step owns. That is the mean, which counts work that only
// some steps do. It is taken over as many steps in every run, so that a warm-up weighs alike. Where
// that would leave too few of some run's steps to stand for it, it is the median.
func (g *gate) ownedPerStep() measure {
	return g.sumOverSteps(func(c *stepChange, s stepSeries) float64 {
		const fewest = 3
		shared := slices.Min(c.counts())
		if shared < fewest && !c.hasEqualCounts() {
			return medianOf(s, func(step *stepSample) float64 { return float64(step.gpuTime) })
		}
		gpuTime, _ := s.first(shared).owned()
		return gpuTime / float64(shared)
	})
}

// judgeOutsideSteps judges the GPU time that no step owns, if that is most of AFTER's. A smaller
// part is only noted: it is often left over from before the capture, in an amount that is chance.
func (g *gate) judgeOutsideSteps(totals measure, noiseShare float64) {
	outside := g.sumOverSteps(func(_ *stepChange, s stepSeries) float64 {
		gpuTime, _ := s.owned()
		return -gpuTime
	})
	outside.add(sides[[]float64](totals))
	before, after := outside.medians()
	totalBefore, totalAfter := totals.medians()
	if after <= totalAfter/2 {
		if 100*math.Max(before/totalBefore, after/totalAfter) >= negligibleShare {
			g.diff.caveats.outsideSteps = &sides[float64]{before: max(before, 0), after: max(after, 0)}
		}
		return
	}
	// The work may be done once or between all steps, so it has to grow by both counts.
	if g.judgeTotal(outside, noiseShare).exceedsLimit && g.judgeTotal(g.perStep(outside), noiseShare).exceedsLimit {
		g.fail(failure{kind: slowerTotal, noun: "GPU time outside steps", growth: outside.growth()})
	}
}

// differentWorkOf returns how the numbers of GPU operations differ, or nil if they do not.
func differentWorkOf(rows []*change) *differentWork {
	var work differentWork
	var largest float64
	for _, c := range rows {
		work.operations.before += c.before.count
		work.operations.after += c.after.count
		if !c.isInBothRuns() {
			continue
		}
		if effect := math.Abs(float64(c.after.count-c.before.count)) * c.before.mean(); effect > largest {
			largest = effect
			work.example = c
		}
	}
	if work.example == nil && work.operations.before == work.operations.after {
		return nil
	}
	return &work
}
