package spill

import (
	"cmp"
	"math/bits"
	"slices"
)

// A radixIndex sorts the keys of one run. The keys of a run lie close together,
// so two or three counting passes do what takes fourteen rounds of comparisons.
type radixIndex struct {
	entries, scratch []entry
	lowest, highest  uint64
	sorted           bool
}

// An entry is the key of a record, and its place in the run.
type entry struct {
	Key
	offset, size uint32
}

func (x *radixIndex) reset() {
	x.entries, x.lowest, x.highest, x.sorted = x.entries[:0], ^uint64(0), 0, true
}

func (x *radixIndex) add(k Key, offset, size int) {
	if n := len(x.entries); x.sorted && n > 0 {
		last := &x.entries[n-1]
		x.sorted = last.Hi < k.Hi || last.Hi == k.Hi && last.Lo <= k.Lo
	}
	x.lowest, x.highest = min(x.lowest, k.Hi), max(x.highest, k.Hi)
	x.entries = append(x.entries, entry{})
	e := &x.entries[len(x.entries)-1] // filled in place, since a copy would wait for its own fields
	e.Key, e.offset, e.size = k, uint32(offset), uint32(size)
}

const maxDigitBits = 11

// sort returns the entries by key, and equal keys by offset.
func (x *radixIndex) sort() []entry {
	x.scratch = slices.Grow(x.scratch[:0], len(x.entries))[:len(x.entries)]
	if width := bits.Len64(x.highest - x.lowest); width > 0 {
		passes := (width + maxDigitBits - 1) / maxDigitBits
		digit := (width + passes - 1) / passes
		for shift := 0; shift < width; shift += digit {
			x.pass(uint(shift), 1<<digit-1)
		}
	}
	sortTies(x.entries)
	return x.entries
}

// pass is a stable counting sort by one digit of Hi.
func (x *radixIndex) pass(shift uint, mask uint64) {
	const buckets = 1 << maxDigitBits
	var next [buckets]uint32
	from, to, lowest := x.entries, x.scratch, x.lowest
	for i := range from {
		next[(from[i].Hi-lowest)>>(shift&63)&mask%buckets]++
	}
	var sum uint32
	for i, n := range next[:mask+1] {
		next[i], sum = sum, sum+n
	}
	for i := range from {
		slot := &next[(from[i].Hi-lowest)>>(shift&63)&mask%buckets]
		to[*slot] = from[i]
		*slot++
	}
	x.entries, x.scratch = to, from
}

// sortTies orders each stretch of equal Hi.
func sortTies(entries []entry) {
	for i := 0; i < len(entries); {
		end, sorted := i+1, true
		for ; end < len(entries) && entries[end].Hi == entries[i].Hi; end++ {
			sorted = sorted && entries[end-1].Lo <= entries[end].Lo
		}
		if !sorted {
			sortByLo(entries[i:end])
		}
		i = end
	}
}

// sortByLo sorts entries that come by offset. Nearly always there are only a few.
func sortByLo(entries []entry) {
	const few = 24
	if len(entries) > few {
		slices.SortFunc(entries, func(a, b entry) int {
			return cmp.Or(cmp.Compare(a.Lo, b.Lo), cmp.Compare(a.offset, b.offset))
		})
		return
	}
	for i := 1; i < len(entries); i++ {
		next, at := entries[i], i
		for ; at > 0 && entries[at-1].Lo > next.Lo; at-- {
			entries[at] = entries[at-1]
		}
		entries[at] = next
	}
}
