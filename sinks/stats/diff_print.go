package stats

import (
	"fmt"
	"io"
	"slices"

	"github.com/traceconvert/trace-convert/internal/human"
	"github.com/traceconvert/trace-convert/sinks/internal/table"
)

// Print writes the rows that differ, the largest change of a total first. Of the
// options it heeds Reports, Format, Top and TerminalWidth.
func (d *Diff) Print(w io.Writer, opts Options) error {
	if err := opts.Check(); err != nil {
		return err
	}
	all := d.changes
	if isForPeople(opts.Format) {
		all = d.judged
	}
	var rows []*change
	for _, c := range all {
		if len(opts.Reports) == 0 || slices.Contains(opts.Reports, c.report.name) {
			rows = append(rows, c)
		}
	}
	changes := changesTable(rows)
	changes.Limit(opts.Top)

	doc := opts.newDocument()
	doc.Tables = []*table.Table{changes}
	doc.InCycles = slices.ContainsFunc(rows, func(c *change) bool { return c.report.comparison.inCycles })
	gpuTime := &d.gpuTime
	doc.Fields = []table.Field{
		{Key: "format", Unit: table.Text, Value: table.String("trace-convert diff")},
		{Key: "version", Unit: table.Number, Value: table.Int(formatVersion)},
		{Key: "before_gpu_ns", Unit: table.Time, Value: table.Int(gpuTime.before)},
		{Key: "after_gpu_ns", Unit: table.Time, Value: table.Int(gpuTime.after)},
		{Key: "fails", Unit: table.Flag, Value: table.Bool(len(d.Failures()) > 0)},
	}
	if gpuTime.before > 0 {
		doc.Summary = fmt.Sprintf("Total GPU time: %s before, %s after (%+.1f%%)",
			human.Nanoseconds(float64(gpuTime.before)), human.Nanoseconds(float64(gpuTime.after)), gpuTime.growth())
	}
	return doc.Print(w, opts.Format)
}

func changesTable(rows []*change) *table.Table {
	b := table.NewBuilder(rows)
	b.AddString(table.Column{Key: "report", Title: "Report", Unit: table.Text}, func(c *change) string { return c.report.name })
	b.AddString(nameColumn, func(c *change) string { return c.name })
	b.AddString(domainColumn, func(c *change) string { return c.domain })
	b.AddString(table.Column{Key: "status", Title: "Status", Unit: table.Text}, (*change).status)
	b.AddString(table.Column{Key: "check", Title: "Check", Unit: table.Text}, func(c *change) string {
		if c.fails {
			return "FAIL"
		}
		return ""
	})
	b.AddInt(table.Column{Key: "change_ns", Title: "Total change", Unit: table.Time}, (*change).totalChange)
	b.AddFloat(table.Column{Key: "change_percent", Title: "Mean change", Unit: table.Change}, (*change).meanGrowth)
	b.AddFloat(table.Column{Key: "before_mean_ns", Title: "Mean before", Unit: table.MeanTime, Optional: true},
		func(c *change) float64 { return c.before.mean() })
	b.AddFloat(table.Column{Key: "after_mean_ns", Title: "Mean after", Unit: table.MeanTime, Optional: true},
		func(c *change) float64 { return c.after.mean() })
	b.AddInt(table.Column{Key: "before_count", Title: "Count before", Unit: table.Count, Optional: true},
		func(c *change) int64 { return c.before.count })
	b.AddInt(table.Column{Key: "after_count", Title: "Count after", Unit: table.Count, Optional: true},
		func(c *change) int64 { return c.after.count })
	b.AddInt(table.Column{Key: "before_total_ns", Title: "Total before", Unit: table.Time, DataOnly: true},
		func(c *change) int64 { return c.before.total })
	b.AddInt(table.Column{Key: "after_total_ns", Title: "Total after", Unit: table.Time, DataOnly: true},
		func(c *change) int64 { return c.after.total })
	b.AddString(familyColumn, func(c *change) string { return c.family })
	t := b.Table()
	t.Key = "diff"
	t.Title = "Changes"
	return t
}
