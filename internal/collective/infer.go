package collective

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

// leastRepeats is the number of times that ends must coincide before that is taken for a group.
const leastRepeats = 3

// matchInferred matches kernels whose peers are not recorded. Groups run side by side and
// pipeline stages talk in pairs, so here only kernels whose ends coincide are matched.
func (m *matcher) matchInferred(c *channel) {
	if len(c.sequences) == 2 && m.matchTwo(c) {
		return
	}
	// A process group usually has a stream of its own.
	m.matchSteadyGroups(c, splitByStream(c.sequences, leastRepeats), leastRepeats)
	m.matchSteadyGroups(c, unmatched(c.sequences), min(leastRepeats, len(c.sequences[0])))
	m.matchRecurringSets(c, unmatched(c.sequences))
}

// matchTwo matches the only two GPUs of a channel in order, and reports whether that
// explains a third of their kernels, which chance does not.
func (m *matcher) matchTwo(c *channel) bool {
	sets, _ := pairInOrder(c, c.sequences)
	var pairs [][]*Kernel
	for _, kernels := range sets {
		if kernels = endingTogether(kernels); len(kernels) == 2 {
			pairs = append(pairs, kernels)
		}
	}
	if 3*len(pairs) < len(c.sequences[1]) {
		return false
	}
	for _, pair := range pairs {
		m.accept(pair, true)
	}
	return true
}

// unmatched returns what is left of each sequence, the longest first.
func unmatched(sequences []sequence) (rest []sequence) {
	for _, s := range sequences {
		var left sequence
		for _, k := range s {
			if k.Collective == Unmatched {
				left = append(left, k)
			}
		}
		if len(left) > 0 {
			rest = append(rest, left)
		}
	}
	sortLongestFirst(rest)
	return rest
}

// An ending is a kernel, and the index of its sequence.
type ending struct {
	*Kernel
	sequence int
}

func sortedEndings(sequences []sequence) (endings []ending) {
	for i, s := range sequences {
		endings = slices.Grow(endings, len(s))
		for _, k := range s {
			endings = append(endings, ending{Kernel: k, sequence: i})
		}
	}
	slices.SortFunc(endings, func(a, b ending) int {
		if a.End != b.End {
			return cmp.Compare(a.End, b.End)
		}
		return cmp.Or(cmp.Compare(a.sequence, b.sequence), cmp.Compare(a.Start, b.Start))
	})
	return endings
}

// endingsNear returns the endings that may coincide with a kernel's. Their number is bounded,
// so that the work stays linear whatever the input.
func endingsNear(endings []ending, k *Kernel, most int) []ending {
	find := func(end int64) int {
		i, _ := slices.BinarySearchFunc(endings, end, func(e ending, end int64) int { return cmp.Compare(e.End, end) })
		return i
	}
	tolerance, own := endTolerance(k.Duration()), find(k.End)
	return endings[max(find(k.End-tolerance), own-most):min(find(k.End+tolerance+1), own+most)]
}

// matchSteadyGroups finds the sequences that end together nearly always and at least some
// times, and matches them in order.
func (m *matcher) matchSteadyGroups(c *channel, sequences []sequence, least int) {
	endings := sortedEndings(sequences)
	taken := make([]bool, len(sequences))
	for leader := range sequences {
		if taken[leader] {
			continue
		}
		group := []sequence{sequences[leader]}
		gpus := map[int32]bool{m.gpuOf(sequences[leader][0]): true}
		for _, peer := range steadyPeers(c, sequences, leader, endings, least) {
			if gpu := m.gpuOf(sequences[peer][0]); !taken[peer] && !gpus[gpu] {
				taken[peer], gpus[gpu] = true, true
				group = append(group, sequences[peer])
			}
		}
		taken[leader] = len(group) > 1
		sets, _ := pairInOrder(c, group)
		for _, kernels := range sets {
			if kernels = endingTogether(kernels); len(kernels) > 1 {
				m.accept(kernels, len(kernels) == len(group))
			}
		}
	}
}

