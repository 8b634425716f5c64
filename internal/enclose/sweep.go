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
	// another thread of the process had one, and Total counts all. Both leave out
	// the processes whose ranges span threads.
	Strays, Total int64
}

// A process is what the calls of one thread need to know of the others.
type process struct {
	spansThreads bool
	// latestEnd is that of its ranges so far, and latestThread has that range. secondEnd is
	// the latest end on the other threads.
	latestEnd, secondEnd int64
	latestThread         event.TrackID

	threads  []event.TrackID // those that may have open ranges, the longest first
	ranges   tree[struct{}]  // all that are open, with AcrossThreads
	families familyTable     // all that are open, if they span threads
}

func (p *process) noteEnd(track event.TrackID, end int64) {
	switch {
	case track == p.latestThread:
		p.latestEnd = max(p.latestEnd, end)
	case end > p.latestEnd:
		p.secondEnd = p.latestEnd
		p.latestEnd, p.latestThread = end, track
	default:
		p.secondEnd = max(p.secondEnd, end)
	}
}

// latestEndBesides returns the latest end of a range on any thread but one.
func (p *process) latestEndBesides(track event.TrackID) int64 {
	if track == p.latestThread {
		return p.secondEnd
	}
	return p.latestEnd
}

// NewSweep returns a sweep that calls closed with each range and its work, some
// time after the range's end.
func NewSweep[R any](t *event.Trace, closed func(record R, work []Work)) *Sweep[R] {
	s := &Sweep[R]{trace: t, closed: closed, threads: make([]thread[R], len(t.Tracks)), processes: make([]process, len(t.Processes))}
	for i := range s.processes {
		s.processes[i] = process{spansThreads: t.Processes[i].RangesSpanThreads, latestEnd: math.MinInt64, secondEnd: math.MinInt64}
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
			r.strayTree.dropEnded(r.strays.end)
			work = addAll(r.strays.own, work)
		}
		s.closed(r.record, work)
	})
	return th
}

// OpenRange starts a range.
func (s *Sweep[R]) OpenRange(e *event.Event, record R) {
	s.open(e.Track, e.Start, e.End, e.Name, record)
}

// Open starts a range without its name. That is enough for Around and Parent, whereas
// Credit must know the families.
func (s *Sweep[R]) Open(track event.TrackID, start, end int64, record R) {
	s.open(track, start, end, 0, record)
}

func (s *Sweep[R]) open(track event.TrackID, start, end int64, name event.StringID, record R) {
	th, p := s.threadAt(track, start), s.processOf(track)
	s.opened++
	r := openRange[R]{record: record, nth: s.opened}
	p.noteEnd(track, end)
	if p.spansThreads {
		r.strayTree = p.families.open(s.trace.Family(name), track, end)
	} else if s.trace.AcrossThreads {
		r.strayTree = &p.ranges
	}
	if r.strayTree != nil {
		r.strays = r.strayTree.add(struct{}{}, end)
		if !th.listed {
			th.listed, p.threads = true, append(p.threads, track)
		}
	}
	th.begin(r, end)
}

// Credit gives the work of a call to the ranges around it.
func (s *Sweep[R]) Credit(track event.TrackID, start, end int64, w Work) {
	th, p := s.threadAt(track, start), s.processOf(track)
	if p.spansThreads {
		th.credit(end, w)
		if p.latestEndBesides(track) >= end {
			p.families.credit(track, start, end, w)
		}
		return
	}
	s.Total += w.Operations
	if !th.isEmpty() {
		th.credit(end, w)
	} else if p.latestEnd >= start {
		s.Strays += w.Operations
		p.ranges.credit(end, w)
	}
}

// Around returns the innermost of the ranges that own a call. It is from the call's own
// thread if that has one, and otherwise from the thread that has had open ranges the longest.
func (s *Sweep[R]) Around(track event.TrackID, start, end int64) (record R, ok bool) {
	p := s.processOf(track)
	record, ok = s.Parent(track, start, end)
	othersMayOwn := p.spansThreads || s.trace.AcrossThreads && s.threads[track].isEmpty()
	if ok || !othersMayOwn || p.latestEnd < end {
		return record, ok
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
