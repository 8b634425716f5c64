package stats

import (
	"fmt"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sinks/internal/table"
	"github.com/traceconvert/trace-convert/sinks/stats/internal/analysis"
)

// gapsReport has each GPU's longest idle times, and what the thread that ended them did meanwhile.
var gapsReport = &report{
	name:         "gaps",
	title:        "Longest gaps",
	overviewRows: 3,
	shownWith:    gpusReport,
	prepare: func(p *analysis.Pass) tableMaker {
		gpus := analysis.Use(p, analysis.NewGPUs)
		return func(bool) *table.Table { return gapsTable(p.Trace, gpus) }
	},
	footnote: func(_ *analysis.Pass, t *table.Table) string {
		if t.Shown < analysis.KeptGaps {
			return ""
		}
		return fmt.Sprintf("Longest gaps: only the %d longest of each GPU are kept.", analysis.KeptGaps)
	},
}

func gapsTable(t *event.Trace, gpus *analysis.GPUs) *table.Table {
	b := table.NewBuilder(gpus.Gaps())
	b.AddString(deviceNameColumn, func(g analysis.Gap) string { return deviceName(t, gpus.Sites.Get(g.Site)) })
	for _, c := range gapColumns(t) {
		b.Add(c.Column, c.cell)
	}
	addSiteColumns(b, siteColumns{trace: t, sites: gpus.Sites, namesDevice: true}, func(g analysis.Gap) analysis.SiteID { return g.Site })
	b.Add(table.Column{Key: "thread", Title: "Thread", Unit: table.Number, DataOnly: true},
		func(g analysis.Gap) table.Value { return intIf(g.HasThread, t.Tracks[g.Thread].ID) })
	return b.Table()
}

// A gapColumn is a column that describes a gap.
type gapColumn struct {
	table.Column
	// keyOfLongest is its key in the report gpus, which has each device's longest gap.
	keyOfLongest string
	cell         func(analysis.Gap) table.Value
}

func gapColumns(t *event.Trace) []gapColumn {
	return []gapColumn{
		{
			Column:       table.Column{Key: "duration_ns", Title: "Gap", Unit: table.Time},
			keyOfLongest: "longest_gap_ns",
			cell:         func(g analysis.Gap) table.Value { return table.Int(g.Length) },
		},
		{
			Column:       table.Column{Key: "start_ns", Title: "From", Unit: table.Time},
			keyOfLongest: "longest_gap_start_ns",
			cell:         func(g analysis.Gap) table.Value { return table.Int(g.Start) },
		},
		{
			Column:       table.Column{Key: "host_call_ns", Title: "In call", Unit: table.Time},
			keyOfLongest: "longest_gap_host_call_ns",
			cell:         func(g analysis.Gap) table.Value { return table.Int(g.Call.Covered) },
		},
		{
			Column:       table.Column{Key: "host_call", Title: "Host call", Unit: table.Name},
			keyOfLongest: "longest_gap_host_call",
			cell:         func(g analysis.Gap) table.Value { return table.String(t.Strings[g.Call.Name]) },
		},
		{
			Column:       table.Column{Key: "host_range", Title: "Host range", Unit: table.Name, KeepsNumbers: true},
			keyOfLongest: "longest_gap_host_range",
			cell:         func(g analysis.Gap) table.Value { return table.String(t.Strings[g.Range.Name]) },
		},
	}
}
