package stats

import (
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sinks/stats/internal/analysis"
	"github.com/traceconvert/trace-convert/sinks/stats/internal/verdict"
)

// stepFamilies describes each family of steps.
func (c *verdictCollectors) stepFamilies() []verdict.Steps {
	var found []verdict.Steps
	for _, f := range c.steps.Families() {
		steps := c.meanOverGPUs(f.Rows)
		processes := map[event.ProcessID]bool{}
		for _, row := range f.Rows {
			processes[row.Process] = true
		}
		slices.SortFunc(steps, verdict.ShorterFirst)
		found = append(found, verdict.Steps{
			Family:           c.trace.Strings[f.Family],
			IsWholeTrace:     f.IsWholeTrace,
			Lead:             meanOf(f.Rows, func(r *analysis.StepRow) int64 { return r.Start + c.leadOf(r).Wall() }),
			Processes:        len(processes),
			Count:            f.Steps,
			GPUs:             f.GPUs,
			Median:           verdict.Median(steps),
			Longest:          steps[len(steps)-1],
			Shortest:         steps[0],
			IsPartlySelected: f.IsPartlySelected,
		})
	}
	return found
}

// meanOverGPUs makes one step of the rows that a step has on all GPUs, in no order. A single row
// would not do for a job, since a rank that is late and one that waits for it divide a step differently.
func (c *verdictCollectors) meanOverGPUs(rows []*analysis.StepRow) []verdict.Step {
	rowsOf := map[analysis.StepName][]*analysis.StepRow{}
	for _, row := range rows {
		name := analysis.StepName{Name: row.Step.Name, Nth: row.Nth}
		rowsOf[name] = append(rowsOf[name], row)
	}
	clocksDisagree := c.leads.ClocksDisagree()
	var steps []verdict.Step
	for name, rows := range rowsOf {
		parts := verdict.Parts{
			Compute:       meanOf(rows, func(r *analysis.StepRow) int64 { return r.Compute }),
			Communication: meanOf(rows, func(r *analysis.StepRow) int64 { return r.Communication }),
			Copy:          meanOf(rows, func(r *analysis.StepRow) int64 { return r.Copy }),
			Host:          meanOf(rows, func(r *analysis.StepRow) int64 { return r.WaitForHost() - c.leadOf(r).WaitForHost() }),
			Queued:        meanOf(rows, func(r *analysis.StepRow) int64 { return r.WaitInQueue() - c.leadOf(r).WaitInQueue() }),
		}
		if clocksDisagree {
			parts.Queued += parts.Host
			parts.Host = 0
		}
		steps = append(steps, verdict.Step{Name: c.trace.Strings[name.Name], Nth: int(name.Nth), Parts: parts})
	}
	return steps
}

// leadOf returns the part of a row that the verdict leaves out: for the whole trace, the time
// before the GPU's first operation.
func (c *verdictCollectors) leadOf(row *analysis.StepRow) analysis.StepParts {
	if !row.Step.IsWholeTrace {
		return analysis.StepParts{}
	}
	return c.leads.Of(row)
}

func meanOf(rows []*analysis.StepRow, part func(*analysis.StepRow) int64) int64 {
	var sum float64
	for _, row := range rows {
		sum += float64(part(row))
	}
	return int64(sum / float64(len(rows)))
}
