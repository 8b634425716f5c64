package rcv

import (
	"math"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/spill"
)

func TestEntriesComeBackByFileAndTime(t *testing.T) {
	unit := event.Unit{Engine: 3, CU: 130, SIMD: event.NoUnit, Slot: 15}
	order := []position{
		{time: -5, unit: unit},
		{time: 7},
		{time: 7, isLate: true},
		{time: 8},
		{file: math.MaxUint32},
		{section: shaderDataSection},
		{part: 1000},
	}
	entries := newEntrySorter(spill.NewBudget(1, t.TempDir()))
	for i, at := range slices.Backward(order) {
		entries.putWithText(&at, []int64{int64(i), math.MinInt64}, []byte("{}"))
	}
	c := newCursor(entries)
	for i, want := range order {
		require.False(t, c.atEnd)
		want.isLate = false // it only orders
		assert.Equal(t, want, c.position)
		assert.Equal(t, []int64{int64(i), math.MinInt64}, c.numbers)
		assert.Equal(t, "{}", string(c.text))
		c.next()
	}
	assert.True(t, c.atEnd)
	assert.NoError(t, entries.Close())
}

func TestTheSinkSpillsWhereItsBudgetSays(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "missing")
	created, err := Create(filepath.Join(t.TempDir(), "out.rcv"))
	require.NoError(t, err)
	defer created.Close()
	s := created.(*sink)
	s.UseBudget(spill.NewBudget(1, missing))
	for time := range int64(100_000) {
		s.entries.put(&position{time: time})
	}
	assert.ErrorContains(t, s.entries.Close(), missing)
}
