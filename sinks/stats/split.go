package stats

import (
	"slices"
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sinks/internal/table"
	"github.com/traceconvert/trace-convert/sinks/stats/internal/analysis"
)

// splitNames returns the parts that Options.By may list. Each is also the key of its column.
func splitNames() []string {
	return []string{"process", "device", "stream", "rank", "range", "step", "grid", "shape", "loop", "source"}
}

// parts returns the parts that By lists, of those that split the rows of one run.
func (o *Options) parts() []string {
	if o.By == "" {
		return nil
	}
	return slices.DeleteFunc(strings.Split(o.By, ","), func(part string) bool { return part == fileColumn.Key })
}

// isByFile reports whether By asks for the rows of each run.
func (o *Options) isByFile() bool { return slices.Contains(strings.Split(o.By, ","), fileColumn.Key) }

func (o *Options) split() analysis.Split {
	has := func(part string) bool { return slices.Contains(o.parts(), part) }
	// A stream's number means nothing without its device, nor a device's without its process.
	return analysis.Split{
		Process: has("process") || has("device") || has("stream"),
		Device:  has("device") || has("stream"),
		Stream:  has("stream"),
		Rank:    has("rank"),
		Range:   has("range"),
		Step:    has("step"),
		Grid:    has("grid"),
		Shape:   has("shape"),
		Loop:    has("loop"),
		Source:  has("source"),
	}
}

var (
	pidColumn    = table.Column{Key: "pid", Title: "PID", Unit: table.Number, DataOnly: true}
	rankColumn   = table.Column{Key: "rank", Title: "Rank", Unit: table.Number}
	deviceColumn = table.Column{Key: "device", Title: "GPU", Unit: table.Number}
)

// rankCell returns the cell of a rank, which is empty if that is not known.
func rankCell(rank int) table.Value { return intIf(rank != event.NoRank, int64(rank)) }

// deviceCell returns the cell of a group's device number, which is empty if it has none.
func deviceCell(t *event.Trace, group event.GroupID) table.Value {
	device := t.Groups[group].Device
	return intIf(device != event.NoDevice, int64(device))
}

// siteColumns describes the columns that say where a row is from.
type siteColumns struct {
	trace *event.Trace
	sites *analysis.Sites
	// namesDevice says that the table has the device's name, so people need no number.
	namesDevice bool
	// hasKernels says that the rows are of kernels, which alone have a grid.
	hasKernels bool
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
		b.AddInt(pidColumn, func(r Row) int64 { return t.Processes[siteOf(r).Process].PID })
	}
	if split.Device {
		b.Add(table.Column{Key: "device", Title: "GPU", Unit: table.Number, DataOnly: c.namesDevice},
			func(r Row) table.Value { return deviceCell(t, siteOf(r).Group) })
	}
	if split.Stream {
		b.Add(table.Column{Key: "stream", Title: "Stream", Unit: table.Number}, func(r Row) table.Value {
			site := siteOf(r)
			return intIf(site.HasStream, t.Tracks[site.Stream].ID)
		})
	}
	if split.Rank {
		b.Add(rankColumn, func(r Row) table.Value { return rankCell(siteOf(r).Rank) })
	}
	if split.Range {
		b.AddString(table.Column{Key: "range", Title: "Range", Unit: table.Name, KeepsNumbers: true},
			func(r Row) string { return t.Strings[siteOf(r).Range] })
	}
	if split.Step {
		b.AddString(table.Column{Key: "step", Title: "Step", Unit: table.Name, KeepsNumbers: true},
			func(r Row) string { return t.Strings[siteOf(r).Step.Name] })
		b.Add(table.Column{Key: "step_nth", Title: "Nth", Unit: table.Number, DataOnly: !c.sites.RepeatsStepNames()}, func(r Row) table.Value {
			nth := siteOf(r).Step.Nth
			return intIf(nth > 0, int64(nth))
		})
	}
	if split.Grid && c.hasKernels {
		b.AddString(table.Column{Key: "grid", Title: "Grid", Unit: table.Text},
			func(r Row) string { return siteOf(r).Grid.String() })
	}
}
