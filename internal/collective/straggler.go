package collective

import (
	"encoding/json"
	"math"
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/dialect"
)

// An Answer says whether one rank is the one that the others wait for.
type Answer uint8

// The answers.
const (
	// OneRank: fewer than two GPUs communicate, so there is no question.
	OneRank Answer = iota
	// TooPartial: too few kernels were matched with certainty, or the clocks seem to disagree,
	// or ranks are missing and none of the rest stands out.
	TooPartial
	// TooShort: there are too few collectives to tell a pattern from chance.
	TooShort
	// NoneStandsOut: the waiting is small, or has many causes.
	NoneStandsOut
	// StandsOut: the others wait for Finding.GPU.
	StandsOut
)

// A Doubt is the reason for TooPartial or TooShort.
type Doubt uint8

// The doubts.
const (
	// TooFew: too few collectives were captured, or matched with certainty.
	TooFew Doubt = iota
	// MayBeChance: one rank is late by much, but in too few of its collectives.
	MayBeChance
	// MayBeClock: one rank is late, but also ends late.
	MayBeClock
	// MayBeOthers: no rank stands out in the part of the job that could be judged.
	MayBeOthers
)

// A Finding is an answer, with the measurements behind it.
type Finding struct {
	Answer Answer
	Doubt  Doubt
	// GPUs counts those that communicate. WorldSize is the job's number of ranks, or 0 if it is not recorded.
	GPUs, WorldSize int
	// Kernels counts the communication kernels, and Unmatched those among them whose peers were not found.
	Kernels, Unmatched int
	// Collectives counts the matched ones, and Wait sums what all GPUs waited in them.
	Collectives int
	Wait        int64

	// GPU caused the most waiting. Only with StandsOut may it be called the cause of anything.
	// The fields from here on are zero if no waiting could be traced.
	GPU GPU
	// It came last in CameLast of its Joined collectives.
	CameLast, Joined int
	// WaitedFor sums what the others waited when it came last.
	WaitedFor int64
	// Caused is the part of Wait that goes back to it, also through the ranks that it delayed.
	Caused int64
}

// What it takes to stand out.
const (
	leastCollectives = 16   // that the rank is judged on
	leastCertain     = 0.75 // the share of kernels in certain collectives, while all GPUs are captured
	leastShare       = 0.25 // of the waiting that is traced
	leastLead        = 2    // times the waiting that the next rank causes
	leastDelay       = 0.01 // its own lateness, as a share of the time that is judged
	mostChance       = 0.01 // that any of equal ranks looks this late
)

func (m *Matching) straggler(selected func(*Kernel) bool) Finding {
	f := Finding{WorldSize: WorldSize(m.trace)}
	certain := m.countKernels(&f, selected)
	var delays []delay
	for _, d := range m.traceDelays() {
		if !slices.ContainsFunc(d.Kernels, func(k *Kernel) bool { return !selected(k) }) {
			delays = append(delays, d)
		}
	}
	suspect, isAhead := m.findSuspect(&f, delays)
	if f.Caused > 0 {
		m.countArrivals(&f, selected)
	}
	trials := m.trialsOf(suspect, delays)
	isLate := isAhead && float64(trials.observed) >= leastDelay*float64(trials.span)
	hasFewTrials := trials.count < leastCollectives
	switch {
	case f.GPUs < 2:
		f.Answer = OneRank
	case certain < leastCertain:
		f.Answer = TooPartial
	case isLate && trials.mayBeClock():
		f.Answer, f.Doubt = TooPartial, MayBeClock
	case hasFewTrials && f.Joined < leastCollectives:
		f.Answer = TooShort
	case isLate && (hasFewTrials || trials.chance()*float64(f.GPUs) > mostChance):
		f.Answer, f.Doubt = TooShort, MayBeChance
	case isLate:
		f.Answer = StandsOut
	case hasFewTrials, f.GPUs < f.WorldSize:
		f.Answer, f.Doubt = TooPartial, MayBeOthers
	default:
		f.Answer = NoneStandsOut
	}
	return f
}

// countKernels fills in the counts of f. It returns the share of kernels that are in certain
// collectives, among those of the time in which all GPUs communicate.
func (m *Matching) countKernels(f *Finding, selected func(*Kernel) bool) (certainShare float64) {
	type span struct{ start, end int64 }
	spans := map[int32]span{}
	m.eachKernel(selected, func(k *Kernel) {
		s, seen := spans[m.gpuOf(k)]
		if !seen {
			s = span{start: k.Start, end: k.End}
		}
		spans[m.gpuOf(k)] = span{start: min(s.start, k.Start), end: max(s.end, k.End)}
		f.Kernels++
		f.Wait += m.Wait(k)
		if k.Collective == Unmatched {
			f.Unmatched++
		} else if m.Collectives[k.Collective].Last() == k {
			f.Collectives++
		}
	})
	f.GPUs = len(spans)
	common := span{start: math.MinInt64, end: math.MaxInt64}
	for _, s := range spans {
		common = span{start: max(common.start, s.start), end: min(common.end, s.end)}
	}
	all, certain := 0, 0
	m.eachKernel(selected, func(k *Kernel) {
		if k.End > common.start && k.Start < common.end {
			all++
			if k.Collective != Unmatched && m.Collectives[k.Collective].isCertain {
				certain++
			}
		}
	})
	return float64(certain) / float64(max(all, 1))
}

func (m *Matching) eachKernel(selected func(*Kernel) bool, do func(*Kernel)) {
	for _, kernels := range m.tracks {
		for i := range kernels {
			if selected(&kernels[i]) {
				do(&kernels[i])
			}
		}
	}
}

func (m *Matching) gpuOf(k *Kernel) int32 { return m.gpuOfTrack[k.Track] }

// findSuspect describes in f the GPU that caused the most waiting. It reports whether that is far ahead of the rest.
func (m *Matching) findSuspect(f *Finding, delays []delay) (suspect int32, isAhead bool) {
	caused := make([]int64, len(m.gpus))
	var total int64
	for _, d := range delays {
		for _, k := range d.Kernels {
			caused[d.origin] += m.Wait(k)
			total += m.Wait(k)
		}
	}
	if total == 0 {
		return 0, false
	}
	f.Caused = slices.Max(caused)
	suspect = int32(slices.Index(caused, f.Caused))
	f.GPU = m.gpus[suspect]
	caused[suspect] = 0
	return suspect, float64(f.Caused) >= leastShare*float64(total) && f.Caused >= leastLead*slices.Max(caused)
}

// countArrivals fills in how often the GPU of f came last, and what the others then waited.
func (m *Matching) countArrivals(f *Finding, selected func(*Kernel) bool) {
	m.eachKernel(selected, func(k *Kernel) {
		if k.Collective == Unmatched || m.gpus[m.gpuOf(k)] != f.GPU {
			return
		}
		f.Joined++
		if c := &m.Collectives[k.Collective]; c.Last() == k {
			f.CameLast++
			for _, other := range c.Kernels {
				f.WaitedFor += m.Wait(other)
			}
		}
	})
}

// WorldSize returns the largest number of ranks that an input states, or 0.
func WorldSize(t *event.Trace) (size int) {
	for _, in := range t.Inputs {
		for _, member := range in.Members {
			var info struct {
				WorldSize int `json:"world_size"`
			}
			if member.Key == dialect.DistributedInfo && json.Unmarshal(member.Value, &info) == nil {
				size = max(size, info.WorldSize)
			}
		}
	}
	return size
}
