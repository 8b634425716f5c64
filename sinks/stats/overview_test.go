package stats

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/traceconvert/trace-convert/internal/cycles"
	"github.com/traceconvert/trace-convert/sinks/internal/table"
	"github.com/traceconvert/trace-convert/sinks/stats/internal/analysis"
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

func TestIdleTimeOfUnknownCauseIsOneColumn(t *testing.T) {
	for unlaunched, want := range map[int64][]string{1: {"Idle: host", "Idle: queued"}, 2: {"Idle"}} {
		var titles []string
		for _, c := range sampleStepsTable(&verdict.Verdict{Capture: verdict.Capture{Operations: 2, Unlaunched: unlaunched}}).Columns {
			if strings.HasPrefix(c.Title, "Idle") {
				titles = append(titles, c.Title)
			}
		}
		assert.Equal(t, want, titles)
	}
}

func TestTheAnswerPrefersADispatchWithCode(t *testing.T) {
	ran := cycles.Causes{cycles.Issue: 10}
	c := kernelCollectors{stalls: &analysis.Stalls{ByProcess: []analysis.Breakdown{{Causes: ran}, {Causes: ran, WithoutText: 10}}}}
	var preferences []int
	for _, d := range []analysis.Dispatch{{Kernel: "untraced"}, {Kernel: "__amd_rocclr_fill", Waves: 1}, {Process: 1, Waves: 1}, {Kernel: "k", Waves: 1}} {
		preferences = append(preferences, c.preference(&d))
	}
	assert.IsIncreasing(t, preferences)
}
