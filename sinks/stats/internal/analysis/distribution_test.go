package analysis

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func distributionOf(values ...int64) *Distribution {
	d := &Distribution{}
	for _, v := range values {
		d.Add(v)
	}
	return d
}

func TestDistribution(t *testing.T) {
	for _, c := range []struct {
		values                  []int64
		mean, median, deviation float64
		min, max, p95           int64
	}{
		{values: []int64{7}, mean: 7, median: 7, deviation: 0, min: 7, max: 7, p95: 7},
		{values: []int64{5, 1, 3}, mean: 3, median: 3, deviation: 2, min: 1, max: 5, p95: 5},
		{values: []int64{2, -1}, mean: 0.5, median: 0.5, deviation: math.Sqrt(4.5), min: -1, max: 2, p95: 2},
		{values: []int64{4, 4, 8, 4}, mean: 5, median: 4, deviation: 2, min: 4, max: 8, p95: 8},
	} {
		d := distributionOf(c.values...)
		assert.Equal(t, []float64{c.mean, c.median, c.deviation}, []float64{d.Mean(), d.Median(), d.Deviation()}, c.values)
		assert.Equal(t, []int64{c.min, c.max, c.p95}, []int64{d.Min, d.Max, d.P95()}, c.values)
	}
}

func TestEmptyDistributionHasNoFigures(t *testing.T) {
	d := distributionOf()
	assert.True(t, math.IsNaN(d.Mean()) && math.IsNaN(d.Median()) && math.IsNaN(d.Deviation()))
}

func TestTotalSaturates(t *testing.T) {
	assert.Equal(t, int64(math.MaxInt64), distributionOf(math.MaxInt64-1, 5).Total)
}

func TestQuantilesEqualThoseOfASortedList(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		limit := rapid.SampledFrom([]int64{0, 3, 5000, 1 << 40, 1 << 62}).Draw(t, "limit")
		count := rapid.SampledFrom([]int{1, 2, fewValues, fewValues + 1, fewValues + 2, 200}).Draw(t, "count")
		values := rapid.SliceOfN(rapid.Int64Range(-limit, limit), count, count).Draw(t, "values")
		d := distributionOf(values...)
		slices.Sort(values)
		require.Equal(t, float64(values[(count-1)/2])/2+float64(values[count/2])/2, d.Median())
		require.Equal(t, values[int(math.Ceil(float64(count*95)/100))-1], d.P95())
	})
}

func TestDurationsTakeThreeBytesEach(t *testing.T) {
	var d Distribution
	for i := range int64(1000) {
		d.Add(50_000_000 + i*1000) // 50 to 51 ms
	}
	assert.LessOrEqual(t, len(d.packed), 3000)
}
