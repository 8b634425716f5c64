package rebuild

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/traceconvert/trace-convert/convert/event"
)

func TestWholeNumbersInEveryForm(t *testing.T) {
	for _, arg := range []event.Arg{{Type: event.IntArg, Int: 12}, {Type: event.FloatArg, Float: 12}, {Type: event.TextArg, Text: []byte("12")}} {
		n, ok := wholeNumber(event.NewTrace(), &arg)
		assert.True(t, ok, arg)
		assert.Equal(t, int64(12), n, arg)
	}
	for _, v := range []float64{12.5, -12, 1e300, math.NaN()} {
		_, ok := wholeNumber(event.NewTrace(), &event.Arg{Type: event.FloatArg, Float: v})
		assert.False(t, ok, v)
	}
}
