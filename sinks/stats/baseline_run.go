package stats

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/traceconvert/trace-convert/sinks/internal/table"
)

// A run is what diff knows of one execution of a program. It is the same, to the last
// digit, for a trace and for its saved statistics.
type run struct {
	// name is the path of the trace or, if saved statistics do not tell that, their own.
	name string
	// savedIn is the path of the saved statistics. It is "" for a trace.
	savedIn string
	// tables has the columns that diff reads, and those of the parts in by.
	tables map[*report]*table.Table
	// gpus has each GPU that did any work. hasGPUTimes is false for saved statistics that do not say.
	gpus        []gpuTime
	hasGPUTimes bool
	selection   selection
	// by lists the parts that the rows are split by, as in [Options.By].
	by string
}

// origin returns the file that the run was read from.
func (r *run) origin() string { return cmp.Or(r.savedIn, r.name) }

// partColumns are the columns that say where a split row is from, each with the word that
// goes before its value. The pid is not one of them, since it changes from run to run.
var partColumns = []struct {
	table.Column
	word string
}{
	{Column: table.Column{Key: "process", Unit: table.Name}, word: "process"},
	{Column: rankColumn, word: "rank"},
	{Column: table.Column{Key: "device", Unit: table.Number}, word: "GPU"},
	{Column: table.Column{Key: "stream", Unit: table.Number}, word: "stream"},
	{Column: table.Column{Key: "range", Unit: table.Name}, word: "range"},
	{Column: table.Column{Key: "step", Unit: table.Name}, word: "step"},
	{Column: table.Column{Key: "grid", Unit: table.Text}, word: "grid"},
	{Column: table.Column{Key: "shape", Unit: table.Text}, word: "shape"},
}

// isSplitBy reports whether a column of partColumns tells the run's rows apart.
func (r *run) isSplitBy(key string) bool {
	parts := strings.Split(r.by, ",")
	// A stream's number means nothing without its device.
	return slices.Contains(parts, key) || key == "device" && slices.Contains(parts, "stream")
}

// columnsOf returns the columns that the run keeps of a report.
func (r *run) columnsOf(report *report) []table.Column {
	columns := report.comparison.columns()
	for _, part := range partColumns {
		if r.isSplitBy(part.Key) {
			columns = append(columns, part.Column)
		}
	}
	return columns
}

// partOf says where a row of one of the run's tables is from, such as "rank 1, GPU 0".
// It is "" if the rows are not split.
func (r *run) partOf(t *table.Table, row int) string {
	if r.by == "" {
		return ""
	}
	var parts []string
	for _, part := range partColumns {
		cell := t.Get(row, part.Column)
		switch {
		case !r.isSplitBy(part.Key) || cell.IsEmpty():
		case part.Unit == table.Number:
			parts = append(parts, part.word+" "+strconv.FormatInt(cell.Int(), 10))
		case cell.Text() != "":
			parts = append(parts, part.word+" "+cell.Text())
		}
	}
	return strings.Join(parts, ", ")
}
