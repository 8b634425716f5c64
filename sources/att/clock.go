package att

import (
	"errors"
	"maps"
	"math"
	"slices"
	"sort"

	"github.com/traceconvert/trace-convert/convert/event"
)

// A clock turns a shader engine's cycle into the time of an event.
type clock func(engine int, cycle int64) int64

// usualFrequency is that of the timer, where the trace gives none.
const usualFrequency = 100_000_000

// setClock aligns the shader engines, and chooses the unit of time. units are the
// compute units that ran waves.
func (d *dispatch) setClock(units []event.Unit) (err error) {
	engines := map[int]bool{}
	for _, u := range units {
		engines[u.Engine] = true
	}
	for i := range d.waves {
		engines[d.waves[i].Engine] = true
	}
	offsets := alignEngines(d.tables.Realtime, engines)
	d.tables.Offsets = offsets

	switch mhz := d.env.ShaderClock; {
	case mhz == 0:
		d.Input.Clock = event.CycleClock
		d.clock = func(engine int, cycle int64) int64 { return cycle + offsets[engine] }
	case mhz > 0:
		d.clock = func(engine int, cycle int64) int64 {
			return int64(math.Round(float64(cycle+offsets[engine]) * 1000 / mhz))
		}
	default:
		d.Input.Clock = event.DeviceClock
		d.clock, err = d.recordedClock(engines)
	}
	return err
}

// alignEngines returns the cycles that RCV adds to each shader engine's times. Like
// RCV, it aligns none unless it can align all.
func alignEngines(realtime map[int][][2]int64, engines map[int]bool) map[int]int64 {
	var timed []int
	cycles, ticks := int64(25), int64(1)
	for _, engine := range slices.Sorted(maps.Keys(realtime)) {
		if points := realtime[engine]; len(points) > 0 {
			first, last := points[0], points[len(points)-1]
			timed, cycles, ticks = append(timed, engine), cycles+last[0]-first[0], ticks+last[1]-first[1]
		}
	}
	for engine := range engines {
		if len(realtime[engine]) == 0 {
			return nil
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

// recordedClock interpolates between each shader engine's readings of the GPU's timer.
func (d *dispatch) recordedClock(engines map[int]bool) (clock, error) {
	readings := map[int][][2]int64{}
	for engine, points := range d.tables.Realtime {
		if points = increasing(points); len(points) >= 2 {
			readings[engine] = points
		}
	}
	if len(readings) == 0 && len(engines) > 0 {
		return nil, errors.New("the trace has no readings of real time (realtime.json, from ROCm 7.1), so --clock auto cannot work; give the shader clock as --clock MHZ")
	}
	spare := [][2]int64{{0, 0}, {1, 0}}
	if len(readings) > 0 {
		first := slices.Min(slices.Collect(maps.Keys(readings)))
		spare = readings[first]
		for _, engine := range slices.Sorted(maps.Keys(engines)) {
			if readings[engine] == nil {
				d.Input.Warn("SE%d has no readings of real time, and borrows those of SE%d", engine, first)
			}
		}
	}
	frequency := d.tables.Frequency
	if frequency <= 0 {
		frequency = usualFrequency
	}
	return func(engine int, cycle int64) int64 {
		points := readings[engine]
		if points == nil {
			points = spare
		}
		i := sort.Search(len(points)-2, func(i int) bool { return points[i+1][0] > cycle })
		from, to := points[i], points[i+1]
		// Ticks are too large for a float64, so whole seconds are kept apart.
		ticks := float64(from[1]%frequency) + float64(cycle-from[0])*float64(to[1]-from[1])/float64(to[0]-from[0])
		return from[1]/frequency*1e9 + int64(math.Round(ticks*1e9/float64(frequency)))
	}, nil
}

// increasing returns the readings in which both clocks have advanced.
func increasing(points [][2]int64) (kept [][2]int64) {
	for _, p := range points {
		if last := len(kept) - 1; last < 0 || p[0] > kept[last][0] && p[1] > kept[last][1] {
			kept = append(kept, p)
		}
	}
	return kept
}
