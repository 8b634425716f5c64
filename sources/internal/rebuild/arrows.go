package rebuild

import (
	"cmp"
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/spill"
)

// arrows holds back the slices that have points, until the points are joined.
type arrows struct {
	rec    *event.Recorder
	slices *spill.Sorter[heldSlice] // by nth, with the arguments in the tail
	points *spill.Sorter[point]     // by chain, then time
	ends   *spill.Sorter[arrowEnd]  // by nth
}

type heldSlice struct {
	nth   uint64
	event event.Event
}

type point struct {
	timedFlow
	heldSlice
}

type arrowEnd struct {
	nth   uint64
	arrow event.Arrow
}

func newArrows(rec *event.Recorder, b *spill.Budget) *arrows {
	return &arrows{
		rec,
		spill.New(b, func(s *heldSlice) spill.Key { return spill.Key{Hi: s.nth} }),
		spill.New(b, func(p *point) spill.Key { return spill.Key{Hi: p.Key, Lo: spill.Signed(p.time)} }),
		spill.New(b, func(e *arrowEnd) spill.Key { return spill.Key{Hi: e.nth} }),
	}
}

func (a *arrows) close() { _, _, _ = a.slices.Close(), a.points.Close(), a.ends.Close() } // emit has reported their errors

// hold takes an event, with the arguments that the recorder has gathered.
func (a *arrows) hold(s *slice, e *event.Event) {
	slot, tail := a.slices.Add(len(a.rec.Args))
	*slot = heldSlice{s.nth, *e}
	copy(tail, a.rec.Args)
	a.rec.Forget()
	for _, f := range s.points {
		a.points.Put(point{f, heldSlice{s.nth, *e}})
	}
}

func (a *arrows) emit() error {
	a.join()
	end, _ := a.ends.Next()
	for s, args := a.slices.Next(); s != nil; s, args = a.slices.Next() {
		for ; end != nil && end.nth == s.nth; end, _ = a.ends.Next() {
			a.rec.Arrows = append(a.rec.Arrows, end.arrow)
		}
		a.rec.Args = append(a.rec.Args, args...)
		a.rec.Emit(s.event)
	}
	return cmp.Or(a.points.Close(), a.ends.Close(), a.slices.Close())
}

// join walks each chain.
func (a *arrows) join() {
	var (
		tied   []point // the points of one chain at one instant
		from   point
		active bool // from starts the next arrow
		linked bool // from has an arrow
	)
	leave := func() {
		if active && !linked {
			a.rec.Input.Skip(unpaired, 1)
		}
		active = false
	}
	for p, _ := a.points.Next(); p != nil; {
		for tied = tied[:0]; p != nil && (len(tied) == 0 || p.Key == tied[0].Key && p.time == tied[0].time); p, _ = a.points.Next() {
			tied = append(tied, *p)
		}
		slices.SortFunc(tied, func(x, y point) int { return cmp.Or(cmp.Compare(x.Role, y.Role), cmp.Compare(x.nth, y.nth)) })
		for i := range tied {
			to := &tied[i]
			if to.Key != from.Key || to.Role == FlowStart {
				leave()
			}
			reached := active && to.nth != from.nth
			if reached {
				a.link(&from, to)
				linked = true
			} else if to.Role >= FlowFan {
				a.rec.Input.Skip(unpaired, 1)
			}
			if to.Role <= FlowStep {
				from, active, linked = *to, true, reached
			} else if to.Role == FlowEnd {
				leave()
			}
		}
	}
	leave()
}

func (a *arrows) link(from, to *point) {
	// Perfetto chains slices by time, so work that seems to precede its call points at it.
	if from.event.Kind.IsOperation() && to.event.Kind == event.API && from.event.Correlation == to.event.Correlation && to.event.Correlation != 0 {
		from, to = to, from
	}
	source, target := &from.event, &to.event
	// The pipeline draws these itself, and gives them the correlation id for an id.
	if source.Kind.CanLaunch() && target.Kind.IsOperation() && source.Correlation != 0 && source.Correlation == target.Correlation &&
		a.rec.Tracks[source.Track].Process == a.rec.Tracks[target.Track].Process {
		return
	}
	id := a.rec.NewArrowID()
	a.ends.Put(arrowEnd{from.nth, event.ArrowTo(target, id)})
	a.ends.Put(arrowEnd{to.nth, event.ArrowFrom(source, id)})
}
