package stats

import (
	"cmp"
	"maps"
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
	// otherInputs counts the files of a trace besides the one that names it, such as further ranks.
	otherInputs int
	// warnings are those of reading the trace. Saved statistics have none.
	warnings []string
	// tables has the columns that diff reads, and those of the parts in by.
	tables map[*report]*table.Table
	// gpus has each GPU that did any work. hasGPUTimes is false for saved statistics that do not say.
	gpus        []gpuTime
	hasGPUTimes bool
	// summary is nil for a trace of events.
	summary *summaryScope
	// inCycles says that the times count cycles, as those of a thread trace do unless its clock is known.
	inCycles  bool
	selection selection
	// by lists the parts that the rows are split by, as in [Options.By].
	by string
	// processes lists those of the rows, by pid, if the rows are split by process.
	processes []runProcess
}

// origin returns the file that the run was read from.
func (r *run) origin() string { return cmp.Or(r.savedIn, r.name) }

// mayBeSeveralFiles reports whether the run may be a merge. Saved statistics do not say.
func (r *run) mayBeSeveralFiles() bool { return r.otherInputs > 0 || r.savedIn != "" }

var processPartColumn = table.Column{Key: "process", Unit: table.Name}

// partColumns are the columns that say where a split row is from, each with the word that
// goes before its value.
var partColumns = []struct {
	table.Column
	word string
}{
	{Column: processPartColumn, word: "process"},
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
	if r.isSplitBy(processPartColumn.Key) {
		columns = append(columns, pidColumn)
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
		case part.Key == processPartColumn.Key:
			parts = append(parts, r.processLabel(processOf(t, row)))
		case part.Unit == table.Number:
			parts = append(parts, part.word+" "+strconv.FormatInt(cell.Int(), 10))
		case cell.Text() != "":
			parts = append(parts, part.word+" "+cell.Text())
		}
	}
	return strings.Join(slices.Compact(parts), ", ")
}

// A runProcess is a process as the rows of one run name it.
type runProcess struct {
	pid  int64
	name string
}

func processOf(t *table.Table, row int) runProcess {
	return runProcess{pid: t.Get(row, pidColumn).Int(), name: t.Get(row, processPartColumn).Text()}
}

func compareProcesses(a, b runProcess) int {
	return cmp.Or(cmp.Compare(a.pid, b.pid), cmp.Compare(a.name, b.name))
}

// processLabel names a process by its rank, or else by its place in the order of pids. The pid
// itself, which may also be part of its name, changes from run to run.
func (r *run) processLabel(p runProcess) string {
	if rest, hasRank := strings.CutPrefix(p.name, "Rank "); hasRank {
		rank, _, _ := strings.Cut(rest, ":")
		return "rank " + rank
	}
	place, _ := slices.BinarySearchFunc(r.processes, p, compareProcesses)
	return "process " + strconv.Itoa(place+1)
}

// listProcesses fills r.processes, once the run has its tables.
func (r *run) listProcesses() {
	if !r.isSplitBy(processPartColumn.Key) {
		return
	}
	seen := map[runProcess]bool{}
	for _, t := range r.tables {
		for row := range t.Rows {
			if p := processOf(t, row); p.name != "" {
				seen[p] = true
			}
		}
	}
	r.processes = slices.SortedFunc(maps.Keys(seen), compareProcesses)
}
