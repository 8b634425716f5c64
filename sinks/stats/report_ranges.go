package stats

import (
	"slices"

	"github.com/traceconvert/trace-convert/sinks/internal/table"
	"github.com/traceconvert/trace-convert/sinks/stats/internal/analysis"
)

// rangesReport has the ranges by domain and name, with the GPU work that they launched. People
// get them by family.
var rangesReport = &report{
	name:         "ranges",
	title:        "Ranges",
	overviewRows: 6,
	comparison:   &comparison{rowFormat: rangeRows, gatedAs: "range", hasFamilies: true, isListedByDefault: true},
	prepare: func(p *analysis.Pass) tableMaker {
		ranges := analysis.Use(p, analysis.NewRanges)
		return func(bool) *table.Table { return rangesTable(p, ranges.Rows()) }
	},
	footnote: func(p *analysis.Pass, _ *table.Table) string {
		if !analysis.Use(p, analysis.NewRanges).RepeatsRanges() {
			return ""
		}
		return "Ranges: one that launched work on several GPUs or streams has its whole host time in the row of each, and shares are of that larger sum."
	},
}

var (
	domainColumn = table.Column{Key: "domain", Title: "Domain", Unit: table.Name}
	familyColumn = table.Column{Key: "family", Title: "Family", Unit: table.Name, DataOnly: true}
)

// rangeRows is durationRows with the family.
var rangeRows = &rowFormat{
	count:    durationRows.count,
	total:    durationRows.total,
	others:   append(slices.Clone(durationRows.others), familyColumn),
	identify: durationRows.identify,
}

// isForPeople reports whether a format shows ranges by family. The others have a row for each name.
func isForPeople(format string) bool {
	return format == table.Screen || format == table.Markdown || format == pageFormat
}

func rangesTable(p *analysis.Pass, rows []*analysis.RangeRow) *table.Table {
	durations := func(r *analysis.RangeRow) *analysis.DurationRow { return &r.DurationRow }
	var builder *table.Builder[*analysis.RangeRow]
	t := durationTable(p, rows, durations, func(b *table.Builder[*analysis.RangeRow]) {
		builder = b
		b.AddString(domainColumn, func(r *analysis.RangeRow) string { return p.Trace.Strings[r.Domain] })
		b.AddInt(table.Column{Key: "self_ns", Title: "Self", Unit: table.Time},
			func(r *analysis.RangeRow) int64 { return r.Self })
		b.AddInt(table.Column{Key: "gpu_ns", Title: "GPU time", Unit: table.Time},
			func(r *analysis.RangeRow) int64 { return r.GPUTime })
		b.AddInt(table.Column{Key: "gpu_operations", Title: "GPU ops", Unit: table.Count},
			func(r *analysis.RangeRow) int64 { return r.Operations })
	})
	t.Columns[slices.Index(t.Columns, nameColumn)].KeepsNumbers = true
	// This one follows all released columns, even those of --by.
	builder.AddString(familyColumn, func(r *analysis.RangeRow) string { return p.Trace.Strings[r.Family] })
	return t
}
