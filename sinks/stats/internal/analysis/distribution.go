package analysis

import (
	"encoding/binary"
	"iter"
	"math"
	"math/bits"
	"slices"
)

// A Distribution is a list of values and their statistics. The zero value is empty.
//
// It keeps every value, because medians are exact. Each is stored as its distance
// from the first, which for durations takes two or three bytes.
type Distribution struct {
	// Total stops at the largest int64. Min and Max are 0 if there are no values.
	Count, Total, Min, Max int64

	first  int64
	packed []byte // the values after the first, as varints
	// stated is nil unless the figures come from summaries, which have no values.
	stated *statedFigures
}

// Add adds a value.
func (d *Distribution) Add(v int64) {
	if d.Count == 0 {
		*d = Distribution{Count: 1, Total: v, Min: v, Max: v, first: v}
		return
	}
	d.Count++
	d.Total = addSaturating(d.Total, v)
	d.Min = min(d.Min, v)
	d.Max = max(d.Max, v)
	d.packed = binary.AppendVarint(d.packed, v-d.first)
}

func addSaturating(a, b int64) int64 {
	if b > 0 && a > math.MaxInt64-b {
		return math.MaxInt64
	}
	return a + b
}

// Mean returns the mean, or NaN if there are no values.
func (d *Distribution) Mean() float64 { return float64(d.Total) / float64(d.Count) }

// Median returns the middle value or the mean of the middle two, or NaN if there
// are no values.
func (d *Distribution) Median() float64 {
	if d.stated != nil {
		return d.stated.median
	}
	if d.Count == 0 {
		return math.NaN()
	}
	lower, isRepeated := d.nth((d.Count - 1) / 2)
	if d.Count%2 == 1 || isRepeated {
		return float64(lower)
	}
	upper := d.Max
	for v := range d.values() {
		if v > lower {
			upper = min(upper, v)
		}
	}
	return float64(float64(lower)/2) + float64(float64(upper)/2)
}

// P95 returns the 95th percentile by the nearest rank, or 0 if there are no values.
func (d *Distribution) P95() int64 { return d.Percentile(95) }

// Percentile returns a percentile from 1 to 100 by the nearest rank, or 0 if there are no values.
func (d *Distribution) Percentile(percent int64) int64 {
	if !d.HasValues() {
		return 0
	}
	rank := (percent*d.Count + 99) / 100
	value, _ := d.nth(rank - 1)
	return value
}

// Deviation returns the standard deviation of a sample. It is 0 for one value and
// NaN for none.
func (d *Distribution) Deviation() float64 {
	if d.stated != nil {
		return d.stated.deviation
	}
	if d.Count == 0 {
		return math.NaN()
	}
	mean := d.Mean()
	squares := 0.0
	for v := range d.values() {
		distance := float64(v) - mean
		squares += float64(distance * distance) // without the conversion Arm fuses * and +, and rounds differently
	}
	return math.Sqrt(squares / float64(max(d.Count-1, 1)))
}

// values yields the values in the order in which they came. There must be one.
func (d *Distribution) values() iter.Seq[int64] {
	return func(yield func(int64) bool) {
		if !yield(d.first) {
			return
		}
		for rest := d.packed; len(rest) > 0; {
			distance, size := binary.Varint(rest)
			rest = rest[size:]
			if !yield(d.first + distance) {
				return
			}
		}
	}
}

// fewValues is the most values that are sorted. For so few, a histogram costs more.
const fewValues = 64

// nth returns the value that would be at index n if they were sorted, and whether
// the one after it is the same.
func (d *Distribution) nth(n int64) (value int64, isRepeated bool) {
	if d.Count > fewValues {
		return d.nthByHistogram(n)
	}
	sorted := make([]int64, 0, fewValues)
	for v := range d.values() {
		sorted = append(sorted, v)
	}
	slices.Sort(sorted)
	return sorted[n], n+1 < d.Count && sorted[n+1] == sorted[n]
}

// nthByHistogram narrows a histogram down to the value, and so needs no copy to sort.
func (d *Distribution) nthByHistogram(n int64) (value int64, isRepeated bool) {
	const bucketBits = 11
	// The value is the n-th of the inRange values from low to low + 1<<rangeBits.
	low := d.Min
	inRange := d.Count
	for rangeBits := bits.Len64(uint64(d.Max - d.Min)); rangeBits > 0; {
		rangeBits = max(rangeBits-bucketBits, 0)
		var buckets [1 << bucketBits]int64
		for v := range d.values() {
			bucket := uint64(v-low) >> rangeBits
			if v >= low && bucket < uint64(len(buckets)) {
				buckets[bucket]++
			}
		}
		bucket := 0
		for n >= buckets[bucket] {
			n -= buckets[bucket]
			bucket++
		}
		low += int64(bucket) << rangeBits
		inRange = buckets[bucket]
	}
	return low, n+1 < inRange
}
