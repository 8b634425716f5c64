package stats

import (
	"cmp"
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sinks/internal/table"
	"github.com/traceconvert/trace-convert/sinks/stats/internal/analysis"
)

// gpusReport says how busy each GPU was, and how much of its copying and
// communication was hidden behind computing.
var gpusReport = &report{
	name:         "gpus",
	title:        "GPUs",
	overviewRows: 16,
	comparison:   &comparison{rowFormat: gpuRows},
	prepare: func(p *analysis.Pass) tableMaker {
		gpus := analysis.Use(p, analysis.NewGPUs)
		return func(ranked bool) *table.Table { return gpusTable(p.Trace, gpus, ranked) }
	},
}

var (
	deviceNameColumn = table.Column{Key: "name", Title: "Device", Unit: table.Name}
	idleColumn       = table.Column{Key: "idle_ns", Title: "Idle", Unit: table.Time}
)

// The columns that diff reads.
var (
	busyColumn         = table.Column{Key: "busy_ns", Title: "Busy", Unit: table.Time}
	computeTimeColumn  = table.Column{Key: "compute_ns", Title: "Compute", Unit: table.Time, Optional: true}
	copyTimeColumn     = table.Column{Key: "copy_ns", Unit: table.Time}
	deviceNumberColumn = table.Column{Key: "device", Unit: table.Number}
)

func deviceName(t *event.Trace, site analysis.Site) string {
	if site.Group == 0 {
		return "all GPUs"
	}
	return t.GroupName(site.Group)
}

func gpusTable(t *event.Trace, gpus *analysis.GPUs, ranked bool) *table.Table {
	busy := func(u *analysis.Usage) int64 { return u.Busy[analysis.AnyActivity] }
	rows := slices.Clone(gpus.Usages())
	// Devices are few, and stay in the order of their numbers.
	if ranked && gpus.Sites.Split.Stream {
		slices.SortStableFunc(rows, func(a, b *analysis.Usage) int { return cmp.Compare(busy(b), busy(a)) })
	}
	b := table.NewBuilder(rows)
	b.AddString(deviceNameColumn, func(u *analysis.Usage) string { return deviceName(t, gpus.Sites.Get(u.Site)) })
	b.AddInt(table.Column{Key: "count", Title: "Ops", Unit: table.Count, Optional: true},
		func(u *analysis.Usage) int64 { return u.Operations })
	b.AddInt(table.Column{Key: "span_ns", Title: "Span", Unit: table.Time, DataOnly: true}, (*analysis.Usage).Span)
	b.AddInt(busyColumn, busy)
	b.Add(table.Column{Key: "busy_percent", Title: "Share", Unit: table.Share},
		func(u *analysis.Usage) table.Value { return table.Ratio(busy(u), u.Span()) })
	b.AddInt(idleColumn, func(u *analysis.Usage) int64 { return u.Span() - busy(u) })
	b.AddInt(computeTimeColumn, func(u *analysis.Usage) int64 { return u.Busy[analysis.Computing] })
	for _, columns := range hiddenActivities {
		columns.addTo(b, rows)
	}
	for _, c := range gapColumns(t) {
		b.Add(table.Column{Key: c.keyOfLongest, Title: c.Title, Unit: c.Unit, DataOnly: true}, func(u *analysis.Usage) table.Value {
			if len(u.Gaps) == 0 {
				return table.Value{}
			}
			return c.cell(u.Gaps[0])
		})
	}
	addSiteColumns(b, siteColumns{trace: t, sites: gpus.Sites, namesDevice: true}, func(u *analysis.Usage) analysis.SiteID { return u.Site })
	return b.Table()
}

// activityColumns are the columns of an activity that computing can hide.
type activityColumns struct {
	activity                             analysis.Activity
	title                                string
	busyKey, hiddenKey, hiddenPercentKey string
}

var hiddenActivities = []activityColumns{
	{
		activity: analysis.Copying, title: "Copies",
		busyKey: copyTimeColumn.Key, hiddenKey: "copy_hidden_ns", hiddenPercentKey: "copy_hidden_percent",
	},
	{
		activity: analysis.Communicating, title: "Collectives",
		busyKey: "communication_ns", hiddenKey: "communication_hidden_ns", hiddenPercentKey: "communication_hidden_percent",
	},
}

// addTo adds the columns. People get them only if some row has the activity.
func (c activityColumns) addTo(b *table.Builder[*analysis.Usage], rows []*analysis.Usage) {
	isAbsent := !slices.ContainsFunc(rows, func(u *analysis.Usage) bool { return u.Busy[c.activity] > 0 })
	b.AddInt(table.Column{Key: c.busyKey, Title: c.title, Unit: table.Time, DataOnly: isAbsent},
		func(u *analysis.Usage) int64 { return u.Busy[c.activity] })
	b.AddInt(table.Column{Key: c.hiddenKey, Title: "Hidden time", Unit: table.Time, DataOnly: true},
		func(u *analysis.Usage) int64 { return u.Hidden[c.activity] })
	b.Add(table.Column{Key: c.hiddenPercentKey, Title: "Hidden", Unit: table.Percent, DataOnly: isAbsent},
		func(u *analysis.Usage) table.Value { return table.Ratio(u.Hidden[c.activity], u.Busy[c.activity]) })
}
