package stats

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/human"
	"github.com/traceconvert/trace-convert/sinks/internal/table"
	"github.com/traceconvert/trace-convert/sinks/stats/internal/analysis"
	"github.com/traceconvert/trace-convert/sinks/stats/internal/verdict"
)

// stepsReport says what each GPU did during each step.
var stepsReport = &report{
	name:         "steps",
	title:        "Steps",
	overviewRows: 6,
	overviewRole: backsVerdict,
	comparison:   &comparison{rowFormat: stepRows},
	footnote:     stepsFootnote,
	prepare: func(p *analysis.Pass) tableMaker {
		steps := analysis.Use(p, analysis.NewSteps)
		analysis.Use(p, analysis.NewLeads) // for the footnote
		return func(ranked bool) *table.Table {
			noteSteps(p.Trace, steps)
			return stepsTable(p.Trace, steps.Rows(), ranked)
		}
	},
}

// The columns that diff reads.
var (
	stepWallColumn          = table.Column{Key: "wall_ns", Title: "Length", Unit: table.Time}
	stepComputeColumn       = table.Column{Key: "compute_ns", Title: "Compute", Unit: table.Time}
	stepCommunicationColumn = table.Column{Key: "exposed_communication_ns", Title: "Collectives", Unit: table.Time}
	stepCopyColumn          = table.Column{Key: "exposed_copy_ns", Title: "Copies", Unit: table.Time}
	stepIdleHostColumn      = table.Column{Key: "idle_host_ns", Title: "Idle: not launched", Unit: table.Time}
	stepIdleQueuedColumn    = table.Column{Key: "idle_queued_ns", Title: "Idle: launched", Unit: table.Time}
	stepIdleLaunchColumn    = table.Column{Key: "idle_launch_ns", Title: "In launch call", Unit: table.Time, Optional: true}
	stepNthColumn           = table.Column{Key: "nth", Title: "Nth", Unit: table.Number}
	stepGPUTimeColumn       = table.Column{Key: "gpu_ns", Title: "GPU time", Unit: table.Time, Optional: true}
	stepOperationsColumn    = table.Column{Key: "gpu_operations", Title: "GPU ops", Unit: table.Count, Optional: true}
)

// stepsFootnote says why the idle times of steps may be wrong, if they may.
func stepsFootnote(p *analysis.Pass, t *table.Table) string {
	if t.Rows == 0 {
		return ""
	}
	if analysis.Use(p, analysis.NewLeads).ClocksDisagree() {
		return "The clocks of GPU and host disagree, so the steps' lengths and idle times may be mostly that error; see --align-gpu."
	}
	capture := verdict.Capture{
		TrailingSteps: analysis.Use(p, analysis.NewSteps).Trailing(),
		HasLosses:     slices.ContainsFunc(p.Trace.Inputs, hasLosses),
		MayHaveLosses: slices.ContainsFunc(p.Trace.Inputs, mayHaveLosses),
	}
	return capture.Shortfall()
}

// noteSteps says what the rows of steps do not show.
func noteSteps(t *event.Trace, steps *analysis.Steps) {
	if without, all := steps.WithoutWork(); without > 0 {
		addNote(t, fmt.Sprintf("steps that launched nothing on a GPU have no row: %s of %s", human.Count(int64(without)), human.Count(int64(all))))
	}
	if slices.ContainsFunc(steps.Families(), func(f *analysis.StepFamily) bool { return f.IsPartlySelected }) {
		addNote(t, "steps are measured whole, with the GPU work that the selection leaves out")
	}
}

func stepsTable(t *event.Trace, rows []*analysis.StepRow, ranked bool) *table.Table {
	if ranked {
		rows = slices.Clone(rows)
		slices.SortStableFunc(rows, func(a, b *analysis.StepRow) int { return cmp.Compare(b.Wall(), a.Wall()) })
	}
	hasSeveralProcesses := slices.ContainsFunc(rows, func(r *analysis.StepRow) bool { return r.Process != rows[0].Process })
	hasSeveralGPUs := slices.ContainsFunc(rows, func(r *analysis.StepRow) bool { return r.Group != rows[0].Group })
	repeatsNames := slices.ContainsFunc(rows, func(r *analysis.StepRow) bool { return r.Nth > 1 })

	b := table.NewBuilder(rows)
	b.AddString(table.Column{Key: "name", Title: "Step", Unit: table.Name, KeepsNumbers: true},
		func(r *analysis.StepRow) string { return t.Strings[r.Step.Name] })
	b.AddInt(table.Column{Key: "host_ns", Title: "On host", Unit: table.Time, Optional: true}, (*analysis.StepRow).HostTime)
	b.AddInt(stepWallColumn, (*analysis.StepRow).Wall)
	b.AddInt(stepComputeColumn, func(r *analysis.StepRow) int64 { return r.Compute })
	b.AddInt(stepCommunicationColumn, func(r *analysis.StepRow) int64 { return r.Communication })
	b.AddInt(stepCopyColumn, func(r *analysis.StepRow) int64 { return r.Copy })
	b.AddInt(stepIdleHostColumn, func(r *analysis.StepRow) int64 { return r.IdleHost })
	b.AddInt(stepIdleQueuedColumn, func(r *analysis.StepRow) int64 { return r.IdleQueued })
	b.AddInt(stepGPUTimeColumn, func(r *analysis.StepRow) int64 { return r.GPUTime })
	b.AddInt(stepOperationsColumn, func(r *analysis.StepRow) int64 { return r.Operations })
	b.AddString(table.Column{Key: "process", Title: "Process", Unit: table.Name, DataOnly: !hasSeveralProcesses},
		func(r *analysis.StepRow) string { return t.ProcessName(r.Process) })
	// People find the rank in the process's name.
	b.Add(dataOnly(rankColumn), func(r *analysis.StepRow) table.Value { return rankCell(t.Processes[r.Process].Rank) })
	b.Add(table.Column{Key: "device", Title: "GPU", Unit: table.Number, DataOnly: !hasSeveralGPUs},
		func(r *analysis.StepRow) table.Value { return deviceCell(t, r.Group) })
	b.AddInt(stepIdleLaunchColumn, func(r *analysis.StepRow) int64 { return r.IdleLaunch })
	b.AddString(familyColumn, func(r *analysis.StepRow) string { return t.Strings[r.Step.Family] })
	b.AddInt(table.Column{Key: "start_ns", Title: "From", Unit: table.Time, Optional: true},
		func(r *analysis.StepRow) int64 { return r.Start })
	b.AddInt(shownIf(repeatsNames, stepNthColumn), func(r *analysis.StepRow) int64 { return int64(r.Nth) })
	b.AddInt(pidColumn, func(r *analysis.StepRow) int64 { return t.Processes[r.Process].PID })
	return b.Table()
}
