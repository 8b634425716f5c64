package collective

import (
	"cmp"
	"math"
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
)

// Clocks says how the clocks of some inputs differ.
type Clocks struct {
	// Shifts has what must be added to an input's times to put them on the clock of the first.
	Shifts map[*event.Input]int64
	// Unlinked lists the inputs that no chain of collectives ties to the first.
	Unlinked []*event.Input
	// Disagreement is by how much the collectives of two inputs still end apart, at the median,
	// in the group where that is most.
	Disagreement int64
}

// Offsets compares the clocks of inputs by their collectives, whose kernels end together. It
// needs no shared clock: two GPUs are taken for peers if, at one offset in the order of their
// kernels and no other, sizes and the spacing of ends agree. Groups that share an input form a chain.
func Offsets(t *event.Trace, log *Log, inputs []*event.Input) Clocks {
	var links []link
	for _, c := range newLayout(t, log).channels {
		links = append(links, findLinks(t, c, c.sequences)...)
		if streams := splitByStream(c.sequences, leastShared); !c.isRecorded && len(streams) > len(c.sequences) {
			links = append(links, findLinks(t, c, streams)...)
		}
	}
	return chain(links, inputs)
}

// A link says how far the clock of one input is ahead of another's.
type link struct {
	from, to *event.Input
	fit
}

// findLinks compares each sequence with one of each group that has been found so far.
func findLinks(t *event.Trace, c *channel, sequences []sequence) (links []link) {
	var leaders []sequence
	for _, s := range sequences {
		if len(s) < leastShared {
			continue
		}
		best := link{}
		for _, leader := range leaders {
			f, found := fitEnds(c, leader, s)
			if found && (best.to == nil || f.doubt < best.doubt) {
				best = link{from: leader.input(t), to: s.input(t), fit: f}
			}
		}
		if best.to == nil {
			leaders = append(leaders, s)
		} else if best.from != best.to {
			links = append(links, best)
		}
	}
	return links
}

// chain joins the inputs by their surest links.
func chain(links []link, inputs []*event.Input) Clocks {
	slices.SortStableFunc(links, func(a, b link) int { return cmp.Compare(a.doubt, b.doubt) })
	shifts := map[*event.Input]int64{inputs[0]: 0}
	isPlaced := func(in *event.Input) bool {
		_, placed := shifts[in]
		return placed
	}
	for {
		next := slices.IndexFunc(links, func(l link) bool { return isPlaced(l.from) != isPlaced(l.to) })
		if next < 0 {
			break
		}
		if l := links[next]; isPlaced(l.from) {
			shifts[l.to] = shifts[l.from] - l.ahead
		} else {
			shifts[l.from] = shifts[l.to] + l.ahead
		}
	}
	clocks := Clocks{Shifts: shifts, Unlinked: slices.DeleteFunc(slices.Clone(inputs), isPlaced)}
	for _, l := range links {
		if isPlaced(l.from) {
			clocks.Disagreement = max(clocks.Disagreement, abs(l.ahead+shifts[l.to]-shifts[l.from]))
		}
	}
	return clocks
}

const (
	// leastShared is the number of collectives that two captures must share.
	leastShared = 4
	// mostSpacings is the number of spacings between ends by which an offset is judged.
	mostSpacings = 24
	// resolution is added to each misfit, since some profilers round to microseconds.
	resolution = 1000
	// leastMargin is how many times worse than the best offset the next must fit.
	leastMargin = 2
)

// A fit is the result of lining up two sequences.
type fit struct {
	// ahead is the median difference of their ends, and doubt about its error.
	ahead int64
	doubt float64
}

// fitEnds tries each offset in the order of two sequences. It fails if none fits, and also if
// two do, as in a loop so regular that one turn looks like the next.
func fitEnds(c *channel, a, b sequence) (f fit, found bool) {
	best, next, bestOffset := math.Inf(1), math.Inf(1), 0
	for offset := leastShared - len(b); offset <= len(a)-leastShared; offset++ {
		x, y := shared(a, b, offset)
		switch m := misfit(c, x, y); {
		case m < best:
			best, next, bestOffset = m, best, offset
		case m < next:
			next = m
		}
	}
	if next <= leastMargin*best {
		return fit{}, false
	}
	a, b = shared(a, b, bestOffset)
	differences := make([]int64, len(a))
	for i := range a {
		differences[i] = b[i].End - a[i].End
	}
	f = fit{ahead: median(differences), doubt: best / math.Sqrt(float64(len(a)))}
	together := 0
	for i := range a {
		moved := Kernel{Start: b[i].Start - f.ahead, End: b[i].End - f.ahead}
		if endTogether(a[i], &moved) {
			together++
		}
	}
	return f, 4*together >= 3*len(a)
}

// shared returns the kernels that two sequences have at the same places, if b starts at offset in a.
func shared(a, b sequence, offset int) (sequence, sequence) {
	a, b = a[max(offset, 0):], b[max(-offset, 0):]
	n := min(len(a), len(b))
	return a[:n], b[:n]
}

// misfit returns by how much the spacings of ends differ in two sequences of one length, or
// infinity if they differ too much for peers. A quarter may be traffic with others.
func misfit(c *channel, a, b sequence) float64 {
	spacings := min(len(a)-1, mostSpacings)
	var buffer [mostSpacings]int64
	differences, spare := buffer[:0], spacings/4
	for n, i := 1, 0; n <= spacings; n++ {
		j := n * (len(a) - 1) / spacings
		difference := abs((a[j].End - a[i].End) - (b[j].End - b[i].End))
		if c.sameSize(a[j], b[j]) && difference <= 3*endTolerance(min(a[j].Duration(), b[j].Duration())) {
			differences = append(differences, difference)
		} else if n-len(differences) > spare {
			return math.Inf(1)
		}
		i = j
	}
	slices.Sort(differences)
	var sum int64
	for _, difference := range differences[:spacings-spare] {
		sum += difference
	}
	// A few spacings agree by chance more easily than many.
	fewness := 1 + float64(leastShared)/float64(spacings)
	return (float64(sum)/float64(spacings-spare) + resolution) * fewness
}
