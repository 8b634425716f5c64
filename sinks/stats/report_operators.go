package stats

import (
	"slices"

	"github.com/traceconvert/trace-convert/sinks/internal/table"
	"github.com/traceconvert/trace-convert/sinks/stats/internal/analysis"
)

// operatorsReport has a framework's operators, with the GPU work that they launched.
var operatorsReport = &report{
	name:         "operators",
	title:        "Operators",
	overviewRows: 6,
	comparison:   &comparison{rowFormat: operatorRows},
	prepare: func(p *analysis.Pass) tableMaker {
		operators := analysis.Use(p, analysis.NewOperators)
		return func(bool) *table.Table {
			b := newOperatorBuilder(operators.Rows())
			b.SetSpread(func(r *analysis.OperatorRow) table.Spread { return spreadOf(r.Calls) })
			if p.Sites.Split.Shape {
				addShapeColumns(b)
			}
			return finishOperatorTable(p, b, operators.Sites(), operators.GPUTime())
		}
	},
}

// modulesReport has PyTorch's modules, with the GPU work of their forward and backward passes.
var modulesReport = &report{
	name:       "modules",
	title:      "Modules",
	comparison: &comparison{rowFormat: operatorRows},
	footnote: func(_ *analysis.Pass, t *table.Table) string {
		if t.Rows > 0 {
			return ""
		}
		return "PyTorch's profiler records modules only if it is given with_stack=True."
	},
	prepare: func(p *analysis.Pass) tableMaker {
		modules := analysis.Use(p, analysis.NewModules)
		return func(bool) *table.Table {
			return finishOperatorTable(p, newOperatorBuilder(modules.Rows()), modules.Sites(), modules.GPUTime())
		}
	},
}

var gpuSelfColumn = table.Column{Key: "gpu_self_ns", Title: "GPU self", Unit: table.Time}

// newOperatorBuilder starts a table with the columns that operators and modules begin with.
func newOperatorBuilder(rows []*analysis.OperatorRow) *table.Builder[*analysis.OperatorRow] {
	b := table.NewBuilder(rows)
	b.AddString(nameColumn, func(r *analysis.OperatorRow) string { return r.Name })
	// A selection of GPU work alone leaves no call to count, and people would take a 0 for the truth.
	hasCalls := len(rows) == 0 || slices.ContainsFunc(rows, func(r *analysis.OperatorRow) bool { return r.Count > 0 })
	b.AddInt(shownIf(hasCalls, countColumn), func(r *analysis.OperatorRow) int64 { return r.Count })
	b.AddInt(shownIf(hasCalls, table.Column{Key: "total_ns", Title: "Host time", Unit: table.Time}),
		func(r *analysis.OperatorRow) int64 { return r.HostTime })
	b.AddInt(gpuSelfColumn, func(r *analysis.OperatorRow) int64 { return r.GPUSelfTime })
	b.AddInt(table.Column{Key: "gpu_ns", Title: "GPU time", Unit: table.Time},
		func(r *analysis.OperatorRow) int64 { return r.GPUTime })
	b.AddInt(table.Column{Key: "gpu_operations", Title: "GPU ops", Unit: table.Count},
		func(r *analysis.OperatorRow) int64 { return r.Operations })
	return b
}

func addShapeColumns(b *table.Builder[*analysis.OperatorRow]) {
	b.AddString(table.Column{Key: "shape", Title: "Shape", Unit: table.Name},
		func(r *analysis.OperatorRow) string { return r.Shape })
	b.AddString(table.Column{Key: "dtype", Title: "Type", Unit: table.Name, Optional: true},
		func(r *analysis.OperatorRow) string { return r.DataType })
	b.Add(table.Column{Key: "tflop_s", Title: "TFLOP/s", Unit: table.Real}, func(r *analysis.OperatorRow) table.Value {
		rate, known := r.TeraflopsPerSecond()
		if !known {
			return table.Value{}
		}
		return table.Float(rate)
	})
}

// finishOperatorTable adds the columns that operators and modules end with. A row's share is
// its self time in all selected GPU time, so the shares leave out what has no row.
func finishOperatorTable(p *analysis.Pass, b *table.Builder[*analysis.OperatorRow], sites *analysis.Sites, gpuTime int64) *table.Table {
	b.Add(shareColumn, func(r *analysis.OperatorRow) table.Value { return table.Ratio(r.GPUSelfTime, gpuTime) })
	b.AddInt(table.Column{Key: "communication_self_ns", Title: "Communication", Unit: table.Time, DataOnly: true},
		func(r *analysis.OperatorRow) int64 { return r.CommunicationSelfTime })
	addSiteColumns(b, siteColumns{trace: p.Trace, sites: sites}, func(r *analysis.OperatorRow) analysis.SiteID { return r.Site })
	return b.Table()
}
