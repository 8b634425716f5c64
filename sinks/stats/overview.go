package stats

import (
	"slices"
	"strings"

	"github.com/traceconvert/trace-convert/sinks/internal/table"
	"github.com/traceconvert/trace-convert/sinks/stats/internal/analysis"
	"github.com/traceconvert/trace-convert/sinks/stats/internal/verdict"
)

// overviewPriority lists the reports that the default screen keeps the longest, the most needed
// first. Those that back the verdict come before them, and all others after.
var overviewPriority = []*report{
	dispatchesReport, stallsReport, instructionsReport, loopsReport, linesReport, summaryReport,
	kernelsReport, graphsReport, gapsReport, gpusReport, rangesReport, operatorsReport, mpiReport, apiReport, memoryReport, collectivesReport,
}

// addOverview adds the tables of the default screen to a document that has its summary.
func (e *encoder) addOverview(doc *table.Document, a answer) {
	tables := e.overviewTables(a)
	lines := overviewLines - len(slices.Collect(strings.Lines(doc.Summary)))
	var footer []string
	if len(tables) > 0 && analysis.HasCounters(e.pass.Trace) {
		footer = append(footer, countersHint)
		lines -= footerLines
	}
	if e.options.Top == 0 {
		fitOverview(tables, lines)
	}
	var leftOut []string
	for _, t := range tables {
		if t.Shown == 0 {
			leftOut = append(leftOut, t.Key)
			continue
		}
		if t.Key == gpusReport.name && t.Shown < t.Rows && !e.split.Stream {
			t.SortBy(idleColumn)
			t.Title += ", most idle first"
		}
		doc.Tables = append(doc.Tables, t.Table)
	}
	if len(leftOut) > 0 {
		footer = append(footer, "Left out for room: --report "+strings.Join(leftOut, ","))
	}
	doc.Footer = strings.Join(footer, "\n")
}

// overviewTables returns the tables that have something to say on the default screen.
func (e *encoder) overviewTables(a answer) []overviewTable {
	v, k := a.steps, a.kernel
	var backing []string
	if v != nil {
		backing = backingReports(v)
	}
	if a.summary != nil && a.summary.Work.Grouping == verdict.ByClass {
		backing = []string{classesReport.name}
	}
	var tables, hostTables []overviewTable
	for _, r := range e.reports {
		if r.overviewRole == backsVerdict && !slices.Contains(backing, r.name) {
			continue
		}
		t := e.overviewTable(r, v)
		if k != nil {
			e.backKernel(r, t, k)
		}
		if t.Rows == 0 {
			continue
		}
		wanted := overviewTable{Table: t, priority: priorityOf(r, backing), wantedRows: t.Shown}
		if r.overviewRole == withoutGPUWork {
			hostTables = append(hostTables, wanted)
		} else {
			tables = append(tables, wanted)
		}
	}
	if len(tables) == 0 || v != nil && v.Capture.Operations == 0 {
		return append(tables, hostTables...)
	}
	return tables
}

// overviewTable returns a report's table for the default screen, with as many rows as it wants.
func (e *encoder) overviewTable(r *report, v *verdict.Verdict) *table.Table {
	if r != stepsReport {
		return e.table(r, e.options.topOf(r))
	}
	t := sampleStepsTable(v)
	t.Limit(e.options.topOf(r))
	return t
}

// priorityOf returns the priority of a report's table, given the reports that back the verdict.
func priorityOf(r *report, backing []string) int {
	if slices.Contains(backing, r.name) {
		return -1
	}
	if place := slices.Index(overviewPriority, r); place >= 0 {
		return place
	}
	return len(overviewPriority)
}
