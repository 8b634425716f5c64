package rocprof

import (
	"bytes"
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/internal/spill"
)

func TestKeyedRowsSortStably(t *testing.T) {
	type payload struct {
		index, noise int64
		flag         bool
	}
	type entry struct {
		key     int64
		payload payload
		tail    string
	}
	random := rand.New(rand.NewPCG(1, 2))
	orders := map[string]func(i int64) int64{
		"in order":        func(i int64) int64 { return i / 3 },
		"almost in order": func(i int64) int64 { return i/2 - random.Int64N(8) },
		"reversed":        func(i int64) int64 { return 1000 - i },
		"twice over":      func(i int64) int64 { return i % 2500 },
		"extreme":         func(i int64) int64 { return []int64{0, math.MinInt64, noKey - 1}[i%3] },
	}
	for name, keyOf := range orders {
		for _, memory := range []int64{8 << 10, 64 << 20} {
			rows := newKeyedRows[payload](spill.NewBudget(memory, t.TempDir()))
			var want, got []entry
			for i := range int64(5000) {
				e := entry{key: keyOf(i), payload: payload{index: i, noise: int64(random.Uint64()), flag: i%7 == 0}, tail: strings.Repeat("t", int(i%4))}
				rows.add(e.key, &e.payload, []byte(e.tail))
				want = append(want, e)
			}
			slices.SortStableFunc(want, func(a, b entry) int { return cmp.Compare(a.key, b.key) })
			for key := rows.nextKey(); key != noKey; key = rows.nextKey() {
				require.Nil(t, rows.take(key^1), name)
				row := rows.take(key)
				got = append(got, entry{key: key, payload: *row, tail: string(rows.tail)})
			}
			require.NoError(t, rows.close())
			require.True(t, slices.Equal(want, got), name)
		}
	}
}

func TestPackingKeepsOnlyWhatChanged(t *testing.T) {
	previous := []int64{1750000000000000000, 256, 1, 1}
	row := []int64{1750000000000000040, 256, 0, 1}
	unpacked := slices.Clone(previous)
	packed := appendPacked(nil, previous, row, []byte("x"))
	assert.Equal(t, []byte{0b101<<1 | 1, 80<<1 | 1, 1<<1 | 1, 1<<1 | 1, 'x'}, packed)
	tail, rest := unpack(append(packed, make([]byte, packingSlack)...), unpacked)
	assert.Equal(t, row, unpacked)
	assert.Equal(t, "x", string(tail))
	assert.Len(t, rest, packingSlack)
}

func TestNumbersOfEveryLengthArePacked(t *testing.T) {
	for width := 1; width <= 64; width++ {
		for _, want := range []uint64{1 << (width - 1), 1<<width - 1} {
			b := bytes.Repeat([]byte{0xff}, 16)
			end := putNumber(b, 1, want)
			assert.Equal(t, 1+min((width+6)/7, 9), end, width)
			copy(b[end:], bytes.Repeat([]byte{0xff}, 8))
			got, gotEnd := numberAt(b, 1)
			assert.Equal(t, want, got)
			assert.Equal(t, end, gotEnd)
		}
	}
}
