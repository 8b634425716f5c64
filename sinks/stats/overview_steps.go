package stats

import (
	"slices"

	"github.com/traceconvert/trace-convert/sinks/internal/table"
	"github.com/traceconvert/trace-convert/sinks/stats/internal/verdict"
)

// A sampleStep is a row of the steps on the default screen.
type sampleStep struct {
	verdict.Step
	family verdict.Steps
	// role says why it is shown. It is empty for a family's only step.
	role string
}

// sampleStepsTable stands for the report steps on the default screen. It has the median step of
// each family and then the longest and the shortest, however many steps and ranks there are.
func sampleStepsTable(v *verdict.Verdict) *table.Table {
	families := v.Steps
	var medians, extremes []sampleStep
	for _, f := range families {
		median := sampleStep{Step: f.Median, family: f}
		if f.Longest != f.Shortest {
			median.role = "median"
		}
		medians = append(medians, median)
		if f.Longest != f.Median {
			extremes = append(extremes, sampleStep{Step: f.Longest, family: f, role: "longest"})
		}
		if f.Shortest != f.Median {
			extremes = append(extremes, sampleStep{Step: f.Shortest, family: f, role: "shortest"})
		}
	}
	rows := slices.Concat(medians, extremes)

	b := table.NewBuilder(rows)
	b.AddString(table.Column{Key: "role", Title: "Which", Unit: table.Text}, func(s sampleStep) string { return s.role })
	b.AddInt(table.Column{Key: "wall_ns", Title: "Length", Unit: table.Time}, func(s sampleStep) int64 { return s.Wall() })
	parts := stepParts
	if !v.Capture.TellsWhyIdle() {
		parts = stepPartsWithPlainIdle
	}
	for _, part := range parts {
		b.Add(table.Column{Key: part.key, Title: part.Label, Unit: table.Percent},
			func(s sampleStep) table.Value { return table.Ratio(part.time(s.Parts), s.Wall()) })
	}
	repeatsNames := slices.ContainsFunc(rows, func(s sampleStep) bool { return s.Nth > 1 })
	b.AddInt(shownIf(repeatsNames, stepNthColumn), func(s sampleStep) int64 { return int64(s.Nth) })
	b.AddString(table.Column{Key: "name", Title: "Step", Unit: table.Name, KeepsNumbers: true}, func(s sampleStep) string { return s.Name })

	t := b.Table()
	t.Key = stepsReport.name
	t.Title = stepsReport.title
	if len(families) == 1 && families[0].IsWholeTrace {
		t.Title = "From the first GPU operation to the last"
		if families[0].IsPartlySelected {
			t.Title += ", selected or not"
		}
	}
	if slices.ContainsFunc(families, func(f verdict.Steps) bool { return f.GPUs > 1 }) {
		t.Title += ", on the average GPU"
	}
	return t
}
