package analysis

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/traceconvert/trace-convert/convert/event"
)

func describeRanges(trace *testTrace, split Split) []string {
	var lines []string
	for _, r := range collect(trace, split, NewRanges).Rows() {
		lines = append(lines, fmt.Sprintf("%s: %d in %d, self %d, %d ops in %d", trace.Strings[r.Name], r.Count, r.Total, r.Self, r.Operations, r.GPUTime))
	}
	return lines
}

func TestSelfTime(t *testing.T) {
	for name, c := range map[string]struct {
		spans [][2]int64
		want  []int64
	}{
		"nested":                 {spans: [][2]int64{{0, 100}, {10, 50}, {20, 30}}, want: []int64{60, 30, 10}},
		"equal":                  {spans: [][2]int64{{0, 10}, {0, 10}}, want: []int64{0, 10}},
		"touching":               {spans: [][2]int64{{0, 10}, {10, 20}}, want: []int64{10, 10}},
		"children that cross":    {spans: [][2]int64{{0, 100}, {10, 50}, {40, 70}}, want: []int64{40, 40, 30}},
		"within two that cross":  {spans: [][2]int64{{0, 50}, {20, 100}, {30, 40}}, want: []int64{40, 70, 10}},
		"records are used again": {spans: [][2]int64{{0, 100}, {1, 5}, {10, 20}, {30, 60}, {35, 40}, {70, 80}}, want: []int64{46, 4, 10, 25, 5, 10}},
	} {
		trace := newTestTrace()
		place := map[event.StringID]int{}
		for i, span := range c.spans {
			place[trace.add(event.Range, fmt.Sprint(i), trace.main, span[0], span[1]).Name] = i
		}
		got := make([]int64, len(c.spans))
		for _, r := range collect(trace, Split{}, NewRanges).Rows() {
			got[place[r.Name]] = r.Self
		}
		assert.Equal(t, c.want, got, name)
	}
}

func TestARangeClosedByACallIsNoParentOfLaterOnes(t *testing.T) {
	trace := newTestTrace()
	trace.add(event.Range, "first", trace.main, 0, 10)
	link(trace.add(event.API, "launch", trace.main, 20, 21), trace.add(event.Kernel, "k", trace.stream, 22, 23))
	trace.add(event.Range, "elsewhere", trace.helper, 30, 90)
	trace.add(event.Range, "second", trace.main, 40, 45)
	assert.Equal(t, []string{
		"elsewhere: 1 in 60, self 60, 0 ops in 0",
		"first: 1 in 10, self 10, 0 ops in 0",
		"second: 1 in 5, self 5, 0 ops in 0",
	}, describeRanges(trace, Split{}))
}

func TestRangesOwnTheirLaunches(t *testing.T) {
	trace := newTestTrace()
	trace.add(event.Range, "step", trace.main, 0, 100)
	trace.add(event.Range, "left out", trace.main, 10, 30).Flags = event.Unselected
	link(trace.add(event.API, "launch", trace.main, 11, 12), trace.add(event.Kernel, "k", trace.stream, 13, 20))
	trace.add(event.Range, "mark", trace.main, 40, 40).Flags = event.Mark
	trace.add(event.Range, "handed over", trace.main, 45, 60).Flags = event.Unprojected
	link(trace.add(event.API, "launch", trace.main, 50, 51), trace.add(event.Kernel, "k", trace.otherGPU, 52, 55))

	const handedOver = "handed over: 1 in 15, self 15, 0 ops in 0"
	assert.Equal(t, []string{"step: 1 in 100, self 80, 2 ops in 10", handedOver}, describeRanges(trace, Split{}))
	assert.Equal(t, []string{"step: 1 in 100, self 80, 1 ops in 3", "step: 1 in 100, self 80, 1 ops in 7", handedOver}, describeRanges(trace, byDevice))
	assert.False(t, collect(trace, Split{}, NewRanges).RepeatsRanges())
	assert.True(t, collect(trace, byDevice, NewRanges).RepeatsRanges())
}
