package stats

import (
	"fmt"
	"slices"
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sinks/internal/table"
)

// addNote adds a note to a trace. Several outputs of one job share it.
func addNote(t *event.Trace, note string) {
	if !slices.Contains(t.Notes, note) {
		t.Notes = append(t.Notes, note)
	}
}

// noteUnusedParts says which parts of --by have left the rows of some tables whole.
func noteUnusedParts(t *event.Trace, parts []string, tables []*table.Table) {
	for _, part := range parts {
		var unsplit []string
		var hasColumn, hasValue bool
		for _, report := range tables {
			column := slices.IndexFunc(report.Columns, func(c table.Column) bool { return c.Key == part })
			isByPartAlready := report.Key == part+"s" // such as steps
			switch {
			case report.Rows == 0 || isByPartAlready:
			case column < 0:
				unsplit = append(unsplit, report.Key)
			default:
				hasColumn = true
				hasValue = hasValue || hasAnyValue(report, column)
			}
		}
		if len(unsplit) > 0 {
			addNote(t, fmt.Sprintf("--by %s does not apply to %s", part, strings.Join(unsplit, ", ")))
		}
		if hasColumn && !hasValue {
			addNote(t, fmt.Sprintf("--by %s splits nothing, as no row has a %s", part, part))
		}
	}
}

func hasAnyValue(t *table.Table, column int) bool {
	for row := range t.Rows {
		if cell := t.Cell(row, column); !cell.IsEmpty() && cell != table.String("") {
			return true
		}
	}
	return false
}
