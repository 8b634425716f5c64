package collective

import (
	"cmp"
	"slices"
)

// pairInOrder lines up sequences with the first, each at the offset at which most of its kernels
// overlap. It returns the kernels at each place in that order, and the sequences that fit nowhere.
func pairInOrder(c *channel, sequences []sequence) (sets [][]*Kernel, rest []sequence) {
	type placed struct {
		kernels sequence
		first   int // the place of its first kernel
	}
	reference := sequences[0]
	all := []placed{{kernels: reference}}
	from, to := 0, len(reference)
	for _, s := range sequences[1:] {
		offset, found := bestOffset(c, reference, s)
		if !found {
			rest = append(rest, s)
			continue
		}
		all = append(all, placed{kernels: s, first: offset})
		from, to = min(from, offset), max(to, offset+len(s))
	}
	if len(all) == 1 {
		return nil, rest
	}
	for place := from; place < to; place++ {
		set := make([]*Kernel, 0, len(all))
		for _, s := range all {
			if i := place - s.first; i >= 0 && i < len(s.kernels) {
				set = append(set, s.kernels[i])
			}
		}
		sets = append(sets, set)
	}
	return sets, rest
}

// bestOffset returns the place in reference of the first kernel of s at which most kernels
// overlap. Among equals it takes the one whose ends are closest.
func bestOffset(c *channel, reference, s sequence) (offset int, found bool) {
	// A GPU runs few kernels of one channel at once. This bounds the work if an input says otherwise.
	const mostOverlaps = 64
	type vote struct{ overlaps, endDistance int64 }
	votes := map[int]vote{}
	first := 0
	for i, k := range s {
		for first < len(reference) && reference[first].End <= k.Start {
			first++
		}
		for j := first; j < min(len(reference), first+mostOverlaps) && reference[j].Start < k.End; j++ {
			if other := reference[j]; overlap(k, other) && c.sameSize(k, other) {
				v := votes[j-i]
				votes[j-i] = vote{overlaps: v.overlaps + 1, endDistance: v.endDistance + abs(k.End-other.End)}
			}
		}
	}
	var best vote
	for candidate, v := range votes {
		order := cmp.Or(cmp.Compare(best.overlaps, v.overlaps), cmp.Compare(v.endDistance, best.endDistance), cmp.Compare(candidate, offset))
		if order < 0 {
			best, offset = v, candidate
		}
	}
	return offset, len(votes) > 0
}

// runningTogether returns the most kernels that run at one instant. It reuses the slice.
func runningTogether(kernels []*Kernel) []*Kernel {
	kernels = slices.DeleteFunc(kernels, func(k *Kernel) bool { return k.Duration() == 0 })
	starts, ends := make([]int64, len(kernels)), make([]int64, len(kernels))
	for i, k := range kernels {
		starts[i], ends[i] = k.Start, k.End
	}
	slices.Sort(starts)
	slices.Sort(ends)
	var instant int64
	most, ended := 0, 0
	for i, start := range starts {
		for ends[ended] <= start {
			ended++
		}
		if running := i + 1 - ended; running > most {
			most, instant = running, start
		}
	}
	return slices.DeleteFunc(kernels, func(k *Kernel) bool { return k.Start > instant || k.End <= instant })
}

// endingTogether returns the kernels that run at one instant and end with the middle one of
// those. It reuses the slice.
func endingTogether(kernels []*Kernel) []*Kernel {
	kernels = runningTogether(kernels)
	if len(kernels) == 0 {
		return nil
	}
	slices.SortStableFunc(kernels, byEnd)
	middle := kernels[len(kernels)/2]
	return slices.DeleteFunc(kernels, func(k *Kernel) bool { return !endTogether(k, middle) })
}

func byEnd(a, b *Kernel) int { return cmp.Compare(a.End, b.End) }
