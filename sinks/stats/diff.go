package stats

import (
	"cmp"
	"math"
	"slices"
)

// A Diff is how one run, or one set of runs, differs from another.
type Diff struct {
	// runsBefore and runsAfter are the numbers of runs. With several, every figure is a median.
	runsBefore, runsAfter int
	// sources says where each run is from.
	sources sides[[]runSource]
	// limit is the growth that fails, in percent. It is infinite if there is no gate.
	limit float64

	// steps is the headline: the median step of each family that all runs have, the family that
	// takes most time first. It is empty if they share no steps.
	steps   []*stepChange
	gpuTime gpuTimeChange
	// dispatches are those of thread traces.
	dispatches []*dispatchChange
	// inCycles says that the times of all runs count cycles.
	inCycles bool
	// changes has the rows that programs get. judged has the same for people and for the gate:
	// ranges by family, and a renamed kernel as one row. In both, the largest change of a total
	// comes first.
	changes, judged []*change

	// failures is empty if the gate passes, or if there is none.
	failures []failure
	caveats  caveats
}

// Compare compares the reports that all runs have. A kernel, a graph, a family of ranges, the median step,
// one GPU's time, the total GPU time or the median wave of a thread trace's dispatch fails if it
// grows by more than limit percent. So do a missing GPU or dispatch, and inputs with nothing to
// compare. Nothing fails if the limit is infinite.
func Compare(before, after *Baseline, limit float64) *Diff {
	d := &Diff{runsBefore: len(before.runs), runsAfter: len(after.runs), limit: limit}
	g := &gate{diff: d, runs: sides[[]*run]{before: before.runs, after: after.runs}, rows: map[*report][]*change{}}
	d.sources = eachRun(g.runs, sourceOf)
	if d.runsBefore == 0 || d.runsAfter == 0 {
		g.fail(failure{kind: nothingCompared})
		return d
	}
	d.inCycles = !slices.ContainsFunc(allOf(g.runs), func(from *run) bool { return !from.inCycles })
	g.findSummaries()
	g.compareSteps()
	for _, r := range comparedReports() {
		g.compareReport(r)
	}
	g.compareDispatches()
	g.judgeTotals()
	g.judgeGPUs()
	g.checkCoverage()
	g.noteHowRunsWereMade()
	d.changes = largestChanges(d.changes)
	d.judged = largestChanges(d.judged)
	slices.SortStableFunc(d.failures, func(a, b failure) int {
		return cmp.Or(cmp.Compare(a.kind, b.kind), cmp.Compare(b.timeLost, a.timeLost))
	})
	return d
}

func (d *Diff) hasGate() bool { return !math.IsInf(d.limit, 1) }

// largestChanges drops the rows that are the same on both sides, and puts the largest change
// of a total first.
func largestChanges(changes []*change) []*change {
	changes = slices.DeleteFunc(changes, func(c *change) bool { return !c.differs() })
	slices.SortStableFunc(changes, func(a, b *change) int {
		return cmp.Compare(math.Abs(float64(b.totalChange())), math.Abs(float64(a.totalChange())))
	})
	return changes
}

// Failures says in a phrase each why the gate fails.
func (d *Diff) Failures() (list []string) {
	for _, f := range d.failures {
		list = append(list, f.String())
	}
	return list
}

// sides holds something for BEFORE and for AFTER.
type sides[T any] struct{ before, after T }

// eachRun returns a value for every run of both sides.
func eachRun[Run, Value any](runs sides[[]Run], value func(Run) Value) sides[[]Value] {
	var values sides[[]Value]
	for _, r := range runs.before {
		values.before = append(values.before, value(r))
	}
	for _, r := range runs.after {
		values.after = append(values.after, value(r))
	}
	return values
}

// allOf returns the runs of both sides together.
func allOf[Run any](runs sides[[]Run]) []Run { return slices.Concat(runs.before, runs.after) }
