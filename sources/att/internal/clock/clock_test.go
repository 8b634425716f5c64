package clock

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/convert/event"
)

func TestTimeOfACycle(t *testing.T) {
	// Both run at 2 GHz against a timer of 100 MHz, and engine 1 counts from 500 ns later.
	realtime := map[int][]reading{0: {{1000, 100}, {21_000, 1100}}, 1: {{0, 100}, {20_000, 1100}}}
	for _, c := range []struct {
		name    string
		engines []int
		mhz     float64
		want    int64 // for cycle 4000 of the last engine
		warns   int
	}{
		{name: "aligned cycles", engines: []int{0, 1}, want: 5000},
		{name: "none is aligned unless all are", engines: []int{2, 1}, want: 4000},
		{name: "a given clock", engines: []int{0, 1}, mhz: 500, want: 10_000},
		{name: "the recorded clock", engines: []int{0, 1}, mhz: -1, want: 3000},
		{name: "borrowed readings", engines: []int{0, 2}, mhz: -1, want: 2500, warns: 1},
	} {
		in := &event.Input{ThreadTrace: &event.ThreadTrace{Realtime: realtime}}
		clk, err := New(in, c.engines, c.mhz)
		require.NoError(t, err, c.name)
		assert.Equal(t, c.want, clk.Engine(c.engines[len(c.engines)-1]).Time(4000), c.name)
		assert.Len(t, in.Warnings, c.warns, c.name)
	}
	_, err := New(&event.Input{ThreadTrace: &event.ThreadTrace{}}, []int{0}, -1)
	assert.ErrorContains(t, err, "no readings of real time")
}
