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
	// changes has the rows that programs get. judged is the same with ranges by family, for
	// people and for the gate. In both, the largest change of a total comes first.
	changes, judged []*change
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

// Compare compares the reports that both runs have. A kernel, a family of ranges or the
// total GPU time fails if it grows by more than limit percent, which may be infinite.
func Compare(beforeRuns, afterRuns *Baseline, limit float64) *Diff {
	d := &Diff{}
	if len(beforeRuns.runs) == 0 || len(afterRuns.runs) == 0 {
		return d
	}
	before, after := beforeRuns.runs[0], afterRuns.runs[0]
	for _, r := range comparedReports() {
		if before.tables[r] == nil || after.tables[r] == nil {
			continue
		}
		rows := pairRows(r, before.tables[r], after.tables[r])
		for _, c := range rows {
			c.judge(limit)
			if r.comparison.isGPUTime {
				d.gpuTime.add(c)
			}
		}
		judged := rows
		if r.comparison.hasFamilies {
			judged = pairFamilies(rows, newFamilyIndex(before.tables[r], after.tables[r]))
			for _, c := range judged {
				c.judge(limit)
			}
		}
		d.changes = append(d.changes, rows...)
		d.judged = append(d.judged, judged...)
	}
	d.gpuTime.fails = d.gpuTime.exceeds(limit)
	d.changes, d.judged = largestChanges(d.changes), largestChanges(d.judged)
	return d
}

// judge decides whether a change is significant, and whether it fails. The members of a
// family fail with it, and only with it.
func (c *change) judge(limit float64) {
	c.isSignificant = c.isInBothRuns() && (c.exceedsSpread() || c.familyMoved())
	isGated := c.report.comparison.gatedAs != "" && c.share >= negligibleShare
	c.fails = isGated && c.isSignificant && c.meanGrowth() > limit
	for _, member := range c.members {
		member.fails = c.fails
	}
}

// largestChanges drops the rows that are the same in both runs, and puts the largest change
// of a total first.
func largestChanges(changes []*change) []*change {
	changes = slices.DeleteFunc(changes, func(c *change) bool { return !c.differs() })
	slices.SortStableFunc(changes, func(a, b *change) int {
		return cmp.Compare(math.Abs(float64(b.totalChange())), math.Abs(float64(a.totalChange())))
	})
	return changes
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
	for _, c := range d.judged {
		if c.fails {
			list = append(list, fmt.Sprintf("%s %s (%+.1f%%)", c.report.comparison.gatedAs, c.name, c.meanGrowth()))
		}
	}
	if d.gpuTime.fails {
		list = append(list, fmt.Sprintf("total GPU time (%+.1f%%)", d.gpuTime.growth()))
	}
	return list
}
