package stats

import (
	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sinks/internal/table"
	"github.com/traceconvert/trace-convert/sinks/stats/internal/analysis"
)

// linesReport has the cost of each source line.
var linesReport = &report{
	name:         "lines",
	title:        "Source lines",
	overviewRows: 8,
	prepare: func(p *analysis.Pass) tableMaker {
		code := analysis.Use(p, analysis.NewCode)
		return func(bool) *table.Table { return linesTable(p.Trace, code) }
	},
}

func linesTable(t *event.Trace, code *analysis.Code) *table.Table {
	b := table.NewBuilder(code.SourceLines())
	b.AddString(table.Column{Key: "source", Title: "Source", Unit: table.Name},
		func(l *analysis.SourceLine) string { return l.Source })
	addCostColumns(b, code.Total, func(l *analysis.SourceLine) *analysis.Cost { return &l.Cost })
	addDispatchColumn(b, t, func(l *analysis.SourceLine) event.ProcessID { return l.Process })
	return b.Table()
}
