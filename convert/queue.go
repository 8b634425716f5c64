package convert

import (
	"unsafe"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/spill"
)

// A queue is a sorter of whole events. A record's tail holds the event's arrows
// and then its arguments.
type queue struct {
	*spill.Sorter[queued]
	len int64
}

type queued struct {
	event.Event
	process event.ProcessID
	arrows  uint32
}

// An item is an event on its way through a stage. It borrows its memory.
type item struct {
	*event.Event
	process event.ProcessID
	args    event.Args
	arrows  []event.Arrow
}

const arrowSize = int(unsafe.Sizeof(event.Arrow{}))

func newQueue(budget *spill.Budget, key func(*queued) spill.Key) *queue {
	return &queue{Sorter: spill.New(budget, key)}
}

func (q *queue) push(it *item) {
	arrowBytes := len(it.arrows) * arrowSize
	slot, tail := q.Add(arrowBytes + len(it.args))
	slot.Event, slot.process, slot.arrows = *it.Event, it.process, uint32(len(it.arrows))
	copy(arrowsIn(tail, len(it.arrows)), it.arrows)
	copy(tail[arrowBytes:], it.args)
	q.len++
}

// pop sets it to the next event, which is valid until the next pop.
func (q *queue) pop(it *item) bool {
	slot, tail := q.Next()
	if slot == nil {
		return false
	}
	it.Event, it.process = &slot.Event, slot.process
	it.arrows, it.args = arrowsIn(tail, int(slot.arrows)), tail[int(slot.arrows)*arrowSize:]
	return true
}

func arrowsIn(tail []byte, n int) []event.Arrow {
	if n == 0 {
		return nil
	}
	return unsafe.Slice((*event.Arrow)(unsafe.Pointer(&tail[0])), n)
}

// byTime is the order that sinks are promised. An operation that starts at the
// same instant as its call must follow it, or viewers reverse or lose the arrow.
func byTime(q *queued) spill.Key {
	const kindBits = 4
	const longest = 1<<(63-kindBits) - 1 // 18 years
	key := spill.Key{Hi: spill.Signed(q.Start), Lo: uint64(longest-min(q.Duration(), longest))<<kindBits | uint64(q.Kind)}
	if q.Kind.IsOperation() {
		key.Lo |= 1 << 63
	}
	return key
}

// byCorrelation brings together the events of a process that share an id, the
// calls first.
func byCorrelation(q *queued) spill.Key {
	key := spill.Key{Hi: q.Correlation, Lo: uint64(q.process) << 1}
	if !q.Kind.CanLaunch() {
		key.Lo++
	}
	return key
}
