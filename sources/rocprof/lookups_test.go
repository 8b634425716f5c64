package rocprof

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/convert/event"
)

func TestByIDIsAMap(t *testing.T) {
	var got byID[int]
	want := map[int64]int{}
	ids := []int64{1, 30, 2, 15, 31, 30, -1, 60, math.MaxInt64, math.MinInt64, 45, 61, 1}
	for i, id := range ids {
		got.set(id, i)
		want[id] = i
		for _, probe := range append([]int64{0, 3, 1000}, ids...) {
			wantValue, wantOK := want[probe]
			value, ok := got.find(probe)
			require.Equal(t, wantOK, ok, probe)
			require.Equal(t, wantValue, value, probe)
		}
	}
}

func TestParameterKeys(t *testing.T) {
	trace := event.NewTrace()
	var keys parameterKeys
	for i := range 4 * len(keys) {
		name := fmt.Sprint("a", i/2, "z") // many of these share a place
		require.Equal(t, name, trace.Strings[keys.find(trace, []byte(name))])
		require.Equal(t, "stream argument", trace.Strings[keys.find(trace, []byte("stream"))])
		require.Empty(t, trace.Strings[keys.find(trace, nil)])
	}
}
