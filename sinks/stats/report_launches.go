package stats

import (
	"strings"

	"github.com/traceconvert/trace-convert/sinks/internal/table"
	"github.com/traceconvert/trace-convert/sinks/stats/internal/analysis"
)

// launchesReport has, for each kernel, the time of its calls and the wait until it ran.
var launchesReport = &report{
	name:      "launches",
	title:     "Launches",
	isOffPage: true,
	prepare: func(p *analysis.Pass) tableMaker {
		launches := analysis.Use(p, analysis.NewLaunches)
		return func(bool) *table.Table { return launchesTable(p, launches.Rows()) }
	},
}

func launchesTable(p *analysis.Pass, rows []*analysis.LaunchRow) *table.Table {
	b := table.NewBuilder(rows)
	b.AddString(table.Column{Key: "name", Title: "Kernel", Unit: table.Name},
		func(r *analysis.LaunchRow) string { return p.Trace.Strings[r.Name] })
	b.AddInt(countColumn, func(r *analysis.LaunchRow) int64 { return r.Call.Count })

	b.AddInt(table.Column{Key: "call_total_ns", Title: "Calls", Unit: table.Time},
		func(r *analysis.LaunchRow) int64 { return r.Call.Total })
	addLaunchTimes(b, launchTime{name: "call", showsMean: true}, func(r *analysis.LaunchRow) *analysis.Distribution { return &r.Call })
	addLaunchTimes(b, launchTime{name: "delay", showsMean: true, showsRest: true}, func(r *analysis.LaunchRow) *analysis.Distribution { return &r.Delay })
	b.AddInt(table.Column{Key: "queue_count", Title: "Queued", Unit: table.Count, DataOnly: true},
		func(r *analysis.LaunchRow) int64 { return r.Queue.Count })
	addLaunchTimes(b, launchTime{name: "queue"}, func(r *analysis.LaunchRow) *analysis.Distribution { return &r.Queue })
	addSiteColumns(b, siteColumns{trace: p.Trace, sites: p.EventSites, hasKernels: true}, func(r *analysis.LaunchRow) analysis.SiteID { return r.Site })
	return b.Table()
}

// A launchTime is one of the times of a launch, and which of its figures people see.
type launchTime struct {
	name                 string
	showsMean, showsRest bool
}

// addLaunchTimes adds the mean of a time, and the rest of its figures.
func addLaunchTimes(b *table.Builder[*analysis.LaunchRow], time launchTime, of func(*analysis.LaunchRow) *analysis.Distribution) {
	b.AddFloat(table.Column{Key: time.name + "_mean_ns", Title: "Mean " + time.name, Unit: table.MeanTime, DataOnly: !time.showsMean},
		func(r *analysis.LaunchRow) float64 { return of(r).Mean() })
	column := func(title string, unit table.Unit) table.Column {
		key := time.name + "_" + strings.ToLower(title) + "_ns"
		return table.Column{Key: key, Title: title, Unit: unit, Optional: true, DataOnly: !time.showsRest}
	}
	b.AddFloat(column("Median", table.MeanTime), func(r *analysis.LaunchRow) float64 { return of(r).Median() })
	b.Add(column("Min", table.Time), func(r *analysis.LaunchRow) table.Value { return minCell(of(r)) })
	b.Add(column("Max", table.Time), func(r *analysis.LaunchRow) table.Value { return maxCell(of(r)) })
	b.Add(column("P95", table.Time), func(r *analysis.LaunchRow) table.Value { return p95Cell(of(r)) })
}
