package convert

import (
	"math"

	"github.com/traceconvert/trace-convert/convert/event"
)

// A census is what later stages must know of all events before they see the first.
type census struct {
	processes []processCensus
	tracks    []trackCensus
	// highestID is the highest correlation id or arrow id in any input.
	highestID uint64
	// hasArrows says that some input brought arrows of its own.
	hasArrows bool
}

type processCensus struct {
	events     int64
	start, end int64
	projected  bool // the input brought projected ranges of its own
}

type trackCensus struct {
	events    int64
	busy      int64
	hasRanges bool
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
		track.hasRanges = true
	case event.GPURange:
		process.projected = true
	}
	c.highestID = max(c.highestID, it.Correlation)
	for i := range it.arrows {
		c.highestID, c.hasArrows = max(c.highestID, it.arrows[i].ID), true
	}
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
