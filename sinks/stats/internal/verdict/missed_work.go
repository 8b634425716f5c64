package verdict

import (
	"slices"

	"github.com/traceconvert/trace-convert/internal/human"
)

const (
	// leastTrailingSteps is the number of last steps without GPU work that suggests lost records.
	// One is usual, as a profiler often stops just after a step has begun.
	leastTrailingSteps = 2
	// suspectQueuedPercent is the share of a step from which idling with work queued needs a
	// caveat. The gaps between queued kernels seldom add up to so much.
	suspectQueuedPercent = 25
)

// Shortfall returns a sentence that says why the capture may lack GPU work, or "" if nothing suggests it.
func (c Capture) Shortfall() string {
	const consequence = ", so idle time may be work that it missed."
	stopsEarly := c.TrailingSteps >= leastTrailingSteps
	earlyStop := "GPU records stop " + human.Plural(int64(c.TrailingSteps), "step") + " early"
	switch {
	case stopsEarly && (c.HasLosses || c.MayHaveLosses):
		return "The capture is partial (" + earlyStop + ")" + consequence
	case c.HasLosses:
		return "The capture is partial (records were lost)" + consequence
	case stopsEarly:
		return "The capture may be partial (" + earlyStop + ")" + consequence
	case c.MayHaveLosses:
		return "The capture may be partial (its profiler says so)" + consequence
	}
	return ""
}

// missedWorkSentence says that idle time may not be idle, if there is reason to think so.
func (v *Verdict) missedWorkSentence() string {
	c := v.Capture
	if shortfall := c.Shortfall(); shortfall != "" {
		return shortfall
	}
	if !c.TellsWhyIdle() {
		return "" // another sentence says that idle time has no known cause
	}
	if slices.ContainsFunc(v.Steps[:min(len(v.Steps), MostFamilies)], Steps.idlesLongWithWorkQueued) {
		return "The idle time may be work that the capture missed, such as a graph's or another process's."
	}
	return ""
}

func (s Steps) idlesLongWithWorkQueued() bool {
	return s.Median.Queued > 0 && 100*float64(s.Median.Queued) >= suspectQueuedPercent*float64(s.Median.Wall())
}
