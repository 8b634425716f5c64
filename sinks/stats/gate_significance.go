package stats

import "github.com/traceconvert/trace-convert/internal/runs"

// A measure is one figure, such as a kernel's mean or the total GPU time, in each run that has it.
type measure sides[[]float64]

func (m measure) medians() (before, after float64) {
	return runs.Median(m.before), runs.Median(m.after)
}

// growth returns the growth of the median, in percent.
func (m measure) growth() float64 { return percentGrowth(m.medians()) }

func percentGrowth(before, after float64) float64 { return 100 * (after/before - 1) }

// A judgement is what the gate makes of a measure.
type judgement struct {
	// isSignificant says that it has moved by more than chance would move it.
	isSignificant bool
	// exceedsLimit says that it is significant, and has grown by more than the limit.
	exceedsLimit bool
}

// judge decides every measure that the gate looks at. isBeyondSpread is the answer of the rules
// for single runs, which look at the spread within a run.
func (m measure) judge(isBeyondSpread bool, limit float64) judgement {
	return judgement{isSignificant: isBeyondSpread, exceedsLimit: isBeyondSpread && m.growth() > limit}
}