// steadyPeers returns the sequences that end a kernel with nine in ten of the leader's, as far
// as their captures go. It judges by a sample.
func steadyPeers(c *channel, sequences []sequence, leader int, endings []ending, least int) (peers []int) {
	sample := sampleOf(sequences[leader], 64)
	type tally struct {
		lags   []int64 // of its ends behind the leader's
		latest *Kernel
	}
	tallies := map[int]tally{}
	for _, k := range sample {
		for _, e := range endingsNear(endings, k, 4*len(sequences)) {
			if t := tallies[e.sequence]; t.latest != k && endTogether(k, e.Kernel) && c.sameSize(k, e.Kernel) {
				tallies[e.sequence] = tally{lags: append(t.lags, e.End-k.End), latest: k}
			}
		}
	}
	scatters := map[int]int64{}
	leastScatter := int64(math.MaxInt32)
	for _, peer := range slices.Sorted(maps.Keys(tallies)) {
		s, chances := sequences[peer], 0
		for _, k := range sample {
			if k.End > s[0].Start && k.Start < s[len(s)-1].End {
				chances++
			}
		}
		hits := len(tallies[peer].lags)
		if peer != leader && hits >= least && 10*hits >= 9*chances {
			peers = append(peers, peer)
			scatters[peer] = scatter(tallies[peer].lags)
			leastScatter = min(leastScatter, scatters[peer])
		}
	}
	// A group that runs in step with the leader's ends near it too, but far less evenly than its own members.
	const usualScatter = 10_000
	return slices.DeleteFunc(peers, func(peer int) bool { return scatters[peer] > usualScatter+4*leastScatter })
}

// scatter returns the mean distance of values from their median. It sorts them.
func scatter(values []int64) int64 {
	middle := median(values)
	var sum int64
	for _, v := range values {
		sum += abs(v - middle)
	}
	return sum / int64(len(values))
}

// sampleOf returns kernels from all over a sequence, at uneven distances so that the
// sample does not follow the period of a loop.
func sampleOf(s sequence, size int) sequence {
	if len(s) <= size {
		return s
	}
	sample := make(sequence, size)
	for i := range sample {
		sample[i] = s[i*len(s)/size+i*i%(len(s)/size)]
	}
	return sample
}

// matchRecurringSets serves GPUs that talk to several groups in turn, as a pipeline's stages do.
// It takes kernels that end together, if the same GPUs do so often. Such groups are not certain.
func (m *matcher) matchRecurringSets(c *channel, sequences []sequence) {
	type candidate struct {
		kernels  []*Kernel
		members  int32
		shortest int // the length of the shortest of their sequences
	}
	var candidates []candidate
	repeats := map[int32]int{}
	endings := sortedEndings(sequences)
	used := make([]bool, len(endings))
	joined := make([]*Kernel, len(sequences)) // by sequence, the first kernel of the latest set that it joined
	for i, first := range endings {
		if used[i] {
			continue
		}
		set := candidate{kernels: []*Kernel{first.Kernel}, shortest: len(sequences[first.sequence])}
		joined[first.sequence] = first.Kernel
		latestEnd := first.End + endTolerance(first.Duration())
		for j := i + 1; j < min(len(endings), i+4*len(sequences)) && endings[j].End <= latestEnd; j++ {
			if e := endings[j]; !used[j] && joined[e.sequence] != first.Kernel && endTogether(first.Kernel, e.Kernel) && c.sameSize(first.Kernel, e.Kernel) {
				used[j], joined[e.sequence] = true, first.Kernel
				set.kernels = append(set.kernels, e.Kernel)
				set.shortest = min(set.shortest, len(sequences[e.sequence]))
			}
		}
		if len(set.kernels) > 1 {
			set.members = m.memberSet(set.kernels)
			repeats[set.members]++
			candidates = append(candidates, set)
		}
	}
	for _, set := range candidates {
		if n := repeats[set.members]; n >= leastRepeats && 4*n >= set.shortest {
			m.accept(set.kernels, false)
		}
	}
}
