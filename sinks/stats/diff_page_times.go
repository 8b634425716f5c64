package stats

import (
	"github.com/traceconvert/trace-convert/sinks/internal/page"
	"github.com/traceconvert/trace-convert/sinks/internal/table"
	"github.com/traceconvert/trace-convert/sinks/stats/internal/verdict"
)

// A comparedTime is a time on both sides, in nanoseconds.
type comparedTime struct {
	label         string
	before, after float64
}

// timeSections returns the median step with its parts, and the GPU time, as far as the runs have them.
func (d *Diff) timeSections(opts Options) []page.Section {
	if !opts.listsChangesOf(stepsReport) {
		return nil
	}
	section := page.Section{ID: "times", Title: "GPU time"}
	var times []comparedTime
	if len(d.steps) > 0 {
		before, after := d.steps[0].before.Parts, d.steps[0].after.Parts
		section.Title, section.Remark = d.stepPartsTitle(), d.steps[0].family
		section.Blocks = append(section.Blocks, stepPartsChart(before, after))
		times = append(times, comparedTime{label: "Length", before: float64(before.Wall()), after: float64(after.Wall())})
		for _, part := range stepParts {
			times = append(times, comparedTime{label: part.Label, before: float64(part.time(before)), after: float64(part.time(after))})
		}
	}
	if gpuTime := &d.gpuTime; gpuTime.before > 0 || gpuTime.after > 0 {
		before, after := gpuTime.judged.medians()
		times = append(times, comparedTime{label: d.gpuTimeSubject(), before: before, after: after})
	}
	if len(times) == 0 {
		return nil
	}
	section.Blocks = append(section.Blocks, timesComparison(times), page.Text{
		Text: "GPU time adds up the operations of all streams and GPUs, so work that overlaps counts more than once.", Tone: page.Note,
	})
	return []page.Section{section}
}

func stepPartsChart(before, after verdict.Parts) page.Block {
	chart := page.StackedBars{
		ID: "step-parts",
		Caption: "Collectives and copies count only while nothing computes. " +
			"An idle GPU waits either for the host to launch its next operation, or with that already queued.",
		Bars: []page.Bar{{Label: "Before"}, {Label: "After"}},
	}
	for _, part := range stepParts {
		chart.Series = append(chart.Series, part.Series)
		chart.Bars[0].Values = append(chart.Bars[0].Values, float64(part.time(before)))
		chart.Bars[1].Values = append(chart.Bars[1].Values, float64(part.time(after)))
	}
	return chart
}

func timesComparison(times []comparedTime) page.Block {
	c := page.Comparison{
		Before: table.Column{Key: "before_ns", Title: "Before", Unit: table.MeanTime},
		After:  table.Column{Key: "after_ns", Title: "After", Unit: table.MeanTime},
		Change: table.Column{Key: "change_ns", Title: "Change", Unit: table.MeanTime},
	}
	b := table.NewBuilder(times)
	b.AddString(table.Column{Key: "figure", Title: "Time", Unit: table.Text}, func(t comparedTime) string { return t.label })
	b.AddFloat(c.Change, func(t comparedTime) float64 { return t.after - t.before })
	b.AddFloat(c.Before, func(t comparedTime) float64 { return t.before })
	b.AddFloat(c.After, func(t comparedTime) float64 { return t.after })
	b.AddFloat(titled(changePercentColumn, "In percent"), func(t comparedTime) float64 { return percentGrowth(t.before, t.after) })
	c.Table.Table = b.Table()
	c.Table.Table.Key, c.Table.Table.Title = "step-times", "Times"
	return c
}
