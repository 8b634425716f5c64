package stats

import (
	"github.com/traceconvert/trace-convert/internal/cycles"
	"github.com/traceconvert/trace-convert/sinks/internal/table"
	"github.com/traceconvert/trace-convert/sinks/stats/internal/analysis"
)

// addCostColumns adds the columns of a cost. People get the cycles or the samples,
// whichever the trace has.
func addCostColumns[Row any](b *table.Builder[Row], total analysis.Cost, of func(Row) *analysis.Cost) {
	addIf := func(traceHasIt bool, c table.Column, cell func(Row) int64) {
		c.DataOnly = !traceHasIt
		b.AddInt(c, cell)
	}
	hasCycles := total.Hits != 0
	addIf(hasCycles, optional(hitsColumn), func(r Row) int64 { return of(r).Hits })
	addIf(hasCycles, latencyColumn, func(r Row) int64 { return of(r).Latency })
	addIf(hasCycles, table.Column{Key: "stall", Title: "Stall", Unit: table.Count, Optional: true}, func(r Row) int64 { return of(r).Stall })
	// A row's share is of its latency and its idle cycles, so both always stay.
	addIf(hasCycles, table.Column{Key: "idle", Title: "Idle", Unit: table.Count}, func(r Row) int64 { return of(r).Idle })
	b.AddInt(table.Column{Key: "hidden_idle", Title: "Hidden idle", Unit: table.Count, DataOnly: true},
		func(r Row) int64 { return of(r).HiddenIdle })
	b.AddInt(table.Column{Key: "hidden_stall", Title: "Hidden stall", Unit: table.Count, DataOnly: true},
		func(r Row) int64 { return of(r).HiddenStall })
	b.AddInt(table.Column{Key: "hidden_issue", Title: "Hidden issue", Unit: table.Count, DataOnly: true},
		func(r Row) int64 { return of(r).HiddenIssue })
	addIf(hasCycles, table.Column{Key: "hidden", Title: "Hidden", Unit: table.Count, Optional: true},
		func(r Row) int64 { return of(r).HiddenIdle + of(r).HiddenStall + of(r).HiddenIssue })

	addIf(total.Samples != 0, table.Column{Key: "samples", Title: "Samples", Unit: table.Count},
		func(r Row) int64 { return of(r).Samples })
	tellsIssue := total.Issued+total.Stalled != 0
	addIf(tellsIssue, table.Column{Key: "issued", Title: "Issued", Unit: table.Count, Optional: true},
		func(r Row) int64 { return of(r).Issued })
	addIf(tellsIssue, table.Column{Key: "stalled", Title: "Stalled", Unit: table.Count, Optional: true},
		func(r Row) int64 { return of(r).Stalled })

	b.Add(shareColumn, func(r Row) table.Value { return table.Ratio(of(r).Weight(), max(total.Weight(), 1)) })
}

// sharesFootnote says what the shares of a table of costs are of, if that is several dispatches or processes.
func sharesFootnote(t *table.Table) string {
	for row := range t.Rows {
		if t.Get(row, dispatchColumn).Text() != t.Get(0, dispatchColumn).Text() {
			return t.Title + ": rows and shares are of all dispatches together; --kernel chooses by name."
		}
	}
	return ""
}

// addCauseColumns adds a column for the cycles of each cause, such as "wait_vmem_cycles".
func addCauseColumns[Row any](b *table.Builder[Row], hasCauses func(Row) bool, of func(Row) *analysis.Cost) {
	for cause := range cycles.CauseCount {
		b.Add(table.Column{Key: cause.String() + "_cycles", Title: cause.String(), Unit: table.Count, DataOnly: true},
			func(r Row) table.Value { return intIf(hasCauses(r), of(r).Causes[cause]) })
	}
}

// largestCause returns the cause with the most cycles, or else the first of the ranked
// causes of samples, or else "".
func largestCause(cost *analysis.Cost, samples []analysis.CauseSamples) string {
	if cause, ok := cost.Causes.Largest(); ok {
		return cause.String()
	}
	if len(samples) > 0 {
		return samples[0].Cause
	}
	return ""
}
