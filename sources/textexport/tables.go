package textexport

import (
	"maps"
	"slices"
	"strings"

	"github.com/traceconvert/trace-convert/sources/internal/csvscan"
)

// A tableKind says which tool printed a table, and what its rows are.
type tableKind uint8

const (
	otherTable tableKind = iota // one that a banner announces, and that we do not read
	nvprofTrace
	nvprofMetrics // a row for each launch, with no times
	nvprofSummary
	nsysGPUTrace
	nsysAPITrace
	nsysLaunchTrace // cuda_kern_exec_trace
	nsysRangeTrace
	nsysEditedTrace // one of those four, but for one column
	nsysSummary     // of kernels, calls, copies or ranges
)

func (k tableKind) isOfNvprof() bool { return k >= nvprofTrace && k <= nvprofSummary }

// tableKinds has the columns that tell each kind, without their units. The first match counts.
var tableKinds = []struct {
	kind    tableKind
	columns []string
}{
	{kind: nsysGPUTrace, columns: []string{"start", "duration", "corrid", "grdx", "device", "strm", "name"}},
	{kind: nsysAPITrace, columns: []string{"start", "duration", "name", "corrid", "pid", "tid"}},
	{kind: nsysLaunchTrace, columns: []string{"api_start", "api_dur", "kernel_start", "kernel_dur", "pid", "tid", "devid", "kernel_name"}},
	{kind: nsysRangeTrace, columns: []string{"start", "end", "duration", "name", "pid", "tid", "rangeid"}},
	{kind: nvprofTrace, columns: []string{"start", "duration", "name", "correlation_id"}},
	{kind: nvprofTrace, columns: []string{"start", "duration", "device", "context", "stream", "name"}},
	{kind: nvprofMetrics, columns: []string{"device", "context", "stream", "kernel"}},
	{kind: nvprofSummary, columns: []string{"time(%)", "time", "calls", "avg", "min", "max", "name"}},
	{kind: nsysSummary, columns: []string{"total_time", "instances"}},
	{kind: nsysSummary, columns: []string{"total_time", "num_calls"}},
	{kind: nsysSummary, columns: []string{"total_time", "count", "operation"}},
	{kind: nsysSummary, columns: []string{"total_time", "operations", "operation"}},
}

// A table is one table of a file, at its first row of data.
type table struct {
	*csvscan.Table
	banner
	kind tableKind
	// lackedColumn is the one that an nsysEditedTrace lacks.
	lackedColumn string
	// columns are by name, in lower case, with underscores for spaces and without a unit.
	columns map[string]column
}

// A column is a place in a row, and the unit of its numbers as the file spells it, in lower case.
type column struct {
	index int
	unit  string
}

// A banner is what the lines before a table say of it. Each field is zero if they do not.
type banner struct {
	pid     int64
	command string
	// title is nvprof's "Profiling result" or "NVTX result", or the name of nsys's report.
	title string
	// database is the file that nsys stats read.
	database string
}

func (k tableKind) isTrace() bool {
	return k == nvprofTrace || k >= nsysGPUTrace && k <= nsysEditedTrace
}

func (t *table) has(names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return t.index(name) == csvscan.Absent })
}

// index returns the place of the first of these columns that exists, or csvscan.Absent.
func (t *table) index(names ...string) int {
	for _, name := range names {
		if c, ok := t.columns[name]; ok {
			return c.index
		}
	}
	return csvscan.Absent
}

// readUnitRow takes the units from the row that nvprof prints under a header.
func (t *table) readUnitRow() {
	if !t.Next() {
		return
	}
	for name, c := range t.columns {
		c.unit = strings.ToLower(string(t.Word(c.index)))
		t.columns[name] = c
	}
}

func (k tableKind) isNsysTrace() bool { return k.isTrace() && !k.isOfNvprof() }

// findLackedColumn returns the column without which a table is none of nsys's traces, if there
// is just one. The table must state a unit of time as nsys does, and not be announced as another report.
func (t *table) findLackedColumn() string {
	isTime := func(c column) bool { return nanosecondsIn[c.unit] > 0 }
	if t.title != "" && !reportFile().MatchString(t.title) || !slices.ContainsFunc(slices.Collect(maps.Values(t.columns)), isTime) {
		return ""
	}
	for _, known := range tableKinds {
		lacked := slices.DeleteFunc(slices.Clone(known.columns), func(name string) bool { return t.has(name) })
		if known.kind.isNsysTrace() && len(lacked) == 1 {
			return lacked[0]
		}
	}
	return ""
}
