package runs

import (
	"cmp"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCompare(t *testing.T) {
	five := []float64{102, 98, 100, 101, 99}
	for _, test := range []struct {
		name          string
		before, after []float64
		verdict       Verdict
		growth, p     float64
		exceeds       bool
	}{
		{name: "slower", before: five, after: []float64{108, 109, 110, 111, 112}, verdict: Differs, growth: 10, p: 2.0 / 252, exceeds: true},
		{name: "slower within the limit", before: five, after: []float64{103, 103.5, 104, 105, 106}, verdict: Differs, growth: 4, p: 2.0 / 252},
		{name: "faster", before: five, after: []float64{88, 89, 90, 91, 92}, verdict: Differs, growth: -10, p: 2.0 / 252},
		{name: "the same runs", before: five, after: five, verdict: Noise, p: 1},
		{name: "all alike", before: []float64{7, 7, 7, 7}, after: []float64{7, 7, 7, 7}, verdict: Noise, p: 1},
		{name: "all zero", before: []float64{0, 0, 0, 0}, after: []float64{0, 0, 0, 0}, verdict: Noise, p: 1},
		{name: "copies of two runs", before: []float64{10, 10, 10, 10}, after: []float64{11, 11, 11, 11}, verdict: Differs, growth: 10, p: 2.0 / 70, exceeds: true},
		{name: "wide variation", before: []float64{60, 80, 100, 120, 140}, after: []float64{70, 90, 110, 130, 150}, verdict: Noise, growth: 10, p: 174.0 / 252},
		{name: "only the medians are above the limit", before: []float64{99, 99.5, 100, 102, 102.5}, after: []float64{103, 103.5, 105.5, 106, 106.5}, verdict: Differs, growth: 5.5, p: 2.0 / 252},
		{name: "a cold run before", before: []float64{300, 99, 100, 100.5, 98}, after: []float64{148, 149, 150.75, 151, 152}, verdict: TooFew, growth: 50.75, p: 38.0 / 252},
		{name: "one against five", before: []float64{50}, after: five, verdict: TooFew, growth: 100},
		{name: "three against three", before: []float64{9, 10, 11}, after: []float64{19, 20, 21}, verdict: TooFew, growth: 100},
		{name: "vanished", before: five, verdict: TooFew, growth: -100},
	} {
		t.Run(test.name, func(t *testing.T) {
			before := slices.Clone(test.before)
			c := Compare(before, test.after)
			assert.Equal(t, test.verdict, c.Verdict)
			assert.InDelta(t, test.growth, c.Growth(), 1e-9)
			assert.InDelta(t, test.p, c.P, 1e-9)
			assert.Equal(t, test.exceeds, c.Exceeds(5))
			assert.False(t, c.Exceeds(math.Inf(1)))
			assert.Equal(t, test.before, before)
		})
	}
}

func TestEnough(t *testing.T) {
	for _, sizes := range [][2]int{{4, 4}, {3, 5}, {5, 3}, {2, 8}, {2000, 2000}} {
		assert.True(t, Enough(sizes[0], sizes[1]), sizes)
	}
	for _, sizes := range [][2]int{{0, 9}, {1, 1}, {1, 5}, {100, 1}, {3, 4}, {2, 7}} {
		assert.False(t, Enough(sizes[0], sizes[1]), sizes)
	}
}

func TestInterval(t *testing.T) {
	// The critical values of U, from the published tables; the last is by the normal approximation.
	for sizes, want := range map[[2]int]int{{4, 4}: 0, {3, 5}: 0, {5, 5}: 2, {10, 10}: 23, {20, 20}: 127, {60, 60}: 1426} {
		assert.Equal(t, want, differencesOutsideInterval(sizes[0], sizes[1]), sizes)
	}
	c := Compare([]float64{98, 99, 100, 101, 102}, []float64{108, 109, 110, 111, 112})
	assert.Equal(t, []float64{7, 10, 13}, []float64{c.Low, c.Shift, c.High})
}

// TestTies checks p-values against a count of every way to deal the runs into two sets.
func TestTies(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		size := 3 + random.IntN(3)
		values := make([]float64, size+5)
		levels := 2 + random.IntN(4)
		for i := range values {
			values[i] = float64(random.IntN(levels))
		}
		observed := leadOf(values, 1<<size-1)
		var ways, atMost, atLeast float64
		for set := range uint(1) << len(values) {
			if bits.OnesCount(set) != size {
				continue
			}
			ways++
			lead := leadOf(values, set)
			if lead <= observed {
				atMost++
			}
			if lead >= observed {
				atLeast++
			}
		}
		want := 1.0
		if observed < 0 {
			want = min(1, 2*atMost/ways)
		} else if observed > 0 {
			want = min(1, 2*atLeast/ways)
		}
		require.InDelta(t, want, Compare(values[:size], values[size:]).P, 1e-9, "%v, %d", values, size)
		require.InDelta(t, want, Compare(values[size:], values[:size]).P, 1e-9, "%v, %d", values, size)
	}
}

// leadOf returns in how many more pairs the values whose bits are set are above the others than below.
func leadOf(values []float64, set uint) (lead int) {
	for i := range values {
		for j := range values {
			if set>>i&1 == 1 && set>>j&1 == 0 {
				lead += cmp.Compare(values[i], values[j])
			}
		}
	}
	return lead
}
