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
	kinds                            [256]int64
}

type processCensus struct {
	hasRanges bool
	projected bool // the input brought projected ranges of its own
}

type trackCensus struct {
	events    int64
	busy      int64
	all, core extent // core leaves out ranges
	onGPU     bool   // it has times that a GPU measured
}

// An extent is the time from an earliest start to a latest end.
type extent struct{ start, end int64 }

var noExtent = extent{math.MaxInt64, math.MinInt64}

func (e extent) isEmpty() bool        { return e.start > e.end }
func (e extent) with(o extent) extent { return extent{min(e.start, o.start), max(e.end, o.end)} }

func (e extent) moved(by int64) extent {
	if e.isEmpty() {
		return e
	}
	return extent{e.start + by, e.end + by}
}

// grow makes room for every process and track of t.
func (c *census) grow(t *event.Trace) {
	c.processes = append(c.processes, make([]processCensus, len(t.Processes)-len(c.processes))...)
	for len(c.tracks) < len(t.Tracks) {
		c.tracks = append(c.tracks, trackCensus{all: noExtent, core: noExtent})
	}
}

func (c *census) count(t *event.Trace, it *item) {
	if int(it.Track) >= len(c.tracks) {
		c.grow(t)
	}
	process, track, times := &c.processes[it.process], &c.tracks[it.Track], extent{it.Start, it.End}
	track.events++
	track.busy += it.Duration()
	if track.all = track.all.with(times); it.Kind > event.GPURange {
		track.core = track.core.with(times)
	}
	track.onGPU = track.onGPU || it.Kind.IsOperation()
	c.kinds[it.Kind]++
	switch it.Kind {
	case event.Range:
		process.hasRanges = true
	case event.GPURange:
		process.projected = true
	}
	if it.Correlation <= maxArrowID {
		c.highestCorrelation = max(c.highestCorrelation, it.Correlation)
	}
	c.hasInnerCalls = c.hasInnerCalls || it.Flags.Has(event.Inner)
	for i := range it.arrows {
		c.highestArrow = max(c.highestArrow, it.arrows[i].ID)
		it.arrows[i].ID |= heldArrow
	}
}

// maxArrowID is the highest correlation id that also serves as an arrow's id. That leaves
// room for fresh ones among the integers that JavaScript holds exactly.
const maxArrowID = 1 << 52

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

// extents returns the extent of each input that has events.
func (c *census) extents(t *event.Trace) map[*event.Input]extent {
	extents := map[*event.Input]extent{}
	for id, track := range c.tracks {
		if in := t.Processes[t.Tracks[id].Process].Input; track.events > 0 {
			if so, seen := extents[in]; seen {
				track.all = track.all.with(so)
			}
			extents[in] = track.all
		}
	}
	return extents
}

// measure sets the trace's origin and spans.
func (c *census) measure(t *event.Trace) {
	all, core := noExtent, noExtent
	for _, track := range c.tracks {
		all, core = all.with(track.all), core.with(track.core)
	}
	if core.isEmpty() {
		core = all
	}
	if !all.isEmpty() {
		t.Origin, t.Span, t.CoreStart, t.CoreEnd = all.start, all.end-all.start, core.start-all.start, core.end-all.start
	}
}
