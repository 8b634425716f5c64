package own

import (
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
)

// processSteps says which of the trace's steps are those of one process.
type processSteps struct {
	first, end int // places in the list
	// wholeTrace is its one step if none were found, and otherwise zero.
	wholeTrace event.StepID
}

func stepsByProcess(t *event.Trace, steps []event.Step) []processSteps {
	byProcess := make([]processSteps, len(t.Processes))
	for i := range steps {
		p := &byProcess[t.Tracks[steps[i].Track].Process]
		if p.end == 0 {
			p.first = i
		}
		p.end = i + 1
		if steps[i].IsWholeTrace {
			p.wholeTrace = event.StepID(i + 1)
		}
	}
	return byProcess
}

// A stepTracker finds the step that owns what starts at a time. Times must not fall.
type stepTracker struct {
	trace   *event.Trace
	waiting []processSteps // by process, the steps that have not begun
	// These have the steps that have begun, the latest last. One that has ended leaves once
	// it is the last.
	ofProcess, ofThread [][]event.StepID
}

func newStepTracker(t *event.Trace, steps []processSteps) *stepTracker {
	return &stepTracker{
		trace: t, waiting: slices.Clone(steps),
		ofProcess: make([][]event.StepID, len(t.Processes)), ofThread: make([][]event.StepID, len(t.Tracks)),
	}
}

// at returns the thread's own step, else that of its process which began last, else zero.
func (s *stepTracker) at(thread event.TrackID, time int64) event.StepID {
	process := s.trace.Tracks[thread].Process
	waiting := &s.waiting[process]
	if waiting.wholeTrace != 0 {
		return waiting.wholeTrace
	}
	for ; waiting.first < waiting.end && s.trace.Steps[waiting.first].Start <= time; waiting.first++ {
		id, track := event.StepID(waiting.first+1), s.trace.Steps[waiting.first].Track
		s.ofProcess[process] = append(s.withoutEnded(s.ofProcess[process], time), id)
		s.ofThread[track] = append(s.withoutEnded(s.ofThread[track], time), id)
	}
	if own := s.latest(&s.ofThread[thread], time); own != 0 {
		return own
	}
	return s.latest(&s.ofProcess[process], time)
}

func (s *stepTracker) latest(begun *[]event.StepID, time int64) event.StepID {
	*begun = s.withoutEnded(*begun, time)
	if len(*begun) == 0 {
		return 0
	}
	return (*begun)[len(*begun)-1]
}

func (s *stepTracker) withoutEnded(begun []event.StepID, time int64) []event.StepID {
	for len(begun) > 0 && s.trace.Steps[begun[len(begun)-1]-1].End <= time {
		begun = begun[:len(begun)-1]
	}
	return begun
}
