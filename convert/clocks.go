package convert

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/fault"
)

// plausibleDelay bounds a GPU's smallest launch delay. One operation can queue
// for hours, but the first on an idle GPU starts within milliseconds.
const plausibleDelay = 10 * time.Second

// A clockCheck finds GPUs whose clock disagrees with their host's.
type clockCheck struct {
	trace    *event.Trace
	smallest []int64 // launch delay, by group
}

const noDelay = math.MaxInt64

func newClockCheck(t *event.Trace) clockCheck {
	c := clockCheck{t, make([]int64, len(t.Groups))}
	for i := range c.smallest {
		c.smallest[i] = noDelay
	}
	return c
}

func (c clockCheck) note(stream event.TrackID, delay int64) {
	gpu := c.trace.Tracks[stream].Group
	c.smallest[gpu] = min(c.smallest[gpu], delay)
}

// warn reports whether there was a GPU to warn of.
func (c clockCheck) warn() (warned bool) {
	for gpu := 1; gpu < len(c.smallest); gpu++ {
		delay := time.Duration(c.smallest[gpu])
		if delay == noDelay || delay.Abs() <= plausibleDelay {
			continue
		}
		finding := "no operation starts sooner than %s after its launch"
		if delay < 0 {
			finding = "an operation starts %s before its launch"
		}
		c.trace.Processes[c.trace.Groups[gpu].Process].Input.Warn(
			"the clocks of %s and the host disagree: "+finding+"; times are kept as recorded, and --align-gpu moves them",
			c.trace.GroupName(event.GroupID(gpu)), delay.Abs().Round(time.Second))
		warned = true
	}
	return warned
}

// corrections returns, by group, what to add to the times of a GPU with a wrong
// clock so that its promptest operation starts with its call.
func (c clockCheck) corrections() []int64 {
	moves := make([]int64, len(c.trace.Groups))
	for gpu := 1; gpu < len(c.smallest); gpu++ {
		if delay := c.smallest[gpu]; delay != noDelay && (delay < 0 || time.Duration(delay) > plausibleDelay) {
			moves[gpu] = -delay
			c.trace.Notes = append(c.trace.Notes, fmt.Sprintf("%s: moved %s by %s, to its launches",
				c.trace.Processes[c.trace.Groups[gpu].Process].Input.Path, c.trace.GroupName(event.GroupID(gpu)), time.Duration(-delay)))
		}
	}
	return moves
}

// checkUnits refuses to put cycles and nanoseconds on one axis.
func checkUnits(t *event.Trace) error {
	inCycles := func(in *event.Input) bool { return in.Clock == event.CycleClock }
	if i := slices.IndexFunc(t.Inputs, inCycles); i >= 0 && t.Clock() != event.CycleClock {
		return fault.In(t.Inputs[i].Path, errors.New("a thread trace counts cycles and the other inputs nanoseconds; give --clock auto or --clock MHZ to merge them"))
	}
	return nil
}

// A silence is the longest time in which nothing happens.
type silence struct{ start, length, busyUntil int64 }

func (s *silence) note(e *event.Event) {
	if e.Start-s.busyUntil > s.length {
		s.start, s.length = s.busyUntil, e.Start-s.busyUntil
	}
	s.busyUntil = max(s.busyUntil, e.End)
}

// warn points out events that lie so far apart that they likely have different clocks.
func (s *silence) warn(t *event.Trace) {
	if length := time.Duration(s.length); length > 12*time.Hour {
		t.Warnings = append(t.Warnings, fmt.Sprintf("nothing happens for %s, so the events around that may be on different clocks; "+
			"--end %s shows the first part, and --align start lines up separate inputs", length.Round(time.Minute), time.Duration(s.start+1)))
	}
}
