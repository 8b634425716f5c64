package stats

import (
	"github.com/traceconvert/trace-convert/sinks/internal/table"
	"github.com/traceconvert/trace-convert/sinks/stats/internal/analysis"
)

// classesReport has the durations of kernels by class.
var classesReport = &report{
	name:         "classes",
	title:        "Kernels by class",
	overviewRows: 6,
	overviewRole: backsVerdict,
	// The report of kernels already puts this time into the total and before the gate.
	comparison: &comparison{rowFormat: durationRows},
	prepare: func(p *analysis.Pass) tableMaker {
		classes := analysis.Use(p, analysis.NewClasses)
		return func(bool) *table.Table {
			sites := siteColumns{trace: p.Trace, sites: p.EventSites, hasKernels: true}
			durations := func(r *analysis.ClassRow) *analysis.DurationRow { return &r.DurationRow }
			return durationTableAt(sites, classes.Rows(), durations, func(*table.Builder[*analysis.ClassRow]) {})
		}
	},
}
