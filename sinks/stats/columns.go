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
	total := max(analysis.TotalTime(rows, of), 1)
	b := table.NewBuilder(rows)
	b.AddString(nameColumn, func(r Row) string { return p.Trace.Strings[of(r).Name] })
	b.AddInt(countColumn, func(r Row) int64 { return of(r).Count })
	b.AddInt(totalColumn, func(r Row) int64 { return of(r).Total })
	b.Add(shareColumn, func(r Row) table.Value { return table.Ratio(of(r).Total, total) })
	b.AddFloat(meanColumn, func(r Row) float64 { return of(r).Mean() })
	b.AddFloat(medianColumn, func(r Row) float64 { return of(r).Median() })
	b.Add(minColumn, func(r Row) table.Value { return minCell(&of(r).Distribution) })
	b.Add(maxColumn, func(r Row) table.Value { return maxCell(&of(r).Distribution) })
	b.AddFloat(deviationColumn, func(r Row) float64 { return of(r).Deviation() })
	b.Add(p95Column, func(r Row) table.Value { return p95Cell(&of(r).Distribution) })

	addOwnColumns(b)

	anyUnclosed := slices.ContainsFunc(rows, func(r Row) bool { return of(r).Unclosed > 0 })
	b.AddInt(table.Column{Key: "unclosed", Title: "Unclosed", Unit: table.Count, DataOnly: !anyUnclosed},
		func(r Row) int64 { return of(r).Unclosed })
	addSiteColumns(b, siteColumns{trace: p.Trace, sites: p.Sites}, func(r Row) analysis.SiteID { return of(r).Site })
	return b.Table()
}

func minCell(d *analysis.Distribution) table.Value { return intIf(d.Count > 0, d.Min) }
func maxCell(d *analysis.Distribution) table.Value { return intIf(d.Count > 0, d.Max) }
func p95Cell(d *analysis.Distribution) table.Value { return intIf(d.Count > 0, d.P95()) }

// intIf returns the cell of an integer if it applies, and otherwise an empty one.
func intIf(applies bool, n int64) table.Value {
	if !applies {
		return table.Value{}
	}
	return table.Int(n)
}

// siteColumns describes the columns that say where a row is from.
type siteColumns struct {
	trace *event.Trace
	sites *analysis.Sites
	// namesDevice says that the table has the device's name, so people need no number.
	namesDevice bool
}

// addSiteColumns adds a column for each part that the rows are split by.
func addSiteColumns[Row any](b *table.Builder[Row], c siteColumns, of func(Row) analysis.SiteID) {
	t := c.trace
	split := c.sites.Split
	siteOf := func(r Row) analysis.Site { return c.sites.Get(of(r)) }
	if split.Process {
		// The only process goes without saying, unless it is all that was asked for.
		isObvious := len(t.Processes) <= 1 && split.Device
		b.AddString(table.Column{Key: "process", Title: "Process", Unit: table.Name, DataOnly: isObvious},
			func(r Row) string { return t.ProcessName(siteOf(r).Process) })
		b.AddInt(table.Column{Key: "pid", Title: "PID", Unit: table.Number, DataOnly: true},
			func(r Row) int64 { return t.Processes[siteOf(r).Process].PID })
	}
	if split.Device {
		b.Add(table.Column{Key: "device", Title: "GPU", Unit: table.Number, DataOnly: c.namesDevice}, func(r Row) table.Value {
			device := t.Groups[siteOf(r).Group].Device
			return intIf(device != event.NoDevice, int64(device))
		})
	}
	if split.Stream {
		b.Add(table.Column{Key: "stream", Title: "Stream", Unit: table.Number}, func(r Row) table.Value {
			site := siteOf(r)
			return intIf(site.HasStream, t.Tracks[site.Stream].ID)
		})
	}
}

// addDispatchColumn names a row's process, which for a thread trace is one dispatch.
func addDispatchColumn[Row any](b *table.Builder[Row], t *event.Trace, of func(Row) event.ProcessID) {
	b.AddString(table.Column{Key: "dispatch", Title: "Dispatch", Unit: table.Name, DataOnly: len(t.Processes) <= 1},
		func(r Row) string { return filepath.Base(t.Processes[of(r)].Input.Path) })
}
