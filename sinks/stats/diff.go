package stats

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/traceconvert/trace-convert/sinks/internal/table"
)

// negligibleShare is the share of its report, in percent, below which a row cannot fail.
const negligibleShare = 1

// A Diff is how one run differs from another.
type Diff struct {
	gpuTime gpuTimeChange
	changes []*change // the largest change of a total first
}

// A gpuTimeChange is the total time of kernels, graphs, copies and fills in both runs.
type gpuTimeChange struct {
	before, after int64
	// significant is the change without those changes of means that are within their spread.
	significant float64
	fails       bool
}

func (g *gpuTimeChange) add(c *change) {
	g.before += c.before.total
	g.after += c.after.total
	g.significant += c.significantChange()
}

// growth returns the growth in percent.
func (g *gpuTimeChange) growth() float64 { return 100 * (float64(g.after)/float64(g.before) - 1) }

func (g *gpuTimeChange) exceeds(limit float64) bool {
	return g.growth() > limit && 100*g.significant/float64(g.before) > limit
}

// Compare compares the reports that both runs have. A kernel, a range or the total
// GPU time fails if it grows by more than limit percent, which may be infinite.
func Compare(before, after *Baseline, limit float64) *Diff {
	d := &Diff{}
	for _, r := range comparedReports() {
		if before.tables[r] == nil || after.tables[r] == nil {
			continue
		}
		for _, c := range pairRows(r, before.tables[r], after.tables[r]) {
			c.isSignificant = c.isInBothRuns() && c.exceedsSpread()
			isGated := r.comparison.gatedAs != "" && c.share >= negligibleShare
			c.fails = isGated && c.isSignificant && c.meanGrowth() > limit
			if r.comparison.isGPUTime {
				d.gpuTime.add(c)
			}
			if c.before.count != c.after.count || c.before.total != c.after.total {
				d.changes = append(d.changes, c)
			}
		}
	}
	d.gpuTime.fails = d.gpuTime.exceeds(limit)
	slices.SortStableFunc(d.changes, func(a, b *change) int {
		return cmp.Compare(math.Abs(float64(b.totalChange())), math.Abs(float64(a.totalChange())))
	})
	return d
}

// pairRows matches the rows of one report in two runs.
func pairRows(r *report, before, after *table.Table) []*change {
	var changes []*change
	byIdentity := map[rowIdentity]*change{}
	addRun := func(t *table.Table, sideOf func(*change) *figures) {
		var reportTotal float64
		for row := range t.Rows {
			reportTotal += t.Get(row, r.comparison.total).Float()
		}
		for row := range t.Rows {
			identity := r.comparison.identify(t, row)
			c := byIdentity[identity]
			if c == nil {
				c = &change{report: r, rowIdentity: identity}
				byIdentity[identity] = c
				changes = append(changes, c)
			}
			side := sideOf(c)
			side.merge(r.comparison.figures(t, row))
			c.share = max(c.share, 100*float64(side.total)/max(reportTotal, 1))
		}
	}
	addRun(before, func(c *change) *figures { return &c.before })
	addRun(after, func(c *change) *figures { return &c.after })
	return changes
}

// Failures describes each row that grew too much.
func (d *Diff) Failures() (list []string) {
	for _, c := range d.changes {
		if c.fails {
			list = append(list, fmt.Sprintf("%s %s (%+.1f%%)", c.report.comparison.gatedAs, c.name, c.meanGrowth()))
		}
	}
	if d.gpuTime.fails {
		list = append(list, fmt.Sprintf("total GPU time (%+.1f%%)", d.gpuTime.growth()))
	}
	return list
}
