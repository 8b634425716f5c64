package rebuild

import (
	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/spill"
)

// callIDs finds the correlation ids that several calls of one process have. Such an id
// does not say which call launched an operation, and only the file's own arrow can.
type callIDs struct {
	sorted *spill.Sorter[callWithID]
	reused map[callID]bool
}

// A callID is a correlation id within its process.
type callID struct {
	correlation uint64
	process     event.ProcessID
}

type callWithID struct {
	id         callID
	start, end int64
	thread     event.TrackID
	kind       event.Kind
}

// maxReused bounds the set of reused ids. A file that has more keeps all its own arrows.
const maxReused = 1 << 16

func newCallIDs(b *spill.Budget) *callIDs {
	byID := func(c *callWithID) spill.Key {
		return spill.Key{Hi: c.id.correlation, Lo: uint64(c.id.process)<<8 | uint64(c.kind)}
	}
	return &callIDs{sorted: spill.New(b, byID), reused: map[callID]bool{}}
}

func (c *callIDs) add(process event.ProcessID, e *event.Event) {
	c.sorted.Put(callWithID{
		id: callID{correlation: e.Correlation, process: process}, start: e.Start, end: e.End, thread: e.Track, kind: e.Kind,
	})
}

// findReused must be called once, after the last add.
func (c *callIDs) findReused() error {
	var inner callWithID // the shortest of the calls with the id at hand
	for call, _ := c.sorted.Next(); call != nil && len(c.reused) < maxReused; call, _ = c.sorted.Next() {
		switch {
		case call.id != inner.id || call.kind != inner.kind || inner.holds(call):
			inner = *call
		case !call.holds(&inner):
			c.reused[call.id] = true
		}
	}
	return c.sorted.Close()
}

// holds reports whether another call lies within this one. The two are then one launch, as
// a runtime call and its driver call are.
func (c *callWithID) holds(other *callWithID) bool {
	return c.thread == other.thread && c.start <= other.start && other.end <= c.end
}

func (c *callIDs) isReused(process event.ProcessID, correlation uint64) bool {
	return len(c.reused) >= maxReused || c.reused[callID{correlation: correlation, process: process}]
}
