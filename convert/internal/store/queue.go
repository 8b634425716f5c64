package store

import (
	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/spill"
)

// An Item is an event on its way through a stage. Its arguments are borrowed, and may be
// replaced but not changed.
type Item struct {
	event.Event
	Args   event.Args
	Arrows []event.Arrow
}

// A queue is a sorter of encoded events, each behind its key.
type queue struct {
	sorter *spill.Sorter[spill.Key]
	len    int64
}

func newQueue(budget *spill.Budget) queue {
	return queue{sorter: spill.NewOfKeys(budget)}
}

func (q *queue) push(key spill.Key, from base, e *event.Event, args event.Args, arrows []event.Arrow) {
	slot, tail := q.sorter.Add(maxSize(args, arrows))
	*slot = key
	q.sorter.Trim(tail, encode(tail, from, e, args, arrows))
	q.len++
}

// Len returns the number of events that have been pushed.
func (q *queue) Len() int64 { return q.len }

// Flush lets go of the buffer of a queue that is complete.
func (q *queue) Flush() { q.sorter.Flush() }

// Err returns the first failure of the temporary file.
func (q *queue) Err() error { return q.sorter.Err() }

// Close frees the queue and returns Err. It may be called again.
func (q *queue) Close() error { return q.sorter.Close() }

// A TimeQueue sorts events into the order that sinks are promised.
type TimeQueue struct{ queue }

// NewTimeQueue returns an empty queue, which must be closed.
func NewTimeQueue(budget *spill.Budget) *TimeQueue { return &TimeQueue{newQueue(budget)} }

// Push adds a copy of an event.
func (q *TimeQueue) Push(e *event.Event, args event.Args, arrows []event.Arrow) {
	q.push(timeKey(e), base{start: e.Start}, e, args, arrows)
}

// Pop takes out the next event, which is valid until the next call.
func (q *TimeQueue) Pop(it *Item) bool {
	key, tail := q.sorter.Next()
	if key != nil {
		decode(tail, base{start: spill.Unsigned(key.Hi)}, it)
	}
	return key != nil
}

// Read starts a pass that leaves the events in the queue.
func (q *TimeQueue) Read() Pass {
	return Pass{spill.Merge(spill.Part[spill.Key]{Sorter: q.sorter})}
}

// A Pass reads time queues in order.
type Pass struct{ reader *spill.Reader[spill.Key] }

// Next sets it to the next event, as it was pushed, and says which of the queues it is from.
// The event is valid until the next call.
func (p Pass) Next(it *Item) (queue int, ok bool) {
	key, tail, queue := p.reader.Next()
	if key != nil {
		decode(tail, base{start: spill.Unsigned(key.Hi)}, it)
	}
	return queue, key != nil
}

// Err tells whether the pass has ended early.
func (p Pass) Err() error { return p.reader.Err() }

// The low half of a time key holds, from the top: whether the event is a GPU operation,
// its duration, and the rank of its kind. An operation that starts at the same instant as
// its call must follow it, or viewers reverse or lose the arrow.
const (
	rankBits    = 6
	maxDuration = 1<<(63-rankBits) - 1 // over four years
)

var keyBitsOfKind = func() (keyBits [256]uint64) {
	for rank, kind := range event.Kinds() {
		keyBits[kind] = uint64(rank)
		if kind.IsOperation() {
			keyBits[kind] |= 1 << 63
		}
	}
	return keyBits
}()

func timeKey(e *event.Event) spill.Key {
	longestFirst := uint64(maxDuration - min(e.Duration(), maxDuration))
	return spill.Key{Hi: spill.Signed(e.Start), Lo: longestFirst<<rankBits | keyBitsOfKind[e.Kind]}
}

// A CorrelationQueue brings together the events of a process that share a correlation
// id, those that can launch first.
type CorrelationQueue struct {
	queue

	// These are what PopChunk has got to.
	popped   int64
	midGroup bool
	nextKey  *spill.Key
	nextTail []byte
}

// NewCorrelationQueue returns an empty queue, which must be closed.
func NewCorrelationQueue(budget *spill.Budget) *CorrelationQueue {
	return &CorrelationQueue{queue: newQueue(budget)}
}

// Push adds a copy of an event of a process.
func (q *CorrelationQueue) Push(process event.ProcessID, e *event.Event, args event.Args, arrows []event.Arrow) {
	key := spill.Key{Hi: e.Correlation, Lo: uint64(process) << 1}
	if !e.Kind.CanLaunch() {
		key.Lo++
	}
	q.push(key, base{correlation: e.Correlation}, e, args, arrows)
}

// Pop takes out the next event, which is valid until the next call.
func (q *CorrelationQueue) Pop(it *Item) (process event.ProcessID, ok bool) {
	key, tail := q.sorter.Next()
	if key == nil {
		return 0, false
	}
	return decodeCorrelated(key, tail, it), true
}

func decodeCorrelated(key *spill.Key, tail []byte, it *Item) event.ProcessID {
	decode(tail, base{correlation: key.Hi}, it)
	return event.ProcessID(key.Lo >> 1)
}
