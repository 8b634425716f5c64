package stats

import (
	"slices"
	"strings"

	"github.com/traceconvert/trace-convert/sinks/internal/table"
	"github.com/traceconvert/trace-convert/sinks/stats/internal/analysis"
)

// countersReport has, for each kernel, the hardware counters and metrics of its runs.
var countersReport = &report{
	name:  "counters",
	title: "Counters",
	prepare: func(p *analysis.Pass) tableMaker {
		counters := analysis.Use(p, analysis.NewCounters)
		return func(bool) *table.Table { return countersTable(p, counters.Rows()) }
	},
	footnote: countersFootnote,
}

// countersHint is the line of the default screen for a trace that has counters.
const countersHint = "The profile has hardware counters: --report counters"

func countersTable(p *analysis.Pass, rows []*analysis.CounterRow) *table.Table {
	b := table.NewBuilder(rows)
	b.AddString(table.Column{Key: "name", Title: "Kernel", Unit: table.Name},
		func(r *analysis.CounterRow) string { return p.Trace.Strings[r.Name] })
	b.AddString(table.Column{Key: "counter", Title: "Counter", Unit: table.Text},
		func(r *analysis.CounterRow) string { return p.Trace.Strings[r.Counter] })
	b.AddInt(countColumn, func(r *analysis.CounterRow) int64 { return r.Count })
	b.Add(table.Column{Key: "mean", Title: "Mean", Unit: table.Measured},
		func(r *analysis.CounterRow) table.Value { return table.Measurement(r.Mean()) })
	b.Add(table.Column{Key: "min", Title: "Min", Unit: table.Measured, Optional: true},
		func(r *analysis.CounterRow) table.Value { return table.Measurement(r.Min()) })
	b.Add(table.Column{Key: "max", Title: "Max", Unit: table.Measured, Optional: true},
		func(r *analysis.CounterRow) table.Value { return table.Measurement(r.Max()) })
	b.Add(table.Column{Key: "total", Title: "Total", Unit: table.Measured},
		func(r *analysis.CounterRow) table.Value { return table.Measurement(r.Total()) })
	b.AddInt(table.Column{Key: "unusable", Title: "Unusable", Unit: table.Count, DataOnly: !slices.ContainsFunc(rows, hasUnusableValues)},
		func(r *analysis.CounterRow) int64 { return r.Unusable })
	addSiteColumns(b, siteColumns{trace: p.Trace, sites: p.EventSites, hasKernels: true}, func(r *analysis.CounterRow) analysis.SiteID { return r.Site })
	return b.Table()
}

func hasUnusableValues(r *analysis.CounterRow) bool { return r.Unusable > 0 }

func lacksTotal(r *analysis.CounterRow) bool { return r.Count > 0 && r.Total() == nil }

// countersFootnote explains the empty cells of the rows that are shown, or why there are no rows.
func countersFootnote(p *analysis.Pass, t *table.Table) string {
	if t.Rows == 0 && analysis.HasCounters(p.Trace) {
		return "The profile has counters, but none of a selected kernel that has timestamps."
	}
	shown := analysis.Use(p, analysis.NewCounters).Rows()[:t.Shown]
	var lines []string
	if slices.ContainsFunc(shown, lacksTotal) {
		lines = append(lines, "Only counters that are known to add up have a total; percentages, rates and levels do not.")
	}
	if slices.ContainsFunc(shown, hasUnusableValues) {
		lines = append(lines, "Unusable values are left out: they are invalid, have overflowed, or are of a metric whose type is not known.")
	}
	return strings.Join(lines, "\n")
}
