package analysis

import (
	"math"

	"github.com/traceconvert/trace-convert/convert/event"
)

// StepParts says what a GPU did in a stretch of time. Each instant counts in the first part
// that applies.
type StepParts struct {
	// Compute is the time in which a graph ran, or a kernel that is not communication.
	Compute int64
	// Communication and Copy are the times in which such work ran and nothing hid it. Fills
	// count as copies.
	Communication, Copy int64
	// IdleHost is the time in which nothing ran, and the call that launches the next operation
	// had not started. IdleQueued is the rest of the idle time.
	IdleHost, IdleQueued int64
	// IdleLaunch is the part of IdleQueued that passed inside that call.
	IdleLaunch int64
}

// Wall returns the length of the stretch.
func (p StepParts) Wall() int64 {
	return p.Compute + p.Communication + p.Copy + p.IdleHost + p.IdleQueued
}

// WaitForHost returns the idle time that is the host's doing: before the launching call, and in it.
func (p StepParts) WaitForHost() int64 { return p.IdleHost + p.IdleLaunch }

// WaitInQueue returns the rest of the idle time.
func (p StepParts) WaitInQueue() int64 { return p.IdleQueued - p.IdleLaunch }

func (p *StepParts) add(other StepParts) {
	p.Compute += other.Compute
	p.Communication += other.Communication
	p.Copy += other.Copy
	p.IdleHost += other.IdleHost
	p.IdleQueued += other.IdleQueued
	p.IdleLaunch += other.IdleLaunch
}

// A launchTime is when the host launched an operation.
type launchTime struct{ start, end int64 }

// unknownLaunch is before all else, so that the wait for its operation counts as queued.
var unknownLaunch = launchTime{start: math.MinInt64, end: math.MinInt64}

func launchTimeOf(launcher *event.Arrow) launchTime {
	switch {
	case launcher == nil:
		return unknownLaunch
	case launcher.Kind == event.Range:
		// The call was not traced. All that is known is that it started no sooner than its range.
		return launchTime{start: launcher.Start, end: launcher.Start}
	}
	return launchTime{start: launcher.Start, end: launcher.End}
}

// A windowSweep divides the time of one GPU among the windows of its steps, and among their parts.
type windowSweep struct {
	rows    []*StepRow // in the order of the steps
	current int        // the first row whose window is not over
	// firstOwnStart is the start of the first operation that the first step owns.
	firstOwnStart int64

	// Time is counted up to now. Operations come by start, so those so far are described by the
	// latest end of each sort.
	now                                         int64
	computeUntil, communicationUntil, copyUntil int64
}

// addWindow adds the row of the next step, and sets its window.
func (w *windowSweep) addWindow(row *StepRow, work *event.StepWork) {
	if len(w.rows) == 0 {
		row.Start = row.Step.Start
		w.now = row.Start
		w.firstOwnStart = work.Start
	} else {
		row.Start = w.rows[len(w.rows)-1].end
	}
	row.end = max(row.Start, work.End)
	w.rows = append(w.rows, row)
}

// addOperation takes the GPU's next operation.
func (w *windowSweep) addOperation(e *event.Event, activity Activity, launch launchTime) {
	if len(w.rows) == 0 {
		return
	}
	if e.Start < w.firstOwnStart && e.End <= w.firstOwnStart && e.End > w.rows[0].Start {
		w.startAt(e.End)
	}
	w.advance(e.Start, launch)
	switch activity {
	case Communicating:
		w.communicationUntil = max(w.communicationUntil, e.End)
	case Copying, Filling:
		w.copyUntil = max(w.copyUntil, e.End)
	default:
		w.computeUntil = max(w.computeUntil, e.End)
	}
}

// startAt makes the first window start later, after work that is left over from before its step.
func (w *windowSweep) startAt(start int64) {
	w.rows[0].Start = start
	w.rows[0].StepParts = StepParts{}
	w.now = start
}

// advance counts the time up to the start of the next operation.
func (w *windowSweep) advance(to int64, next launchTime) {
	for w.now < to && w.current < len(w.rows) {
		row := w.rows[w.current]
		w.count(&row.StepParts, min(to, row.end), next)
		if w.now >= row.end {
			w.current++
		}
	}
}

// count adds the time up to end, in which no operation starts, to the parts.
func (w *windowSweep) count(parts *StepParts, end int64, next launchTime) {
	parts.Compute += w.take(min(w.computeUntil, end))
	parts.Communication += w.take(min(w.communicationUntil, end))
	parts.Copy += w.take(min(w.copyUntil, end))
	parts.IdleHost += w.take(min(next.start, end))
	inCall := w.take(min(next.end, end))
	parts.IdleLaunch += inCall
	parts.IdleQueued += inCall + w.take(end)
}

// take moves now forward to an instant, and returns how far it moved.
func (w *windowSweep) take(until int64) int64 {
	if until <= w.now {
		return 0
	}
	length := until - w.now
	w.now = until
	return length
}

// finish counts what is left after the last operation's start.
func (w *windowSweep) finish() { w.advance(math.MaxInt64, unknownLaunch) }
