package stats

import (
	"path/filepath"
	"slices"

	"github.com/traceconvert/trace-convert/internal/human"
	"github.com/traceconvert/trace-convert/sinks/internal/table"
	"github.com/traceconvert/trace-convert/sinks/stats/internal/verdict"
)

// reportsByDispatch are the reports whose rows are each of one dispatch.
var reportsByDispatch = []*report{loopsReport, stallsReport, summaryReport, instructionsReport, linesReport}

// backKernel fits a report's table to the answer above it. Of several dispatches it keeps the one
// that the answer is about, unless other runs share the table. It empties a table that would say nothing.
func (e *encoder) backKernel(r *report, t *table.Table, k *verdict.Kernel) {
	if slices.Contains(reportsByDispatch, r) && !e.isOneOfRuns && e.isOneOfSeveral(k.Dispatch) {
		keepDispatch(r, t, k.Dispatch)
		t.Limit(e.options.topOf(r))
	}
	isOnlyNoSource := r == linesReport && hasNoSourceLines(t)
	repeatsAnswer := r == summaryReport && k.Cycles > 0 && !hasUtilizations(t)
	if isOnlyNoSource || repeatsAnswer {
		t.Rows, t.Shown = 0, 0
	}
}

// hasUtilizations reports whether a summary has rows from counters, which alone have a peak.
func hasUtilizations(summary *table.Table) bool {
	for row := range summary.Rows {
		if !summary.Get(row, table.Column{Key: "peak_percent"}).IsEmpty() {
			return true
		}
	}
	return false
}

// isOneOfSeveral reports whether the trace has several processes, of which this name picks one.
func (e *encoder) isOneOfSeveral(dispatch string) bool {
	processes := e.pass.Trace.Processes
	named := 0
	for i := range processes {
		if filepath.Base(processes[i].Input.Path) == dispatch {
			named++
		}
	}
	return named == 1 && len(processes) > 1
}

func keepDispatch(r *report, t *table.Table, dispatch string) {
	t.KeepRows(dispatchColumn, dispatch)
	t.Title += " of " + human.Printable(dispatch)
	for i := range t.Columns {
		switch c := &t.Columns[i]; {
		case c.Key == dispatchColumn.Key:
			c.DataOnly = true
		case c.Key == shareColumn.Key && (r == instructionsReport || r == linesReport):
			c.Title = "Of all" // these two reports take shares of all dispatches together
		}
	}
}
