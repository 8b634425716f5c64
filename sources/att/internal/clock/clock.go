// Package clock aligns the shader engines of a thread trace, and turns their cycles
// into the times of events.
package clock

import (
	"errors"
	"maps"
	"math"
	"slices"
	"sort"

	"github.com/traceconvert/trace-convert/convert/event"
)

// A reading is a shader engine's cycle, and the ticks of the GPU's timer at that moment.
type reading = [2]int64

// A Clock is the time of all shader engines.
type Clock struct {
	offsets map[int]int64
	mhz     float64
	// These are set for the recorded clock. An engine without readings takes borrowed.
	readings  map[int][]reading
	borrowed  []reading
	frequency int64
}

// New returns the clock of an input's thread trace, and notes it in the input. engines
// are those that ran waves, in order. mhz is as input.Env.ShaderClock.
func New(in *event.Input, engines []int, mhz float64) (*Clock, error) {
	tables := in.ThreadTrace
	tables.Offsets = align(tables.Realtime, engines)
	c := &Clock{offsets: tables.Offsets, mhz: mhz}
	switch {
	case mhz == 0:
		in.Clock = event.CycleClock
	case mhz < 0:
		in.Clock = event.DeviceClock
		return c, c.useReadings(in, engines)
	}
	return c, nil
}

// CountsCycles reports whether times are cycles, and not nanoseconds.
func (c *Clock) CountsCycles() bool { return c.mhz == 0 }

// An Engine is the clock of one shader engine.
type Engine struct {
	offset        int64
	toNanoseconds func(cycle int64) int64 // nil if times are cycles
}

// Time returns the time of an event at a cycle.
func (e *Engine) Time(cycle int64) int64 {
	if e.toNanoseconds == nil {
		return cycle + e.offset
	}
	return e.toNanoseconds(cycle)
}

// Engine returns the clock of a shader engine.
func (c *Clock) Engine(engine int) *Engine {
	e := &Engine{offset: c.offsets[engine]}
	switch {
	case c.mhz > 0:
		e.toNanoseconds = func(cycle int64) int64 { return int64(math.Round(float64(cycle+e.offset) * 1000 / c.mhz)) }
	case c.mhz < 0:
		readings := c.readings[engine]
		if readings == nil {
			readings = c.borrowed
		}
		e.toNanoseconds = func(cycle int64) int64 { return interpolate(readings, c.frequency, cycle) }
	}
	return e
}

// align returns the cycles that RCV adds to each shader engine's times. Like RCV,
// it aligns none unless it can align all.
func align(realtime map[int][]reading, engines []int) map[int]int64 {
	if slices.ContainsFunc(engines, func(engine int) bool { return len(realtime[engine]) == 0 }) {
		return nil
	}
	var timed []int
	cycles, ticks := int64(25), int64(1)
	for _, engine := range slices.Sorted(maps.Keys(realtime)) {
		if readings := realtime[engine]; len(readings) > 0 {
			first, last := readings[0], readings[len(readings)-1]
			timed = append(timed, engine)
			cycles += last[0] - first[0]
			ticks += last[1] - first[1]
		}
	}
	if len(timed) < 2 || cycles <= 0 || ticks <= 0 {
		return nil
	}
	ticksPerCycle := float64(ticks) / float64(cycles)
	origins := make([]float64, len(timed))
	for i, engine := range timed {
		first := realtime[engine][0]
		// This rounds as RCV does, which can decide the last cycle.
		origins[i] = float64(first[1]) - float64(float64(first[0])*ticksPerCycle)
	}
	offsets, lowest := map[int]int64{}, slices.Min(origins)
	for i, engine := range timed {
		offsets[engine] = int64((origins[i] - lowest) / ticksPerCycle)
	}
	return offsets
}

// useReadings sets up the recorded clock.
func (c *Clock) useReadings(in *event.Input, engines []int) error {
	const usualFrequency = 100_000_000
	c.frequency = in.ThreadTrace.Frequency
	if c.frequency <= 0 {
		c.frequency = usualFrequency
	}
	c.readings = map[int][]reading{}
	for engine, all := range in.ThreadTrace.Realtime {
		if readings := increasing(all); len(readings) >= 2 {
			c.readings[engine] = readings
		}
	}
	if len(c.readings) == 0 {
		if len(engines) > 0 {
			return errors.New("the trace has no readings of real time (realtime.json, from ROCm 7.1), so --clock auto cannot work; give the shader clock as --clock MHZ")
		}
		c.borrowed = []reading{{0, 0}, {1, 0}}
		return nil
	}
	lender := slices.Min(slices.Collect(maps.Keys(c.readings)))
	c.borrowed = c.readings[lender]
	for _, engine := range engines {
		if c.readings[engine] == nil {
			in.Warn("SE%d has no readings of real time, and borrows those of SE%d", engine, lender)
		}
	}
	return nil
}

// interpolate returns the nanoseconds of a cycle, from the two readings nearest to it.
func interpolate(readings []reading, frequency, cycle int64) int64 {
	i := sort.Search(len(readings)-2, func(i int) bool { return readings[i+1][0] > cycle })
	from, to := readings[i], readings[i+1]
	// Ticks are too large for a float64, so whole seconds are kept apart.
	ticks := float64(from[1]%frequency) + float64(cycle-from[0])*float64(to[1]-from[1])/float64(to[0]-from[0])
	return from[1]/frequency*1e9 + int64(math.Round(ticks*1e9/float64(frequency)))
}

// increasing returns the readings in which both clocks have advanced.
func increasing(readings []reading) (kept []reading) {
	for _, r := range readings {
		if last := len(kept) - 1; last < 0 || r[0] > kept[last][0] && r[1] > kept[last][1] {
			kept = append(kept, r)
		}
	}
	return kept
}
