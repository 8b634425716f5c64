package stats

import (
	"strconv"
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sinks/internal/table"
	"github.com/traceconvert/trace-convert/sinks/stats/internal/analysis"
)

// instructionsReport has the cost of each instruction, in the order of the listing
// unless it is ranked.
var instructionsReport = &report{
	name:         "instructions",
	title:        "Instructions",
	overviewRows: 12,
	comparison:   &comparison{rowFormat: instructionRows, isListedByDefault: true},
	prepare: func(p *analysis.Pass) tableMaker {
		code := analysis.Use(p, analysis.NewCode)
		return func(ranked bool) *table.Table { return instructionsTable(p.Trace, code, ranked) }
	},
}

// The columns that diff reads.
var (
	lineColumn        = table.Column{Key: "line", Title: "Line", Unit: table.Number}
	instructionColumn = table.Column{Key: "instruction", Title: "Instruction", Unit: table.Name}
	hitsColumn        = table.Column{Key: "hits", Title: "Hits", Unit: table.Count}
	latencyColumn     = table.Column{Key: "latency", Title: "Latency", Unit: table.Count}
)

func instructionsTable(t *event.Trace, code *analysis.Code, ranked bool) *table.Table {
	rows := code.Instructions
	if ranked {
		rows = code.Costliest()
	}
	b := table.NewBuilder(rows)
	b.AddInt(lineColumn, func(i *analysis.Instruction) int64 { return i.Code.Line })
	b.AddString(instructionColumn, func(i *analysis.Instruction) string { return t.Strings[i.Code.Text] })
	b.AddString(table.Column{Key: "source", Title: "Source", Unit: table.Name, Optional: true},
		func(i *analysis.Instruction) string { return t.Strings[i.Code.Source] })
	addCostColumns(b, code.Total, func(i *analysis.Instruction) *analysis.Cost { return &i.Cost })
	addDispatchColumn(b, t, func(i *analysis.Instruction) event.ProcessID { return i.Process })
	b.AddInt(table.Column{Key: "code_object", Title: "Code object", Unit: table.Number, DataOnly: true},
		func(i *analysis.Instruction) int64 { return i.Code.CodeObject })
	b.AddInt(table.Column{Key: "address", Title: "Address", Unit: table.Number, DataOnly: true},
		func(i *analysis.Instruction) int64 { return i.Code.Address })
	b.AddString(table.Column{Key: "waits_for", Title: "Waits for", Unit: table.Name},
		func(i *analysis.Instruction) string { return joinNumbers(i.Code.WaitsFor) })
	return b.Table()
}

func joinNumbers(numbers []int64) string {
	words := make([]string, len(numbers))
	for i, n := range numbers {
		words[i] = strconv.FormatInt(n, 10)
	}
	return strings.Join(words, " ")
}

// addCostColumns adds the columns of a cost. People get the cycles or the samples,
// whichever the trace has.
func addCostColumns[Row any](b *table.Builder[Row], total analysis.Cost, of func(Row) *analysis.Cost) {
	addIf := func(traceHasIt bool, c table.Column, cell func(Row) int64) {
		c.DataOnly = !traceHasIt
		b.AddInt(c, cell)
	}
	hasCycles := total.Hits != 0
	addIf(hasCycles, hitsColumn, func(r Row) int64 { return of(r).Hits })
	addIf(hasCycles, latencyColumn, func(r Row) int64 { return of(r).Latency })
	addIf(hasCycles, table.Column{Key: "stall", Title: "Stall", Unit: table.Count}, func(r Row) int64 { return of(r).Stall })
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
