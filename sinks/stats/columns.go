package stats

import (
	"path/filepath"
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sinks/internal/table"
	"github.com/traceconvert/trace-convert/sinks/stats/internal/analysis"
)

// The columns that the reports of durations begin with. Scripts depend on their keys.
var (
	nameColumn      = table.Column{Key: "name", Title: "Name", Unit: table.Name}
	countColumn     = table.Column{Key: "count", Title: "Count", Unit: table.Count}
	totalColumn     = table.Column{Key: "total_ns", Title: "Total", Unit: table.Time}
	shareColumn     = table.Column{Key: "percent", Title: "Share", Unit: table.Share}
	meanColumn      = table.Column{Key: "mean_ns", Title: "Mean", Unit: table.MeanTime}
	medianColumn    = table.Column{Key: "median_ns", Title: "Median", Unit: table.MeanTime, Optional: true}
	minColumn       = table.Column{Key: "min_ns", Title: "Min", Unit: table.Time, Optional: true}
	maxColumn       = table.Column{Key: "max_ns", Title: "Max", Unit: table.Time, Optional: true}
	deviationColumn = table.Column{Key: "stddev_ns", Title: "Deviation", Unit: table.MeanTime, DataOnly: true}
	p95Column       = table.Column{Key: "p95_ns", Title: "P95", Unit: table.Time, Optional: true}
)

// durationTable returns a table of durations: the columns that all such reports begin
// with, those that addOwnColumns adds, and those that all end with.
func durationTable[Row any](p *analysis.Pass, rows []Row, of func(Row) *analysis.DurationRow, addOwnColumns func(*table.Builder[Row])) *table.Table {
	return durationTableAt(siteColumns{trace: p.Trace, sites: p.Sites}, rows, of, addOwnColumns)
}

// durationTableAt is durationTable for rows whose sites are not those of Pass.Sites.
func durationTableAt[Row any](sites siteColumns, rows []Row, of func(Row) *analysis.DurationRow, addOwnColumns func(*table.Builder[Row])) *table.Table {
	total := max(analysis.TotalTime(rows, of), 1)
	b := table.NewBuilder(rows)
	b.AddString(nameColumn, func(r Row) string { return sites.trace.Strings[of(r).Name] })
	b.AddInt(countColumn, func(r Row) int64 { return of(r).Count })
	b.AddInt(totalColumn, func(r Row) int64 { return of(r).Total })
	b.Add(shareColumn, func(r Row) table.Value { return table.Ratio(of(r).Total, total) })
	b.AddFloat(meanColumn, func(r Row) float64 { return of(r).Mean() })
	b.AddFloat(medianColumn, func(r Row) float64 { return of(r).Median() })
	b.Add(minColumn, func(r Row) table.Value { return minCell(&of(r).Distribution) })
	b.Add(maxColumn, func(r Row) table.Value { return maxCell(&of(r).Distribution) })
	b.AddFloat(deviationColumn, func(r Row) float64 { return of(r).Deviation() })
	b.Add(p95Column, func(r Row) table.Value { return p95Cell(&of(r).Distribution) })
	b.SetSpread(func(r Row) table.Spread { return spreadOf(&of(r).Distribution) })

	addOwnColumns(b)

	anyUnclosed := slices.ContainsFunc(rows, func(r Row) bool { return of(r).Unclosed > 0 })
	b.AddInt(table.Column{Key: "unclosed", Title: "Unclosed", Unit: table.Count, DataOnly: !anyUnclosed},
		func(r Row) int64 { return of(r).Unclosed })
	addSiteColumns(b, sites, func(r Row) analysis.SiteID { return of(r).Site })
	return b.Table()
}

func minCell(d *analysis.Distribution) table.Value { return intIf(d.HasExtremes(), d.Min) }
func maxCell(d *analysis.Distribution) table.Value { return intIf(d.HasExtremes(), d.Max) }
func p95Cell(d *analysis.Distribution) table.Value { return intIf(d.HasValues(), d.P95()) }

// intIf returns the cell of an integer if it applies, and otherwise an empty one.
func intIf(applies bool, n int64) table.Value {
	if !applies {
		return table.Value{}
	}
	return table.Int(n)
}

// dataOnly returns a column that people do not get.
func dataOnly(c table.Column) table.Column {
	c.DataOnly = true
	return c
}

// shownIf returns a column that people get only if it tells them something.
func shownIf(isOfUse bool, c table.Column) table.Column {
	c.DataOnly = !isOfUse
	return c
}

var dispatchColumn = table.Column{Key: "dispatch", Title: "Dispatch", Unit: table.Name}

// addDispatchColumn names a row's process, which for a thread trace is one dispatch.
func addDispatchColumn[Row any](b *table.Builder[Row], t *event.Trace, of func(Row) event.ProcessID) {
	b.AddString(shownIf(len(t.Processes) > 1, dispatchColumn), func(r Row) string { return filepath.Base(t.Processes[of(r)].Input.Path) })
}

// optional returns a column that a narrow screen goes without.
func optional(c table.Column) table.Column {
	c.Optional = true
	return c
}
