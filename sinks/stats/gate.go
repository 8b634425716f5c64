package stats

import (
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
)

// negligibleShare is the share of its report, in percent, below which a row cannot fail.
const negligibleShare = 1

// A gate fills a Diff, and decides what fails.
type gate struct {
	diff *Diff
	runs sides[[]*run]
	// rows has the judged rows of each compared report, not split and with the unchanged ones.
	rows map[*report][]*change
	// hasJudged says that something which can fail was on both sides.
	hasJudged bool
}

// fail records a failure, if there is a limit.
func (g *gate) fail(f failure) {
	if g.diff.hasGate() {
		g.diff.failures = append(g.diff.failures, f)
	}
}

// compareSteps finds the headline.
func (g *gate) compareSteps() {
	series := eachRun(g.runs, stepSeriesOf)
	g.diff.steps = pairSteps(series)
	for _, c := range g.diff.steps {
		c.judgement = c.lengths().judge(c.isBeyondSpread(), g.diff.limit)
		if c.changesKind() {
			c.isSignificant, c.exceedsLimit = false, false
		}
	}
	hasSteps := slices.ContainsFunc(allOf(series), func(byFamily map[string]stepSeries) bool { return len(byFamily) > 0 })
	g.diff.caveats.hasUnpairedSteps = hasSteps && len(g.diff.steps) == 0 && g.diff.caveats.summary == nil
}

// compareReport pairs and judges the rows of a report, if all runs have it.
func (g *gate) compareReport(r *report) {
	lacks := func(from *run) bool { return from.tables[r] == nil }
	all := allOf(g.runs)
	if i := slices.IndexFunc(all, lacks); i >= 0 {
		hasRows := slices.ContainsFunc(all, func(from *run) bool { return !lacks(from) && from.tables[r].Rows > 0 })
		allLack := !slices.ContainsFunc(all, func(from *run) bool { return !lacks(from) })
		g.diff.caveats.lackedReports = append(g.diff.caveats.lackedReports, lackedReport{
			report: r, run: all[i].name, othersHaveRows: hasRows, isOfSummary: isSummary(all[i]),
			mayHoldGPUTime: r.comparison.isGPUTime && (hasRows || allLack),
		})
		return
	}
	if r == instructionsReport {
		return // compareDispatches aligns them
	}
	if r == classesReport && g.mixesSummariesAndTraces() {
		return // a trace's kernels also get their classes from their operators
	}
	if r == otherReport && !g.diff.inCycles && slices.ContainsFunc(all, func(from *run) bool { return from.inCycles }) {
		g.diff.caveats.hasMixedUnits = true
		return
	}
	rows := g.withoutUncovered(r, pairRows(r, g.runs))
	for _, c := range rows {
		g.judgeMean(c)
	}
	judged := pairFurther(r, rows, g.runs)
	g.judgeRows(judged)
	g.diff.changes = append(g.diff.changes, rows...)
	g.diff.judged = append(g.diff.judged, judged...)
	g.rows[r] = judged

	// Splitting makes rows smaller and leaves some unpaired, which must not let a change pass.
	if slices.ContainsFunc(rows, func(c *change) bool { return c.part != "" }) {
		g.rows[r] = pairFurther(r, withoutParts(rows), g.runs)
		g.judgeRows(g.rows[r])
	}
}

func (g *gate) judgeMean(c *change) {
	if c.isInBothRuns() {
		c.judgement = c.means().judge(g.isBeyondSpread(c), g.diff.limit)
	}
}

// judgeRows decides which rows fail. The members of a row fail with it, and only with it.
func (g *gate) judgeRows(rows []*change) {
	for _, c := range rows {
		g.judgeMean(c)
		noun := c.report.comparison.gatedAs
		if noun == "" || c.share < negligibleShare || !c.isInBothRuns() {
			continue
		}
		g.hasJudged = true
		if !c.exceedsLimit || g.growsWithCapture(c) {
			continue
		}
		c.fails = true
		for _, member := range c.members {
			member.fails = true
		}
		g.fail(failure{kind: slowerRow, noun: noun, name: c.name, part: c.part, growth: c.meanGrowth(), timeLost: c.totalChange()})
	}
}

// growsWithCapture reports whether a range is longer only because it holds more steps, as one
// around the whole loop does.
func (g *gate) growsWithCapture(c *change) bool {
	if !c.report.comparison.hasFamilies || len(g.diff.steps) == 0 || c.before.count != c.after.count {
		return false
	}
	steps := g.diff.steps[0]
	stepsInRange := float64(steps.after.count) / float64(c.after.count)
	canHoldSteps := g.stepRatio() > 1 && stepsInRange > 1 && c.after.mean() > stepsInRange*float64(steps.after.Wall())/2
	return canHoldSteps && percentGrowth(c.before.mean()*g.stepRatio(), c.after.mean()) <= g.diff.limit
}

// stepRatio returns how many steps AFTER has for each of BEFORE. It is 1 without steps.
func (g *gate) stepRatio() float64 {
	if len(g.diff.steps) == 0 {
		return 1
	}
	return float64(g.diff.steps[0].after.count) / float64(g.diff.steps[0].before.count)
}

// checkCoverage fails a comparison in which nothing could have failed. A program that has no GPU
// work, ranges or dispatches is first judged by the totals of what it has, such as its calls.
func (g *gate) checkCoverage() {
	if !g.hasJudged && len(g.diff.dispatches) == 0 && !slices.ContainsFunc(allOf(g.runs), hasGPUWork) {
		for _, r := range comparedReports() {
			g.judgeReportTotal(r)
		}
	}
	if !g.hasJudged {
		g.diff.caveats.hasNothingToJudge = true
		if len(g.diff.failures) == 0 {
			g.fail(failure{kind: nothingCompared, name: g.runSavedInPart()})
		}
	}
}

// noteHowRunsWereMade finds what in the making of the runs can mislead.
func (g *gate) noteHowRunsWereMade() {
	caveats := &g.diff.caveats
	for i, from := range allOf(g.runs) {
		caveats.hasMinDuration = caveats.hasMinDuration || from.selection.has("min-duration")
		for _, gpu := range from.gpus {
			isMostShared := gpu.Nth > 1 && (caveats.sharedGPU == nil || gpu.Nth > caveats.sharedGPU.processes)
			if gpu.Rank == event.NoRank && isMostShared && from.mayBeSeveralFiles() {
				label := gpuIdentity{Rank: event.NoRank, Device: gpu.Device}.label()
				caveats.sharedGPU = &sharedGPU{run: g.nameOfRun(i), gpu: label, processes: gpu.Nth}
			}
		}
	}
}

// runSavedInPart names a run that lacks a report of which others have rows, or returns "".
func (g *gate) runSavedInPart() string {
	for _, lacked := range g.diff.caveats.lackedReports {
		if lacked.othersHaveRows && !lacked.isOfSummary {
			return lacked.run
		}
	}
	return ""
}

func (g *gate) judgeReportTotal(r *report) {
	if !slices.ContainsFunc(g.rows[r], func(c *change) bool { return c.isInBothRuns() && c.before.total > 0 }) {
		return
	}
	g.hasJudged = true
	totals := g.sumOf(g.rows[r], totalOf)
	if g.judgeTotal(totals, g.noiseShare(g.rows[r])).exceedsLimit {
		g.fail(failure{kind: slowerTotal, noun: "total of", name: r.name, growth: totals.growth()})
	}
}
