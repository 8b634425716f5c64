package stats

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/traceconvert/trace-convert/sinks/internal/table"
	"github.com/traceconvert/trace-convert/sinks/stats/internal/verdict"
)

func TestFitOverview(t *testing.T) {
	for lines, want := range map[int][]int{
		60: {8, 1, 16}, // all that is wanted
		22: {6, 1, 6},  // they take turns
		16: {3, 1, 3},  // the least of each
		15: {0, 1, 6},  // the least needed goes, and the footer takes two lines
	} {
		tables := []overviewTable{
			{Table: &table.Table{}, priority: 5, wantedRows: 8},
			{Table: &table.Table{}, priority: -1, wantedRows: 1},
			{Table: &table.Table{}, priority: 2, wantedRows: 16},
		}
		fitOverview(tables, lines)
		assert.Equal(t, want, []int{tables[0].Shown, tables[1].Shown, tables[2].Shown}, "%d lines", lines)
	}
}

func TestLargestConsumersSumsSplitRows(t *testing.T) {
	assert.Equal(t, []verdict.Consumer{{Name: "b", Time: 8}, {Name: "a", Time: 5}, {Name: "c", Time: 5}},
		largestConsumers([]verdict.Consumer{{Name: "b", Time: 4}, {Name: "c", Time: 5}, {Name: "d", Time: 1}, {Name: "a", Time: 5}, {Name: "b", Time: 4}}))
	assert.Empty(t, largestConsumers([]verdict.Consumer{{Name: "collectives"}}))
}
