package family

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/traceconvert/trace-convert/convert/event"
)

// finderOf adds ranges that start in the order of their names. It gets them backwards.
func finderOf(t *event.Trace, names []string) *Finder {
	var f Finder
	for i, name := range slices.Backward(names) {
		f.Add(t, &event.Event{Kind: event.Range, Name: t.Intern(name), Start: int64(i)})
	}
	return &f
}

func TestFamilies(t *testing.T) {
	for name, c := range map[string]struct {
		names, merged []string // on a thread of one input, and of another
		want          []string // for each of names; nil if each is its own
	}{
		"rising":          {names: []string{"lap9", "lap10"}, want: []string{"lap", "lap"}},
		"falling":         {names: []string{"step 2", "step 1"}},
		"recurring":       {names: []string{"layer 0", "layer 1", "layer 0", "layer 2"}},
		"settings":        {names: []string{"bs=31", "bs=32", "lr = 0.1", "lr = 0.2", "shape=4x8", "shape=4x9"}},
		"lone":            {names: []string{"conv1", "resnet50"}},
		"lone turns":      {names: []string{"ProfilerStep#6", "step 7"}, want: []string{"ProfilerStep", "step"}},
		"two profilers":   {names: []string{"ProfilerStep#1", "ProfilerStep#1"}, want: []string{"ProfilerStep", "ProfilerStep"}},
		"in the middle":   {names: []string{"## fp8 1 ##", "## fp8 2 ##"}, want: []string{"## fp8 ##", "## fp8 ##"}},
		"in brackets":     {names: []string{"[1] go", "[2] go"}, want: []string{"go", "go"}},
		"two that differ": {names: []string{"a1 b1", "a2 b2"}},
		"suffixes":        {names: []string{"aten::mm, seq = 1, op_id = 2", "MmBackward0, op_id = 3"}, want: []string{"aten::mm", "MmBackward0"}},
		"across inputs":   {names: []string{"lap 2"}, merged: []string{"lap 1"}, want: []string{"lap"}},
		"in each input":   {names: []string{"lap 1", "lap 2"}, merged: []string{"lap 1", "lap 2"}, want: []string{"lap", "lap"}},
		"recurs in one":   {names: []string{"lap 1", "lap 2"}, merged: []string{"lap 1", "lap 1"}},
		"falls in one":    {names: []string{"lap 1", "lap 2"}, merged: []string{"lap 4", "lap 3"}},
	} {
		trace, other := event.NewTrace(), event.NewTrace()
		f, otherFinder := finderOf(trace, c.names), finderOf(other, c.merged)
		f.Apply(trace)
		f.Append(otherFinder, trace.Append(other), 1)
		f.Apply(trace)
		var got []string
		for _, name := range c.names {
			got = append(got, trace.Strings[trace.Family(trace.Intern(name))])
		}
		if c.want == nil {
			c.want = c.names
		}
		assert.Equal(t, c.want, got, name)
	}
}
