package stats

import (
	"strings"

	"github.com/traceconvert/trace-convert/sinks/internal/table"
)

// Markdown without --report is kept short enough for a comment on a pull request.
const (
	// markdownRows is the most rows of a table, unless --top says otherwise.
	markdownRows = 15
	// markdownNameWidth keeps a row on one line.
	markdownNameWidth = 60
)

// isShortMarkdown reports whether the options ask for Markdown, and name no report.
func (o *Options) isShortMarkdown() bool { return len(o.Reports) == 0 && o.Format == table.Markdown }

// shortMarkdownTable returns a report's table with at most its largest rows, and with short names.
func (e *encoder) shortMarkdownTable(r *report) *table.Table {
	rows := markdownRows
	switch {
	case e.options.Top > 0:
		rows = e.options.Top
	case e.isOneOfRuns:
		rows = overviewRowsOfRun
	}
	t := e.tableWithin(r, rows)
	t.NameWidth = markdownNameWidth
	return t
}

// cutReports returns the names of the tables that do not show all their rows.
func cutReports(tables []*table.Table) (names []string) {
	for _, t := range tables {
		if t.Shown < t.Rows {
			names = append(names, t.Key)
		}
	}
	return names
}

// allRowsHint returns the line that says how to get the rows that some reports have left out.
func allRowsHint(reports []string) string {
	return "For all rows: --report " + strings.Join(reports, ",")
}
