package stats

import (
	"encoding/binary"
	"iter"
	"math"
	"math/bits"

	"github.com/traceconvert/trace-convert/sinks/internal/table"
)

// samples keeps every value, because medians are exact. Each is stored as its
// distance from the first, which for durations takes two or three bytes.
type samples struct {
	count, total    int64
	first, min, max int64
	packed          []byte
}

func (s *samples) add(v int64) {
	if s.count++; s.count == 1 {
		s.first, s.min, s.max = v, v, v
	} else {
		s.min, s.max, s.packed = min(s.min, v), max(s.max, v), binary.AppendVarint(s.packed, v-s.first)
	}
	s.total = addSaturating(s.total, v)
}

func addSaturating(a, b int64) int64 {
	if b > 0 && a > math.MaxInt64-b {
		return math.MaxInt64
	}
	return a + b
}

func (s *samples) values() iter.Seq[int64] {
	return func(yield func(int64) bool) {
		for rest, ok := s.packed, yield(s.first); ok && len(rest) > 0; {
			v, n := binary.Varint(rest)
			rest, ok = rest[n:], yield(s.first+v)
		}
	}
}

// nth returns the value that would be at index n if they were sorted. It narrows
// a histogram down to that value, and so needs no copy to sort.
func (s *samples) nth(n int64) int64 {
	const bucketBits = 10
	low, width := s.min, bits.Len64(uint64(s.max-s.min))
	for width > 0 {
		width = max(width-bucketBits, 0)
		var buckets [1 << bucketBits]int64
		for v := range s.values() {
			if bucket := uint64(v-low) >> width; v >= low && bucket < uint64(len(buckets)) {
				buckets[bucket]++
			}
		}
		bucket := 0
		for ; n >= buckets[bucket]; bucket++ {
			n -= buckets[bucket]
		}
		low += int64(bucket) << width
	}
	return low
}

// The figures below are empty cells if there are no values.

func (s *samples) figure(value func() table.Value) table.Value {
	if s.count == 0 {
		return table.Value{}
	}
	return value()
}

func (s *samples) mean() table.Value { return table.Float(float64(s.total) / float64(s.count)) }

func (s *samples) least() table.Value {
	return s.figure(func() table.Value { return table.Int(s.min) })
}
func (s *samples) most() table.Value { return s.figure(func() table.Value { return table.Int(s.max) }) }

// median averages the middle two of an even number.
func (s *samples) median() table.Value {
	return s.figure(func() table.Value { return table.Float(float64(s.nth((s.count-1)/2))/2 + float64(s.nth(s.count/2))/2) })
}

// p95 is the value of the nearest rank.
func (s *samples) p95() table.Value {
	return s.figure(func() table.Value { return table.Int(s.nth((95*s.count+99)/100 - 1)) })
}

// deviation is that of a sample, and 0 for one value.
func (s *samples) deviation() table.Value {
	return s.figure(func() table.Value {
		mean, squares := float64(s.total)/float64(s.count), 0.0
		for v := range s.values() {
			squares += (float64(v) - mean) * (float64(v) - mean)
		}
		return table.Float(math.Sqrt(squares / float64(max(s.count-1, 1))))
	})
}
