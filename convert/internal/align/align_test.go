package align_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/convert/internal/align"
	"github.com/traceconvert/trace-convert/convert/internal/load"
	"github.com/traceconvert/trace-convert/convert/internal/stagetest"
)

var call, kernel, userRange = stagetest.Call, stagetest.Kernel, stagetest.Range

func TestAlign(t *testing.T) {
	const minute = 60e9
	pair := func(clock event.Clock) []load.Input {
		return []load.Input{
			stagetest.Input("a", event.UnixClock, call("a", 100, 101, 0), userRange("step", 110, 115)),
			stagetest.Input("b", clock, call("b", 200, 202, 0), userRange("step", 204, 207)),
		}
	}
	wrongGPU := []load.Input{
		stagetest.Input("a", event.UnixClock, call("a", 100, 101, 0)),
		stagetest.Input("b", event.UnixClock, userRange("r", 102, 109), call("c", 103, 104, 1), kernel("k", minute, minute+5, 1)),
	}
	inOneShard := load.Input{Outside: true, Read: func(rec *event.Recorder) (err error) {
		for _, in := range pair(event.UnixClock) {
			err = in.Read(rec)
		}
		return err
	}}
	asRecorded := []string{"api a 0-1", "range step 10-15", "api b 100-102", "range step 104-107"}
	byStart := []string{"api b 0-2", "api a 0-1", "range step 4-7", "range step 10-15"}

	for _, c := range []struct {
		name             string
		inputs           []load.Input
		opts             align.Options
		want             []string
		warnings         int
		warnsOfGPU, sort bool
	}{
		{name: "one clock", inputs: pair(event.UnixClock), want: asRecorded},
		{name: "two clocks", inputs: pair(event.BootClock), want: byStart, warnings: 1},
		{name: "two clocks, kept", inputs: pair(event.BootClock), opts: align.Options{Clock: true}, want: asRecorded},
		{name: "starts", inputs: pair(event.UnixClock), opts: align.Options{Start: true}, want: byStart},
		{name: "starts within a source", inputs: []load.Input{inOneShard}, opts: align.Options{Start: true}, want: byStart, sort: true},
		{
			name: "a range", inputs: pair(event.UnixClock), opts: align.Options{Range: "step"},
			want: []string{"api a 0-1", "api b 6-8", "range step 10-15", "range step 10-13"},
		},
		{
			name: "a GPU that is left", inputs: wrongGPU, warnsOfGPU: true,
			want: []string{"api a 0-1", "range r 2-9", "api c 3-4 >k@59999999900", "gpu_range r 59999999900-59999999905", "kernel k 59999999900-59999999905 <c@3"},
		},
		{
			name: "a GPU that is moved", inputs: wrongGPU, opts: align.Options{GPUs: true}, sort: true,
			want: []string{"api a 0-1", "range r 2-9", "gpu_range r 3-8", "api c 3-4 >k@3", "kernel k 3-8 <c@3"},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			opts := stagetest.Options(t)
			opts.RangeNames = []string{c.opts.Range}
			s := stagetest.Load(t, opts, c.inputs...)
			last := s.Shards[len(s.Shards)-1]
			loaded := last.Rest

			warned, err := align.Apply(t.Context(), s, c.opts, opts.Budget)
			require.NoError(t, err)
			require.Equal(t, c.want, stagetest.Lines(t, s))
			require.Equal(t, c.warnsOfGPU, warned)
			require.Len(t, s.Trace.Warnings, c.warnings)
			require.Equal(t, c.sort, last.Rest != loaded, "whether the events were sorted again")
		})
	}
}
