package scan

import (
	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/enclose"
)

// A Nester finds the slice and the range around each host slice of a scan. It holds only
// what is open.
type Nester struct {
	trace  *event.Trace
	stacks [][]openSlice // by track, outermost first
	ranges *enclose.Sweep[event.Slot]
	free   []event.Slot
	last   event.Slot // the highest in use so far
}

type openSlice struct {
	end     int64
	slot    event.Slot
	isRange bool // so the sweep frees its slot
}

// NewNester returns the nester for one scan of a trace.
func NewNester(t *event.Trace) *Nester {
	n := &Nester{trace: t, stacks: make([][]openSlice, len(t.Tracks))}
	n.ranges = enclose.NewSweep(t, func(slot event.Slot, _ []enclose.Work) { n.free = append(n.free, slot) })
	return n
}

// IsOnHost reports whether an event is a slice or an instant of the host.
func IsOnHost(t *event.Trace, e *event.Event) bool {
	return e.Kind.CanLaunch() || t.Tracks[e.Track].Group == 0 && e.Kind != event.Counter && !e.Kind.IsOperation()
}

// Place returns the nesting of the scan's next event.
func (n *Nester) Place(e *event.Event) (nesting event.Nesting) {
	if !IsOnHost(n.trace, e) {
		return nesting
	}
	// A slice that ends sooner is over, or crosses this one. Either way, whatever later
	// lies within it would lie within this one too.
	stack := n.stacks[e.Track]
	for len(stack) > 0 && stack[len(stack)-1].end < e.End {
		if top := stack[len(stack)-1]; !top.isRange {
			n.free = append(n.free, top.slot)
		}
		stack = stack[:len(stack)-1]
	}
	if len(stack) > 0 {
		nesting.Parent = stack[len(stack)-1].slot
	}

	isRange := enclose.Encloses(e)
	if !isRange {
		nesting.Range, _ = n.ranges.Around(e.Track, e.Start, e.End)
	} else {
		nesting.Range, _ = n.ranges.Parent(e.Track, e.Start, e.End)
	}
	if isRange || e.End > e.Start {
		nesting.Slot = n.takeSlot()
		stack = append(stack, openSlice{end: e.End, slot: nesting.Slot, isRange: isRange})
	}
	if isRange {
		n.ranges.Open(e.Track, e.Start, e.End, nesting.Slot)
	}
	n.stacks[e.Track] = stack
	return nesting
}

func (n *Nester) takeSlot() event.Slot {
	if last := len(n.free) - 1; last >= 0 {
		slot := n.free[last]
		n.free = n.free[:last]
		return slot
	}
	n.last++
	return n.last
}
