package rebuild

import (
	"maps"
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
)

// A slice is a part that may still get an end, arguments or points.
type slice struct {
	Part
	nth      uint64 // its place in time order
	args     event.Args
	points   []timedFlow
	unclosed bool
}

type timedFlow struct {
	Flow
	time int64
}

// A stack is the slices that are open on one row, outermost first.
type stack struct {
	begun, complete []*slice
	waiting         []timedFlow // for the next slice
}

// pairing sweeps over the parts in time order.
type pairing struct {
	*Timeline
	meaning *meaning
	arrows  *arrows
	stacks  map[uint64]*stack
	spare   []*slice
	flows   []Flow
	nth     uint64
}

func newPairing(t *Timeline, m *meaning, a *arrows) *pairing {
	return &pairing{Timeline: t, meaning: m, arrows: a, stacks: map[uint64]*stack{}}
}

func (p *pairing) run() error {
	for part, tail := p.parts.Next(); part != nil; part, tail = p.parts.Next() {
		var args event.Args
		p.flows, args = part.split(tail, p.flows[:0])
		p.take(part, args)
		if p.nth++; p.nth%(1<<14) == 0 {
			if err := p.rec.Progress(0, 0); err != nil {
				return err
			}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(p.stacks)) {
		st := p.stacks[key]
		for _, s := range st.begun {
			s.End, s.unclosed = s.Time, true
			p.finish(s)
		}
		for _, s := range st.complete {
			p.finish(s)
		}
		p.rec.Input.Skip(unpaired, int64(len(st.waiting)))
	}
	return nil
}

const unpaired = "points of arrows that have no other end"

func (p *pairing) take(part *Part, args event.Args) {
	if part.Shape == Counter || (part.Shape == Complete || part.Shape == Instant) && !p.hasPoints {
		p.finish(p.open(part, args))
		return
	}
	st := p.stacks[part.Stack]
	if st == nil {
		st = &stack{}
		p.stacks[part.Stack] = st
	}
	// A point at the very end of a slice is still in it.
	for n := len(st.complete); n > 0 && (st.complete[n-1].End < part.Time || st.complete[n-1].End == part.Time && part.Shape < Point); n-- {
		p.finish(st.complete[n-1])
		st.complete = st.complete[:n-1]
	}
	switch part.Shape {
	case End:
		p.end(st, part, args)
	case Point, NextPoint:
		p.point(st, part)
	default:
		s := p.open(part, args)
		s.points, st.waiting = append(s.points, st.waiting...), st.waiting[:0]
		if part.Shape == Begin {
			st.begun = append(st.begun, s)
		} else {
			st.complete = append(st.complete, s)
		}
	}
	const fewStacks = 1 << 10 // asynchronous slices can have a stack each
	if len(p.stacks) > fewStacks && len(st.begun)+len(st.complete)+len(st.waiting) == 0 {
		delete(p.stacks, part.Stack)
	}
}

func (p *pairing) open(part *Part, args event.Args) *slice {
	s := &slice{}
	if last := len(p.spare) - 1; last >= 0 {
		s, p.spare = p.spare[last], p.spare[:last]
	}
	*s = slice{Part: *part, nth: p.nth, args: append(s.args[:0], args...), points: s.points[:0]}
	if part.Shape != Complete {
		s.End = part.Time
	}
	p.attach(s, part.Time)
	return s
}

func (p *pairing) attach(s *slice, time int64) {
	for _, f := range p.flows {
		s.points = append(s.points, timedFlow{f, time})
	}
}

func (p *pairing) end(st *stack, part *Part, args event.Args) {
	last := len(st.begun) - 1
	if last < 0 {
		p.rec.Input.Lose("ends of slices that have no beginning", 1)
		return
	}
	s := st.begun[last]
	s.End, s.args, st.begun = part.Time, append(s.args, args...), st.begun[:last]
	p.attach(s, part.Time)
	p.finish(s)
}

func (p *pairing) point(st *stack, part *Part) {
	var innermost *slice
	for _, open := range [][]*slice{st.begun, st.complete} {
		if n := len(open); n > 0 && (innermost == nil || open[n-1].nth > innermost.nth) {
			innermost = open[n-1]
		}
	}
	switch {
	case innermost != nil && (part.Shape == Point || innermost.Time == part.Time):
		p.attach(innermost, part.Time)
	case part.Shape == NextPoint:
		st.waiting = append(st.waiting, timedFlow{p.flows[0], part.Time})
	default:
		p.rec.Input.Skip(unpaired, 1)
	}
}

func (p *pairing) finish(s *slice) {
	e := p.meaning.event(s)
	if len(s.points) > 0 && e.End >= e.Start {
		p.arrows.hold(s, &e)
	} else {
		p.rec.Emit(e)
	}
	p.spare = append(p.spare, s)
}
