package store

import (
	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/spill"
)

// A CorrelationChunk is a stretch of a CorrelationQueue that is still encoded, for a worker to read.
type CorrelationChunk struct {
	// Position is the number of events before it in the queue.
	Position int64
	// StartsMidGroup and EndsMidGroup say that the neighbouring chunk has events with the
	// same correlation id. That happens only if thousands share one.
	StartsMidGroup, EndsMidGroup bool

	records spill.List[spill.Key]
	offset  int
}

// PopChunk takes out the next events. It reports whether there are more.
func (q *CorrelationQueue) PopChunk(c *CorrelationChunk) (more bool) {
	const usualSize, largestSize = 128 << 10, 512 << 10
	c.records.Reset()
	c.Position, c.StartsMidGroup, c.offset = q.popped, q.midGroup, 0
	key, tail := q.nextKey, q.nextTail
	if q.popped == 0 {
		key, tail = q.sorter.Next()
	}
	for key != nil {
		slot, room := c.records.Add(len(tail))
		*slot = *key
		copy(room, tail)
		q.popped++

		key, tail = q.sorter.Next()
		q.midGroup = key != nil && key.Hi == slot.Hi
		if size := c.records.Size(); size >= largestSize || size >= usualSize && !q.midGroup {
			break
		}
	}
	q.nextKey, q.nextTail, c.EndsMidGroup = key, tail, q.midGroup
	return key != nil
}

// Pop is [CorrelationQueue.Pop].
func (c *CorrelationChunk) Pop(it *Item) (process event.ProcessID, ok bool) {
	if c.offset == c.records.Size() {
		return 0, false
	}
	key, tail, next := c.records.At(c.offset)
	c.offset = next
	return decodeCorrelated(key, tail, it), true
}

// A ShardChunk is events that a worker has encoded for a shard.
type ShardChunk struct{ launchers, rest timeList }

type timeList struct {
	records spill.List[spill.Key]
	len     int64
}

// Push is [Shard.Push].
func (c *ShardChunk) Push(e *event.Event, args event.Args, arrows []event.Arrow) {
	list := &c.rest
	if e.Kind.CanLaunch() {
		list = &c.launchers
	}
	key, tail := list.records.Add(maxSize(args, arrows))
	*key = timeKey(e)
	list.records.Trim(tail, encode(tail, base{start: e.Start}, e, args, arrows))
	list.len++
}

// Take moves the events of a chunk into the shard.
func (s *Shard) Take(c *ShardChunk) {
	c.launchers.moveTo(s.Launchers)
	c.rest.moveTo(s.Rest)
}

func (l *timeList) moveTo(q *TimeQueue) {
	q.sorter.AddAll(&l.records)
	q.len += l.len
	l.records.Reset()
	l.len = 0
}
