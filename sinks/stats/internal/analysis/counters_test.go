package analysis

import (
	"fmt"
	"math"
	"math/big"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/traceconvert/trace-convert/convert/event"
)

func countedTrace() *testTrace {
	trace := newTestTrace()
	in := trace.Processes[0].Input
	in.KernelCounters = map[string]event.KernelCounter{"waves": {Additive: true}, "busy": {}, "rate": {PerSecond: true}}
	trace.Inputs = append(trace.Inputs, in)
	return trace
}

func counterLines(trace *testTrace, split Split) (lines []string) {
	text := func(x *big.Float) string {
		if x == nil {
			return "none"
		}
		return x.Text('g', 30)
	}
	for _, r := range collect(trace, split, NewCounters).Rows() {
		lines = append(lines, fmt.Sprintf("%s %s: %d and %d unusable, %s to %s, mean %s, total %s",
			trace.Strings[r.Name], trace.Strings[r.Counter], r.Count, r.Unusable, text(r.Min()), text(r.Max()), text(r.Mean()), text(r.Total())))
	}
	return lines
}

func TestCountersByKind(t *testing.T) {
	trace := countedTrace()
	waves, busy, rate := trace.Intern("waves"), trace.Intern("busy"), trace.Intern("rate")
	short := trace.add(event.Kernel, "short", trace.stream, 0, 1)
	short.args.Name(waves, trace.Intern("overflowed"))
	short.args.Float(busy, math.NaN())
	short.args.Hex(rate, 7)
	first := trace.add(event.Kernel, "long", trace.stream, 10, 11)
	first.args.Int(trace.Intern("registers"), 32)
	first.args.Uint(waves, math.MaxUint64)
	first.args.Float(busy, 10)
	first.args.Uint(rate, 100)
	second := trace.add(event.Kernel, "long", trace.stream, 20, 23)
	second.args.Uint(waves, math.MaxUint64-1)
	second.args.Float(busy, 20.5)
	second.args.Uint(rate, 200)
	trace.add(event.Kernel, "long", trace.stream, 30, 31) // of another pass

	assert.Equal(t, []string{
		"long waves: 2 and 0 unusable, 18446744073709551614 to 18446744073709551615, mean 18446744073709551614.5, total 36893488147419103229",
		"long busy: 2 and 0 unusable, 10 to 20.5, mean 15.25, total none",
		"long rate: 2 and 0 unusable, 100 to 200, mean 175, total none",
		"short waves: 0 and 1 unusable, none to none, mean none, total none",
		"short busy: 0 and 1 unusable, none to none, mean none, total none",
		"short rate: 0 and 1 unusable, none to none, mean none, total none",
	}, counterLines(trace, Split{}))
}

func TestCountersAreOfSelectedKernelsWhoseInputDeclaresThem(t *testing.T) {
	trace := countedTrace()
	waves := trace.Intern("waves")
	trace.Processes = append(trace.Processes, event.Process{Input: &event.Input{}, Rank: event.NoRank})
	trace.add(event.Kernel, "k", trace.stream, 0, 2).args.Int(waves, 1)
	trace.add(event.Kernel, "k", trace.otherGPU, 2, 3).args.Int(waves, 2)
	trace.add(event.Kernel, "k", trace.Stream(trace.GPU(1, 0), 7), 3, 4).args.Int(waves, 4)
	trace.add(event.Range, "k", trace.main, 4, 5).args.Int(waves, 8)
	unselected := trace.add(event.Kernel, "k", trace.stream, 5, 6)
	unselected.args.Int(waves, 16)
	unselected.Flags |= event.Unselected

	assert.Equal(t, []string{"k waves: 2 and 0 unusable, 1 to 2, mean 1.5, total 3"}, counterLines(trace, Split{}))
	assert.Equal(t, []string{
		"k waves: 1 and 0 unusable, 1 to 1, mean 1, total 1",
		"k waves: 1 and 0 unusable, 2 to 2, mean 2, total 2",
	}, counterLines(trace, byDevice))
}
