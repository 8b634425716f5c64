package stats

import (
	"fmt"

	"github.com/traceconvert/trace-convert/internal/runs"
	"github.com/traceconvert/trace-convert/sinks/internal/table"
)

func (d *Diff) hasSeveralRuns() bool { return max(d.runsBefore, d.runsAfter) > 1 }

// runsNotes says where a set of runs was judged by the rules for single runs.
func (d *Diff) runsNotes() []string {
	if !d.hasSeveralRuns() {
		return nil
	}
	if !runs.Enough(d.runsBefore, d.runsAfter) {
		return []string{fmt.Sprintf("Too few runs to tell a change from noise (%d against %d; 4 a side are enough), so the medians are judged as single runs.",
			d.runsBefore, d.runsAfter)}
	}
	names := d.figuresLackingRuns()
	if len(names) == 0 {
		return nil
	}
	subject := names[0]
	if len(names) > 1 {
		subject += fmt.Sprintf(" and %d more", len(names)-1)
	}
	return []string{"Too few runs to tell for " + subject + " (some runs lack it, or one strays from the rest), so the medians are judged as single runs."}
}

// figuresLackingRuns names the figures that the variation between runs could not decide, of those
// that can fail the gate.
func (d *Diff) figuresLackingRuns() (names []string) {
	for _, c := range d.steps {
		if c.lacksRuns() {
			names = append(names, "the median step")
		}
	}
	if d.gpuTime.lacksRuns() {
		names = append(names, "the GPU time")
	}
	for _, c := range d.judged {
		if c.lacksRuns() && c.report.comparison.gatedAs != "" && c.share >= negligibleShare {
			names = append(names, c.report.comparison.gatedAs+" "+briefName(c.name))
		}
	}
	return names
}

// addRunsColumns adds how each row's mean varies between runs.
func addRunsColumns(b *table.Builder[*change]) {
	b.AddInt(table.Column{Key: "before_runs", Title: "Runs before", Unit: table.Count, DataOnly: true},
		func(c *change) int64 { return int64(len(c.means().before)) })
	b.AddInt(table.Column{Key: "after_runs", Title: "Runs after", Unit: table.Count, DataOnly: true},
		func(c *change) int64 { return int64(len(c.means().after)) })
	addTested := func(column table.Column, figure func(runs.Comparison) float64) {
		b.Add(column, func(c *change) table.Value {
			if !c.betweenRuns.IsTested {
				return table.Value{}
			}
			return table.Float(figure(c.betweenRuns))
		})
	}
	addTested(table.Column{Key: "change_low_percent", Title: "At least", Unit: table.Change},
		func(c runs.Comparison) float64 { return c.Percent(c.Low) })
	addTested(table.Column{Key: "change_high_percent", Title: "At most", Unit: table.Change},
		func(c runs.Comparison) float64 { return c.Percent(c.High) })
	addTested(table.Column{Key: "p_value", Title: "p", Unit: table.Real},
		func(c runs.Comparison) float64 { return c.P })
}
