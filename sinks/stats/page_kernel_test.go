package stats

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/traceconvert/trace-convert/internal/cycles"
	"github.com/traceconvert/trace-convert/sinks/internal/page"
	"github.com/traceconvert/trace-convert/sinks/stats/internal/verdict"
)

func TestOnlyLinesOfTheListingAreCited(t *testing.T) {
	loads := []verdict.Operation{{Line: 5, Text: "global_load v1"}, {Line: 6, Text: "global_load v2"}, {Line: 7, Text: "buffer_load v3"}, {Line: 8, Text: "flat_load v4"}}
	k := verdict.Kernel{
		Name: "at line 70, ", Waves: 4, Cycles: 4000, HasCode: true,
		MainLoop: &verdict.Loop{FirstLine: 4, LastLine: 20, Cycles: 3200},
		Causes: []verdict.Cause{
			{Cause: cycles.WaitVMEM, Places: verdict.Places{
				Total:        2000,
				Instructions: []verdict.Instruction{{Line: 9, Text: "s_waitcnt 71, 72", Part: 1600, WaitsFor: loads}},
				Source:       &verdict.SourceLine{Place: "a.hip:73", Text: "1% at line 74, for x at 75", Part: 2000},
			}},
			{Cause: cycles.Idle, Places: verdict.Places{Total: 800, Instructions: []verdict.Instruction{{Line: 1, Text: "s_add s0, 76", Part: 200}}}},
		},
	}
	assert.Equal(t, []int64{4, 9, 5, 6, 7, 1}, citedLines(k.Sentences()))
	for _, sentence := range k.Sentences() {
		var joined strings.Builder
		for _, phrase := range phrasesOf(sentence) {
			joined.WriteString(phrase.Text)
		}
		assert.Equal(t, strings.TrimSpace(sentence.String()), joined.String())
	}
}

func TestEachCauseHasAColourOfItsOwn(t *testing.T) {
	colours := map[string]page.Series{}
	for cause := range cycles.CauseCount {
		series := causeSeries(cause.String())
		colours[series.Color] = series
	}
	assert.Len(t, colours, int(cycles.CauseCount))
	assert.NotContains(t, colours, causeSeries("unheard of").Color)
}
