package stats

import (
	"slices"

	"github.com/traceconvert/trace-convert/sinks/internal/table"
)

const (
	// overviewLines is the height of the default screen.
	overviewLines = 60
	// leastOverviewRows is the number of rows that make a table worth its heading.
	leastOverviewRows = 3
	// footerLines is the room for the line that names the tables left out.
	footerLines = 2
)

// An overviewTable is a table that wants room on the default screen.
type overviewTable struct {
	*table.Table
	// priority is lower for a table that is needed more.
	priority int
	// wantedRows is the most rows that it shows.
	wantedRows int
}

// fitOverview sets how many rows each table shows, so that all take at most so many lines. By
// priority, each gets its first rows while there is room, and then they take turns at the rest. A
// table that gets no room shows none.
func fitOverview(tables []overviewTable, lines int) {
	tables = slices.Clone(tables)
	slices.SortStableFunc(tables, func(a, b overviewTable) int { return a.priority - b.priority })
	needed := 0
	for _, t := range tables {
		t.Shown = 0
		needed += table.ScreenOverhead + min(t.wantedRows, leastOverviewRows)
	}
	if needed > lines {
		lines -= footerLines
	}
	for _, t := range tables {
		rows := min(t.wantedRows, leastOverviewRows)
		if table.ScreenOverhead+rows > lines {
			break
		}
		t.Shown = rows
		lines -= table.ScreenOverhead + rows
	}
	for grew := true; grew; {
		grew = false
		for _, t := range tables {
			if lines > 0 && t.Shown > 0 && t.Shown < t.wantedRows {
				t.Shown++
				lines--
				grew = true
			}
		}
	}
}
