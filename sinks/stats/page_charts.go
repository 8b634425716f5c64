package stats

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/collective"
	"github.com/traceconvert/trace-convert/internal/human"
	"github.com/traceconvert/trace-convert/sinks/internal/page"
	"github.com/traceconvert/trace-convert/sinks/stats/internal/analysis"
	"github.com/traceconvert/trace-convert/sinks/stats/internal/verdict"
)

// traceTimeAxis is the title of an axis whose times are those of --start and --end.
const traceTimeAxis = "Time since the trace began"

// pageCharts makes the charts of a timed trace's page, and the commands that open its findings.
type pageCharts struct {
	*verdictCollectors
	gpus     *analysis.GPUs
	busy     *analysis.BusyBuckets
	lateness *analysis.Lateness
	// arguments is nil unless the job was started from a command line.
	arguments *inputArguments
	// hasSelection says that flags chose the events or changed their figures.
	hasSelection bool
}

// prepareCharts asks the pass for the charts' collectors, before its first batch.
func (e *encoder) prepareCharts() *pageCharts {
	return &pageCharts{
		verdictCollectors: e.findings,
		gpus:              analysis.Use(e.pass, analysis.NewGPUs),
		busy:              analysis.Use(e.pass, analysis.NewBusyBuckets),
		lateness:          analysis.Use(e.pass, analysis.NewLateness),
		arguments:         e.arguments,
		hasSelection:      len(e.selection.flags) > 0,
	}
}

// sections returns the charts, once the pass has finished.
func (c *pageCharts) sections(a answer) []page.Section {
	if !hasCharts(a) {
		return nil
	}
	return []page.Section{
		c.stepsSection(a.steps),
		{ID: "chart-ranks", Title: "Who the others wait for", Blocks: c.ranksBlocks(a.steps)},
		{ID: "chart-activity", Title: "GPU activity", Blocks: c.activityBlocks(a.steps)},
	}
}

func hasCharts(a answer) bool { return a.steps != nil && a.steps.Capture.Operations > 0 }

// A namedGPU is one GPU of one process, as a row of a chart.
type namedGPU struct {
	group event.GroupID
	name  string
}

// chartedGPUs names the GPUs that a chart has room for, by rank, process and device. If some must
// be left out, the verdict's straggler is kept, and the sentence says so.
func (c *pageCharts) chartedGPUs(groups []event.GroupID, most int, v *verdict.Verdict) (shown []namedGPU, sentence string) {
	t := c.trace
	gpus := make([]collective.GPU, len(groups))
	for i, group := range groups {
		gpus[i] = collective.GPU{Process: t.Groups[group].Process, Group: group}
	}
	slices.SortFunc(gpus, func(a, b collective.GPU) int {
		return cmp.Or(cmp.Compare(t.Processes[a.Process].Rank, t.Processes[b.Process].Rank), cmp.Compare(a.Process, b.Process),
			cmp.Compare(t.Groups[a.Group].Device, t.Groups[b.Group].Device), cmp.Compare(a.Group, b.Group))
	})
	for i, name := range collective.Names(t, gpus) {
		shown = append(shown, namedGPU{group: gpus[i].Group, name: name})
	}
	if len(shown) <= most {
		return shown, ""
	}
	which := "the first ones"
	if i := slices.IndexFunc(shown, func(gpu namedGPU) bool { return isStraggler(v, gpu.group) }); i >= most {
		shown[most-1] = shown[i]
		which = "the first ones, and the one that the others wait for"
	}
	return shown[:most], fmt.Sprintf(" Only %d of %s GPUs are drawn: %s.", most, human.Count(int64(len(gpus))), which)
}

// isStraggler reports whether the verdict says that the others wait for a GPU.
func isStraggler(v *verdict.Verdict, group event.GroupID) bool {
	return v.Ranks.Answer == collective.StandsOut && v.Ranks.GPU.Group == group
}

// stragglerRemark returns what stands after a GPU's name in a chart.
func stragglerRemark(v *verdict.Verdict, group event.GroupID) string {
	if isStraggler(v, group) {
		return "straggler"
	}
	return ""
}

// activityLanes are the lanes of each GPU in the chart of activity.
var activityLanes = []struct {
	activity analysis.Activity
	series   page.Series
}{
	{activity: analysis.Computing, series: page.Series{Label: "Compute", Color: "compute"}},
	{activity: analysis.Communicating, series: page.Series{Label: "Collectives", Color: "communication"}},
	{activity: analysis.Copying, series: page.Series{Label: "Copies, fills", Color: "copy"}},
}

// activityBlocks draws what each GPU did over time.
func (c *pageCharts) activityBlocks(v *verdict.Verdict) []page.Block {
	if c.busy.End == c.busy.Start {
		return nil
	}
	gpus, cut := c.chartedGPUs(c.busy.Groups(), page.MaxActivityRows, v)
	chart := page.Activity{
		ID: "activity-lanes",
		Caption: fmt.Sprintf("A lane is full where the GPU did such work all the time, and empty where it did none, in buckets of %s. "+
			"The least work shows as a thin line. On the right is the share of all the time shown.%s", human.Nanoseconds(float64(c.busy.Width())), cut),
		Axis:  traceTimeAxis,
		Start: c.busy.Start, End: c.busy.End, BucketWidth: c.busy.Width(),
	}
	for _, lane := range activityLanes {
		chart.Series = append(chart.Series, lane.series)
	}
	for _, gpu := range gpus {
		row := page.ActivityRow{Label: gpu.name}
		for _, lane := range activityLanes {
			row.Busy = append(row.Busy, c.busy.Busy(gpu.group, lane.activity))
		}
		chart.Rows = append(chart.Rows, row)
	}
	return []page.Block{chart}
}
