package convert

import (
	"math"
	"time"

	"github.com/traceconvert/trace-convert/convert/event"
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

func (c clockCheck) warn() {
	for gpu := 1; gpu < len(c.smallest); gpu++ {
		delay := time.Duration(c.smallest[gpu])
		if delay == noDelay || delay.Abs() <= plausibleDelay {
			continue
		}
		fault := "no operation starts sooner than %s after its launch"
		if delay < 0 {
			fault = "an operation starts %s before its launch"
		}
		c.trace.Processes[c.trace.Groups[gpu].Process].Input.Warn(
			"the clocks of %s and the host disagree: "+fault+"; times are kept as recorded",
			c.trace.GroupName(event.GroupID(gpu)), delay.Abs().Round(time.Second))
	}
}
