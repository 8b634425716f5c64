package enclose

import (
	"math"
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
)

// Encloses reports whether an event is a range that can own launches.
func Encloses(e *event.Event) bool {
	return e.Kind == event.Range && !e.Flags.Has(event.Mark|event.Unprojected)
}

// A Sweep goes over the ranges and calls of all threads. They must come by start,
// a range before a call that starts with it. R is the caller's record of a range.
type Sweep[R any] struct {
	trace   *event.Trace
	closed  func(record R, work []Work)
	threads []thread[R]       // by track
	active  [][]event.TrackID // by process: the threads that may have open ranges

	// Strays counts the operations launched on a thread with no open range while
	// another thread of the process had one, and Total counts all.
	Strays, Total int64
}

// NewSweep returns a sweep that calls closed with each range and its work, some
// time after the range's end.
func NewSweep[R any](t *event.Trace, closed func(record R, work []Work)) *Sweep[R] {
	return &Sweep[R]{trace: t, closed: closed, threads: make([]thread[R], len(t.Tracks)), active: make([][]event.TrackID, len(t.Processes))}
}

// Open starts a range.
func (s *Sweep[R]) Open(track event.TrackID, start, end int64, record R) {
	th := &s.threads[track]
	th.close(start, s.closed)
	th.begin(record, end)
	if active := &s.active[s.trace.Tracks[track].Process]; !th.active {
		th.active, *active = true, append(*active, track)
	}
}

// Credit gives the work of a call to the ranges around it.
func (s *Sweep[R]) Credit(track event.TrackID, start, end int64, w Work) {
	s.Total += w.Operations
	threads, strays := s.owners(track, start)
	if strays {
		s.Strays += w.Operations
	}
	for _, id := range threads {
		s.threads[id].credit(end, w)
	}
}

// Around returns the innermost range around a call. If it has ranges around it on
// several threads, it is from the thread that has had open ranges the longest.
func (s *Sweep[R]) Around(track event.TrackID, start, end int64) (record R, ok bool) {
	threads, _ := s.owners(track, start)
	for _, id := range threads {
		if record, ok = s.Parent(id, start, end); ok {
			break
		}
	}
	return record, ok
}

// Parent is Around for the ranges of the thread itself.
func (s *Sweep[R]) Parent(track event.TrackID, start, end int64) (record R, ok bool) {
	th := &s.threads[track]
	th.close(start, s.closed)
	if n := th.reaching(end); n > 0 {
		return th.open[n-1].record, true
	}
	return record, false
}

// owners returns the threads whose ranges can own a call.
func (s *Sweep[R]) owners(track event.TrackID, start int64) (threads []event.TrackID, strays bool) {
	own := &s.threads[track]
	if own.close(start, s.closed); len(own.open) > 0 {
		own.self[0] = track
		return own.self[:], false
	}
	active := &s.active[s.trace.Tracks[track].Process]
	*active = slices.DeleteFunc(*active, func(id event.TrackID) bool {
		th := &s.threads[id]
		th.close(start, s.closed)
		th.active = len(th.open) > 0
		return !th.active
	})
	if !s.trace.AcrossThreads {
		return nil, len(*active) > 0
	}
	return *active, len(*active) > 0
}

// Finish closes the ranges that are still open.
func (s *Sweep[R]) Finish() {
	for i := range s.threads {
		s.threads[i].close(math.MaxInt64, s.closed)
	}
}
