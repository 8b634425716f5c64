package convert

import (
	"math"

	"github.com/traceconvert/trace-convert/convert/event"
)

// A census is what later stages must know of all events before they see the first.
type census struct {
	processes []processCensus
	tracks    []trackCensus
	// The ids of arrows are, from low to high: correlation ids, the ids of the
	// arrows that inputs hold, and fresh ones.
	highestCorrelation, highestArrow uint64
	hasInnerCalls                    bool
}

type processCensus struct {
	events     int64
	start, end int64
	hasRanges  bool
	projected  bool // the input brought projected ranges of its own
}

type trackCensus struct {
	events int64
	busy   int64
}

// grow makes room for every process and track of t.
func (c *census) grow(t *event.Trace) {
	for len(c.processes) < len(t.Processes) {
		c.processes = append(c.processes, processCensus{start: math.MaxInt64, end: math.MinInt64})
	}
	c.tracks = append(c.tracks, make([]trackCensus, len(t.Tracks)-len(c.tracks))...)
}

func (c *census) count(t *event.Trace, it *item) {
	if int(it.Track) >= len(c.tracks) {
		c.grow(t)
	}
	process, track := &c.processes[it.process], &c.tracks[it.Track]
	process.events++
	process.start, process.end = min(process.start, it.Start), max(process.end, it.End)
	track.events++
	track.busy += it.Duration()
	switch it.Kind {
	case event.Range:
		process.hasRanges = true
	case event.GPURange:
		process.projected = true
	}
	c.highestCorrelation = max(c.highestCorrelation, it.Correlation)
	c.hasInnerCalls = c.hasInnerCalls || it.Flags.Has(event.Inner)
	for i := range it.arrows {
		c.highestArrow = max(c.highestArrow, it.arrows[i].ID)
		it.arrows[i].ID |= heldArrow
	}
}

// heldArrow marks the id of an arrow that an input holds, until the highest
// correlation id is known.
const heldArrow = 1 << 63

// finalID returns an arrow's id as sinks see it.
func (c *census) finalID(id uint64) uint64 {
	if id&heldArrow != 0 {
		return id&^heldArrow + c.highestCorrelation
	}
	return id
}

// span returns the earliest start and the time from there to the latest end.
func (c *census) span() (origin, span int64) {
	start, end := int64(math.MaxInt64), int64(math.MinInt64)
	for _, p := range c.processes {
		start, end = min(start, p.start), max(end, p.end)
	}
	if start > end {
		return 0, 0
	}
	return start, end - start
}
