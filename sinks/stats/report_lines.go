package stats

import (
	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sinks/internal/table"
	"github.com/traceconvert/trace-convert/sinks/stats/internal/analysis"
)

// linesReport has the cost of each source line.
var linesReport = &report{
	name:         "lines",
	title:        "Source lines",
	overviewRows: 8,
	prepare: func(p *analysis.Pass) tableMaker {
		code := analysis.Use(p, analysis.NewCode)
		return func(bool) *table.Table { return linesTable(p.Trace, code) }
	},
	footnote: func(_ *analysis.Pass, t *table.Table) string {
		if !hasNoSourceLines(t) {
			return sharesFootnote(t)
		}
		return "No instruction has a source line; the compiler records them with -g."
	},
}

// hasNoSourceLines reports whether a table of lines has only the row of the instructions without one.
func hasNoSourceLines(lines *table.Table) bool {
	return lines.Rows == 1 && lines.Get(0, sourceColumn).Text() == analysis.NoSource
}

func linesTable(t *event.Trace, code *analysis.Code) *table.Table {
	rows := code.SourceLines()
	costOf := func(l *analysis.SourceLine) *analysis.Cost { return &l.Cost }
	hasCauses := func(l *analysis.SourceLine) bool { return code.HasCauses(l.Process) }
	b := table.NewBuilder(rows)
	b.AddString(sourceColumn, func(l *analysis.SourceLine) string { return l.Source })
	addCostColumns(b, code.Total, costOf)
	addDispatchColumn(b, t, func(l *analysis.SourceLine) event.ProcessID { return l.Process })
	b.Add(dataOnly(ownedCyclesColumn), func(l *analysis.SourceLine) table.Value { return intIf(hasCauses(l), l.Cost.Cycles()) })
	b.AddString(causeColumn, func(l *analysis.SourceLine) string {
		return largestCause(&l.Cost, analysis.RankSamples(l.SampleCauses))
	})
	addSourceTextColumn(b, t, rows, func(l *analysis.SourceLine) (event.ProcessID, string) { return l.Process, l.Source })
	addCauseColumns(b, hasCauses, costOf)
	return b.Table()
}

// addSourceTextColumn adds the text of each row's source line. It reads the snapshots at
// once, so that the notes of those that cannot be read are there when the table is.
func addSourceTextColumn[Row any](b *table.Builder[Row], t *event.Trace, rows []Row, of func(Row) (event.ProcessID, string)) {
	texts := analysis.NewSourceTexts(t)
	textOf := func(r Row) string { return texts.Text(of(r)) }
	for _, r := range rows {
		textOf(r)
	}
	for _, err := range texts.Unreadable {
		addNote(t, "a source snapshot cannot be read, so its lines have no text: "+err.Error())
	}
	b.AddString(sourceTextColumn, textOf)
}
