package stats

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/human"
	"github.com/traceconvert/trace-convert/sinks/internal/page"
	"github.com/traceconvert/trace-convert/sinks/stats/internal/analysis"
	"github.com/traceconvert/trace-convert/sinks/stats/internal/verdict"
)

const (
	// mostStepBars and mostGPUBars keep a chart within a screen.
	mostStepBars = 24
	mostGPUBars  = 16
	// stepLabelBytes is the room for a step's name in a label.
	stepLabelBytes = 60
)

// stepPartSeries divides a step. The time in the launching call is a series of its own, since the
// verdict adds it to the host's part and the report steps has it apart.
var stepPartSeries = []page.Series{
	{Label: "Compute", Color: "compute"},
	{Label: "Collectives only", Color: "communication", Pattern: page.Rising},
	{Label: "Copies only", Color: "copy", Pattern: page.Horizontals},
	{Label: "Idle: host has not launched", Color: "host", Pattern: page.Dotted},
	{Label: "Idle: host is in the launch call", Color: "host", Pattern: page.Crossed},
	{Label: "Idle: queued, or cause unknown", Color: "idle"},
}

// A jobStep is one step with its rows on all GPUs.
type jobStep struct {
	name analysis.StepName
	rows []*analysis.StepRow
	// start is the earliest of its ranges.
	start int64
}

// jobSteps returns the steps of a family in the order in which they start.
func jobSteps(family *analysis.StepFamily) []*jobStep {
	byName := map[analysis.StepName]*jobStep{}
	var steps []*jobStep
	for _, row := range family.Rows {
		name := analysis.StepName{Name: row.Step.Name, Nth: row.Nth}
		step := byName[name]
		if step == nil {
			step = &jobStep{name: name, start: row.Step.Start}
			byName[name] = step
			steps = append(steps, step)
		}
		step.rows = append(step.rows, row)
		step.start = min(step.start, row.Step.Start)
	}
	slices.SortStableFunc(steps, func(a, b *jobStep) int { return cmp.Compare(a.start, b.start) })
	return steps
}

// isStep reports whether a step is the one that the verdict describes.
func (c *pageCharts) isStep(step *jobStep, found verdict.Step) bool {
	return int(step.name.Nth) == found.Nth && c.trace.Strings[step.name.Name] == found.Name
}

// stepLabel returns a step's name, with its place among those of that name if it is not the first.
func (c *pageCharts) stepLabel(step *jobStep) string {
	label := page.Clip(c.trace.Strings[step.name.Name], stepLabelBytes)
	if step.name.Nth > 1 {
		label += fmt.Sprintf(" (no. %d)", step.name.Nth)
	}
	return label
}

// stepGroups divides steps into at most so many runs of one size. The last may be shorter.
func stepGroups(steps []*jobStep, most int) [][]*jobStep {
	return slices.Collect(slices.Chunk(steps, (len(steps)+most-1)/most))
}

// groupLabel names a run of steps by their places in the family, counted from 1.
func groupLabel(first, count int) string {
	if count == 1 {
		return "step " + human.Count(int64(first))
	}
	return fmt.Sprintf("steps %s to %s", human.Count(int64(first)), human.Count(int64(first+count-1)))
}

// stepsSection draws the steps of the largest families.
func (c *pageCharts) stepsSection(v *verdict.Verdict) page.Section {
	section := page.Section{ID: "chart-steps", Title: "Where a step goes"}
	families := c.steps.Families()
	if len(families) == 1 && families[0].IsWholeTrace {
		section.Title = "Busy and idle"
	}
	for i, family := range families[:min(len(families), verdict.MostFamilies)] {
		if len(families) > 1 {
			section.Blocks = append(section.Blocks, page.Text{Text: page.Clip(v.Steps[i].Family, stepLabelBytes), Tone: page.Heading})
		}
		if !family.IsWholeTrace {
			section.Blocks = append(section.Blocks, c.stepBars(fmt.Sprintf("step-bars-%d", i+1), family, v.Steps[i]))
		}
		if family.IsWholeTrace || family.GPUs > 1 {
			section.Blocks = append(section.Blocks, c.gpuBars(fmt.Sprintf("gpu-bars-%d", i+1), family, v))
		}
	}
	if len(families) > verdict.MostFamilies {
		text := fmt.Sprintf("Only the %d longest of %s families of steps are drawn.", verdict.MostFamilies, human.Count(int64(len(families))))
		section.Blocks = append(section.Blocks, page.Text{Text: text, Tone: page.Note})
	}
	return section
}

