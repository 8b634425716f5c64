package emit

import "github.com/traceconvert/trace-convert/convert/event"

// A curve is a counter that sums up changes. Its Event holds the sum.
type curve struct {
	event.Event
	changed bool
}

// A curveSet emits one value for each moment at which a curve changes.
type curveSet struct {
	out     *output
	time    int64
	changed []*curve
	flushed func() // if set, it follows the values of each moment
}

// add takes changes in the order of time.
func (cs *curveSet) add(c *curve, time int64, by float64) {
	if time != cs.time {
		cs.flush()
	}
	cs.time = time
	c.Value += by
	if !c.changed {
		c.changed = true
		cs.changed = append(cs.changed, c)
	}
}

func (cs *curveSet) flush() {
	for _, c := range cs.changed {
		cs.out.emitValue(c.Event, cs.time, c.Value)
		c.changed = false
	}
	if len(cs.changed) > 0 && cs.flushed != nil {
		cs.flushed()
	}
	cs.changed = cs.changed[:0]
}
