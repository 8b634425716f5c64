package stats

import (
	"fmt"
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
		loops := analysis.Use(p, analysis.NewLoops)
		return func(ranked bool) *table.Table { return instructionsTable(p.Trace, code, loops, ranked) }
	},
	footnote: func(_ *analysis.Pass, t *table.Table) string { return sharesFootnote(t) },
}

// The columns that diff reads.
var (
	lineColumn        = table.Column{Key: "line", Title: "Line", Unit: table.Number}
	instructionColumn = table.Column{Key: "instruction", Title: "Instruction", Unit: table.Name}
	hitsColumn        = table.Column{Key: "hits", Title: "Hits", Unit: table.Count}
	latencyColumn     = table.Column{Key: "latency", Title: "Latency", Unit: table.Count}
)

func instructionsTable(t *event.Trace, code *analysis.Code, loops *analysis.Loops, ranked bool) *table.Table {
	rows := code.Instructions
	if ranked {
		rows = code.Costliest()
	}
	b := table.NewBuilder(rows)
	b.AddInt(lineColumn, func(i *analysis.Instruction) int64 { return i.Code.Line })
	textColumn := instructionColumn
	textColumn.IsCode = true
	b.Add(textColumn, func(i *analysis.Instruction) table.Value {
		return table.Annotated(t.Strings[i.Code.Text], instructionRemark(code, i))
	})
	b.AddString(optional(sourceColumn), func(i *analysis.Instruction) string { return t.Strings[i.Code.Source] })
	addCostColumns(b, code.Total, instructionCost)
	addDispatchColumn(b, t, func(i *analysis.Instruction) event.ProcessID { return i.Process })
	b.AddInt(table.Column{Key: "code_object", Title: "Code object", Unit: table.Number, DataOnly: true},
		func(i *analysis.Instruction) int64 { return i.Code.CodeObject })
	b.AddInt(table.Column{Key: "address", Title: "Address", Unit: table.Number, DataOnly: true},
		func(i *analysis.Instruction) int64 { return i.Code.Address })
	b.AddString(table.Column{Key: "waits_for", Title: "Waits for", Unit: table.Name, DataOnly: true},
		func(i *analysis.Instruction) string { return joinNumbers(i.Code.WaitsFor) })
	addOwnedColumns(b, code, loops)
	b.Add(table.Column{Key: "target", Title: "Target", Unit: table.Number, DataOnly: true},
		func(i *analysis.Instruction) table.Value { return intIf(i.Code.HasTarget, i.Code.Target) })
	b.AddString(table.Column{Key: "waits_for_text", Title: "Waits for", Unit: table.Name, DataOnly: true},
		func(i *analysis.Instruction) string { return awaitedText(code.Awaited(i)) })
	addCauseColumns(b, func(i *analysis.Instruction) bool { return code.HasCauses(i.Process) }, instructionCost)
	return b.Table()
}

func instructionCost(i *analysis.Instruction) *analysis.Cost { return &i.Cost }

// addOwnedColumns adds the cycles that each instruction owns, its loop and its largest cause.
func addOwnedColumns(b *table.Builder[*analysis.Instruction], code *analysis.Code, loops *analysis.Loops) {
	addCycles := func(c table.Column, cell func(*analysis.Instruction) table.Value) {
		b.Add(c, func(i *analysis.Instruction) table.Value {
			if !code.HasCauses(i.Process) {
				return table.Value{}
			}
			return cell(i)
		})
	}
	loopOf := func(i *analysis.Instruction) *analysis.Loop { return loops.Innermost(i.Process, i.Code.Line) }
	addCycles(dataOnly(ownedCyclesColumn), func(i *analysis.Instruction) table.Value { return table.Int(i.Cost.Cycles()) })
	addCycles(dataOnly(ownedPerWaveColumn), func(i *analysis.Instruction) table.Value {
		return cyclesPer(i.Cost.Cycles(), code.Waves[i.Process].Count)
	})
	b.AddString(innermostLoopColumn, func(i *analysis.Instruction) string { return loopCell(loopOf(i)) })
	addCycles(ownedPerIterationColumn, func(i *analysis.Instruction) table.Value { return cyclesPerIteration(i.Cost.Cycles(), loopOf(i)) })
	b.AddString(causeColumn, func(i *analysis.Instruction) string { return largestCause(&i.Cost, code.SampleCauses(i)) })
}

// instructionRemark returns what people see after an instruction: where a branch leads, or what
// a wait waited for. Both have short texts, so one column has room for the two.
func instructionRemark(code *analysis.Code, i *analysis.Instruction) string {
	switch {
	case i.Code.HasTarget:
		return fmt.Sprintf(" → line %d", i.Code.Target)
	case len(i.Code.WaitsFor) > 0:
		return " ← " + awaitedText(code.Awaited(i))
	}
	return ""
}

// awaitedText returns a text such as "2x buffer_load_dwordx4 (122 125), ds_read_b128 (154)".
func awaitedText(all []analysis.Awaited) string {
	texts := make([]string, len(all))
	for i, awaited := range all {
		texts[i] = fmt.Sprintf("%s (%s)", awaited.Opcode, joinNumbers(awaited.Lines))
		if len(awaited.Lines) > 1 {
			texts[i] = fmt.Sprintf("%dx %s", len(awaited.Lines), texts[i])
		}
	}
	return strings.Join(texts, ", ")
}

func joinNumbers(numbers []int64) string {
	words := make([]string, len(numbers))
	for i, n := range numbers {
		words[i] = strconv.FormatInt(n, 10)
	}
	return strings.Join(words, " ")
}
