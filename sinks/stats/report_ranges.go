package stats

import (
	"github.com/traceconvert/trace-convert/sinks/internal/table"
	"github.com/traceconvert/trace-convert/sinks/stats/internal/analysis"
)

// rangesReport has the ranges by domain and name, with the GPU work that they launched.
var rangesReport = &report{
	name:         "ranges",
	title:        "Ranges",
	overviewRows: 6,
	comparison:   &comparison{rowFormat: durationRows, gatedAs: "range"},
	prepare: func(p *analysis.Pass) tableMaker {
		ranges := analysis.Use(p, analysis.NewRanges)
		return func(bool) *table.Table { return rangesTable(p, ranges.Rows()) }
	},
}

var domainColumn = table.Column{Key: "domain", Title: "Domain", Unit: table.Name}

func rangesTable(p *analysis.Pass, rows []*analysis.RangeRow) *table.Table {
	durations := func(r *analysis.RangeRow) *analysis.DurationRow { return &r.DurationRow }
	return durationTable(p, rows, durations, func(b *table.Builder[*analysis.RangeRow]) {
		b.AddString(domainColumn, func(r *analysis.RangeRow) string { return p.Trace.Strings[r.Domain] })
		b.AddInt(table.Column{Key: "self_ns", Title: "Self", Unit: table.Time},
			func(r *analysis.RangeRow) int64 { return r.Self })
		b.AddInt(table.Column{Key: "gpu_ns", Title: "GPU time", Unit: table.Time},
			func(r *analysis.RangeRow) int64 { return r.GPUTime })
		b.AddInt(table.Column{Key: "gpu_operations", Title: "GPU ops", Unit: table.Count},
			func(r *analysis.RangeRow) int64 { return r.Operations })
	})
}
