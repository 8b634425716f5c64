package sqtt

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/traceconvert/trace-convert/sources/att/internal/capture"
)

func TestPackedListsGiveBackAnyValue(t *testing.T) {
	var want capture.Wave
	for i, n := range []int64{0, 127, 128, 1 << 40, 4, math.MaxInt64, math.MinInt64, -1, 8} {
		want.Instructions = append(want.Instructions, capture.Instruction{Time: n, Stall: n / 2, Duration: n / 3, Class: capture.Class(i)})
		want.States = append(want.States, capture.State{State: int64(i % 5), Cycles: n})
	}
	var packed PackedLists
	packed.Add(want.Instructions[:2], nil)
	packed.Add(want.Instructions[2:8], want.States[:8])
	assert.Equal(t, 8, packed.Instructions())

	whole := capture.Wave{Instructions: make([]capture.Instruction, 20)}
	whole.Instructions[0].Line = 5
	rest := capture.Wave{Instructions: want.Instructions[8:], States: want.States[8:]}
	packed.MoveTo(&whole, &rest)
	assert.Equal(t, want, whole)

	packed.MoveTo(&whole, &rest)
	assert.Equal(t, rest, whole, "nothing stays packed")
}