// stepBars has a bar for each step. Of many steps it has the median and the longest, and then means of runs.
func (c *pageCharts) stepBars(id string, family *analysis.StepFamily, found verdict.Steps) page.StackedBars {
	chart := page.StackedBars{ID: id, Axis: "Length of the step on the GPU", Series: stepPartSeries}
	chart.Caption = "Each bar is a step, divided by what the GPU did. Collectives and copies count only where computing does not hide them."
	if family.GPUs > 1 {
		chart.Caption += fmt.Sprintf(" The times are means over %s.", human.Plural(int64(family.GPUs), "GPU"))
	}
	steps := jobSteps(family)
	isGrouped := len(steps) > mostStepBars
	for _, step := range steps {
		remark := ""
		switch {
		case len(steps) == 1:
		case c.isStep(step, found.Median):
			remark = "median"
		case c.isStep(step, found.Longest):
			remark = "longest"
		}
		if remark != "" || !isGrouped {
			chart.Bars = append(chart.Bars, page.Bar{Label: c.stepLabel(step), Remark: remark, Values: c.meanParts(step.rows)})
		}
	}
	if !isGrouped {
		return chart
	}
	groups := stepGroups(steps, mostStepBars)
	size := len(groups[0])
	chart.Caption += fmt.Sprintf(" There are %s steps, so below the single ones each bar is the mean of up to %s in a row, counted from 1.",
		human.Count(int64(len(steps))), human.Count(int64(size)))
	for i, group := range groups {
		var rows []*analysis.StepRow
		for _, step := range group {
			rows = append(rows, step.rows...)
		}
		chart.Bars = append(chart.Bars, page.Bar{Label: groupLabel(i*size+1, len(group)), Values: c.meanParts(rows)})
	}
	return chart
}

// gpuBars has a bar for each GPU: its mean step, or all its time in a trace without steps.
func (c *pageCharts) gpuBars(id string, family *analysis.StepFamily, v *verdict.Verdict) page.StackedBars {
	rowsOf := map[event.GroupID][]*analysis.StepRow{}
	for _, row := range family.Rows {
		rowsOf[row.Group] = append(rowsOf[row.Group], row)
	}
	gpus, cut := c.chartedGPUs(slices.Collect(maps.Keys(rowsOf)), mostGPUBars, v)
	chart := page.StackedBars{
		ID: id, Series: stepPartSeries, Axis: "Mean length of a step",
		Caption: "Each bar is the mean step on one GPU. Waiting for another rank counts as collectives, so a rank that holds the others up has less of them." + cut,
	}
	if family.IsWholeTrace {
		chart.Axis = "Time from the GPU's first operation to its last"
		chart.Caption = "No steps were found, so each bar is all of a GPU's time, whatever is selected, divided by what it did. " +
			"Collectives and copies count only where computing does not hide them." + cut
	}
	for _, gpu := range gpus {
		chart.Bars = append(chart.Bars, page.Bar{Label: gpu.name, Remark: stragglerRemark(v, gpu.group), Values: c.meanParts(rowsOf[gpu.group])})
	}
	return chart
}

// meanParts returns the mean of some rows for each of stepPartSeries. Like the verdict, it leaves out
// the time before a whole trace's first operation, and blames no host whose clock is wrong.
func (c *pageCharts) meanParts(rows []*analysis.StepRow) []float64 {
	var compute, communication, copying, host, launch, queued float64
	for _, row := range rows {
		lead := c.leadOf(row)
		compute += float64(row.Compute)
		communication += float64(row.Communication)
		copying += float64(row.Copy)
		host += float64(row.IdleHost - lead.IdleHost)
		launch += float64(row.IdleLaunch - lead.IdleLaunch)
		queued += float64(row.WaitInQueue() - lead.WaitInQueue())
	}
	if c.leads.ClocksDisagree() {
		queued += host + launch
		host, launch = 0, 0
	}
	means := []float64{compute, communication, copying, host, launch, queued}
	for i := range means {
		means[i] /= float64(len(rows))
	}
	return means
}
