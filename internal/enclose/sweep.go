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
	trace     *event.Trace
	closed    func(record R, work []Work)
	threads   []thread[R] // by track
	processes []process
	opened    uint64

	// Strays counts the operations launched on a thread with no open range while
	// another thread of the process had one, and Total counts all.
	Strays, Total int64
}

// A process is what the calls of threads with no open range need to know of the others.
type process struct {
	latestEnd int64           // of its ranges so far
	threads   []event.TrackID // those that may have open ranges, the longest first
	ranges    tree[struct{}]  // all that are open, if they own such calls
}

// NewSweep returns a sweep that calls closed with each range and its work, some
// time after the range's end.
func NewSweep[R any](t *event.Trace, closed func(record R, work []Work)) *Sweep[R] {
	s := &Sweep[R]{trace: t, closed: closed, threads: make([]thread[R], len(t.Tracks)), processes: make([]process, len(t.Processes))}
	for i := range s.processes {
		s.processes[i].latestEnd = math.MinInt64
	}
	return s
}

func (s *Sweep[R]) processOf(track event.TrackID) *process {
	return &s.processes[s.trace.Tracks[track].Process]
}

// threadAt returns a thread without the ranges that end before a time.
func (s *Sweep[R]) threadAt(track event.TrackID, time int64) *thread[R] {
	th := &s.threads[track]
	th.close(time, func(r *openRange[R], work []Work) {
		if r.strays != nil {
			s.processOf(track).ranges.dropEnded(r.strays.end)
			work = addAll(r.strays.own, work)
		}
		s.closed(r.record, work)
	})
	return th
}

// Open starts a range.
func (s *Sweep[R]) Open(track event.TrackID, start, end int64, record R) {
	th, p := s.threadAt(track, start), s.processOf(track)
	s.opened++
	r := openRange[R]{record: record, nth: s.opened}
	p.latestEnd = max(p.latestEnd, end)
	if s.trace.AcrossThreads {
		r.strays = p.ranges.add(struct{}{}, end)
		if !th.listed {
			th.listed, p.threads = true, append(p.threads, track)
		}
	}
	th.begin(r, end)
}

// Credit gives the work of a call to the ranges around it.
func (s *Sweep[R]) Credit(track event.TrackID, start, end int64, w Work) {
	s.Total += w.Operations
	if th := s.threadAt(track, start); !th.isEmpty() {
		th.credit(end, w)
	} else if p := s.processOf(track); p.latestEnd >= start {
		s.Strays += w.Operations
		p.ranges.credit(end, w)
	}
}

// Around returns the innermost range around a call. If it has ranges around it on
// several threads, it is from the thread that has had open ranges the longest.
func (s *Sweep[R]) Around(track event.TrackID, start, end int64) (record R, ok bool) {
	p := s.processOf(track)
	if !s.trace.AcrossThreads || !s.threadAt(track, start).isEmpty() || p.latestEnd < end {
		return s.Parent(track, start, end)
	}
	// Threads that have no range any more leave the list as they are passed.
	passed := 0
	for !ok {
		record, ok = s.Parent(p.threads[passed], start, end)
		passed++
	}
	first := passed
	for _, id := range slices.Backward(p.threads[:passed]) {
		s.threads[id].listed = !s.threads[id].isEmpty()
		if s.threads[id].listed {
			first--
			p.threads[first] = id
		}
	}
	p.threads = p.threads[first:]
	return record, true
}

// Parent is Around for the ranges of the thread itself.
func (s *Sweep[R]) Parent(track event.TrackID, start, end int64) (record R, ok bool) {
	if r := s.threadAt(track, start).innermost(end); r != nil {
		return r.record, true
	}
	return record, false
}

// Finish closes the ranges that are still open.
func (s *Sweep[R]) Finish() {
	for track := range s.threads {
		s.threadAt(event.TrackID(track), math.MaxInt64)
	}
}
