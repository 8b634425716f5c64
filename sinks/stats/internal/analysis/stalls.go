package analysis

import (
	"cmp"
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/cycles"
)

// A Breakdown divides the time of a process's traced waves by cause.
type Breakdown struct {
	Process event.ProcessID
	Waves   TracedWaves
	// Causes has the cycles that the selected instructions own, and the waves' rest.
	Causes cycles.Causes
	// WithoutText is the cycles of instructions whose text is not known. Among those, waits
	// and barriers count as cycles.Other, and the stalls of matrix instructions as cycles.StallVALU.
	WithoutText int64
	// ExplainedSamples counts the PC samples that have a cause, and UnexplainedSamples the others.
	ExplainedSamples, UnexplainedSamples int64
}

// WavesTime returns the cycles of all causes. Unless some waves are partial, that is the
// sum of the waves' durations.
func (b *Breakdown) WavesTime() int64 { return b.Causes.Total() }

// HasCode reports whether the instructions are known for most of the cycles.
func (b *Breakdown) HasCode() bool { return 2*b.WithoutText < b.WavesTime() }

// A CauseCycles is the cycles of one cause.
type CauseCycles struct {
	Cause  cycles.Cause
	Cycles int64
}

// RankCauses returns the causes that have cycles, the largest first.
func RankCauses(causes *cycles.Causes) []CauseCycles {
	var ranked []CauseCycles
	for cause := range cycles.CauseCount {
		if causes[cause] != 0 {
			ranked = append(ranked, CauseCycles{Cause: cause, Cycles: causes[cause]})
		}
	}
	slices.SortStableFunc(ranked, func(a, b CauseCycles) int { return cmp.Compare(b.Cycles, a.Cycles) })
	return ranked
}

// Stalls gives every cycle of the traced waves its cause.
type Stalls struct {
	// ByProcess is set by Finish. A process that is no thread trace has no cycles.
	ByProcess []Breakdown

	code *Code
}

// NewStalls returns the collector of the cycles' causes.
func NewStalls(p *Pass) *Stalls { return &Stalls{code: Use(p, NewCode)} }

// Add implements [Collector]. All that Stalls needs is gathered by [Code].
func (*Stalls) Add(*event.Batch) {}

// Finish implements [Collector].
func (s *Stalls) Finish() {
	s.ByProcess = make([]Breakdown, len(s.code.Waves))
	for id, waves := range s.code.Waves {
		b := Breakdown{Process: event.ProcessID(id), Waves: waves, Causes: s.code.ByProcess[id].Causes}
		b.Causes[cycles.Other] += waves.Rest
		s.ByProcess[id] = b
	}
	for _, i := range s.code.Instructions {
		b := &s.ByProcess[i.Process]
		b.WithoutText += i.Code.WithoutText
		explained := s.code.explainedSamples(i)
		b.ExplainedSamples += explained
		b.UnexplainedSamples += i.Cost.Samples - explained
	}
}

// OfLines returns the cycles that a process's instructions own from one line to another,
// such as those of a loop and the loops within it.
func (s *Stalls) OfLines(process event.ProcessID, first, last int64) (causes cycles.Causes) {
	for _, i := range s.code.Instructions {
		if i.Process == process && first <= i.Code.Line && i.Code.Line <= last {
			causes.Add(&i.Cost.Causes)
		}
	}
	return causes
}
