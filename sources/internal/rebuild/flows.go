package rebuild

import (
	"cmp"
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/dialect"
	"github.com/traceconvert/trace-convert/internal/spill"
)

// A flowJoin makes arrows of the points that share a chain.
type flowJoin struct {
	rec    *event.Recorder
	points *spill.Sorter[flowPoint] // by chain, then time
	arrows *spill.Sorter[arrowEnd]  // by index
	calls  *callIDs

	// from is the point that starts the chain's next arrow, if there is one.
	from         flowPoint
	hasFrom      bool
	fromHasArrow bool
}

// A flowPoint is a point, with what an arrow must know of its slice.
type flowPoint struct {
	chain       uint64
	time        int64
	index, rank uint64 // as in openSlice

	start, end  int64
	correlation uint64
	track       event.TrackID
	name        event.StringID
	kind        event.Kind
	class       event.Class
	unclosed    bool

	role     FlowRole
	category event.StringID
}

// An arrowEnd belongs to the slice that has this index in the log.
type arrowEnd struct {
	index uint64
	arrow event.Arrow
}

func newFlowJoin(rec *event.Recorder, b *spill.Budget) *flowJoin {
	return &flowJoin{
		rec:    rec,
		calls:  newCallIDs(b),
		points: spill.New(b, func(p *flowPoint) spill.Key { return spill.Key{Hi: p.chain, Lo: spill.Signed(p.time)} }),
		arrows: spill.New(b, func(e *arrowEnd) spill.Key { return spill.Key{Hi: e.index} }),
	}
}

// close frees the sorters. Emit has reported their errors.
func (j *flowJoin) close() { _, _, _ = j.points.Close(), j.arrows.Close(), j.calls.sorted.Close() }

// add takes the points of a slice, whose event is e.
func (j *flowJoin) add(s *openSlice, e *event.Event) {
	if e.Correlation != 0 && e.Kind.CanLaunch() {
		j.calls.add(j.rec.Tracks[e.Track].Process, e)
	}
	for _, f := range s.points {
		p, _ := j.points.Add(0)
		*p = flowPoint{
			chain: f.Key, time: f.time, role: f.Role, category: f.Category, index: s.index, rank: s.rank,
			start: e.Start, end: e.End, correlation: e.Correlation, track: e.Track, name: e.Name, kind: e.Kind,
			class: e.Class, unclosed: e.Flags.Has(event.Unclosed),
		}
	}
}

// join walks each chain.
func (j *flowJoin) join() error {
	if err := j.calls.findReused(); err != nil {
		return err
	}
	var tied []flowPoint // the points of one chain at one instant
	p, _ := j.points.Next()
	for n := 0; p != nil; n++ {
		tied = tied[:0]
		for chain, time := p.chain, p.time; p != nil && p.chain == chain && p.time == time; p, _ = j.points.Next() {
			tied = append(tied, *p)
		}
		if len(tied) > 1 {
			slices.SortFunc(tied, func(a, b flowPoint) int { return cmp.Or(cmp.Compare(a.role, b.role), cmp.Compare(a.rank, b.rank)) })
		}
		for i := range tied {
			j.visit(&tied[i])
		}
		if n%progressInterval == 0 {
			if err := j.rec.Progress(0, 0); err != nil {
				return err
			}
		}
	}
	j.leaveChain()
	return j.points.Close()
}

func (j *flowJoin) processOf(p *flowPoint) event.ProcessID { return j.rec.Tracks[p.track].Process }

func (j *flowJoin) visit(to *flowPoint) {
	startsAgain := j.hasFrom && !j.fromHasArrow && to.chain == j.from.chain && to.role == FlowStart
	if startsAgain && j.processOf(to) != j.processOf(&j.from) {
		j.rec.Input.Flaw("arrows whose id two processes use at once, so that they may start in the wrong one")
	}
	if to.chain != j.from.chain || to.role == FlowStart {
		j.leaveChain()
	}
	reached := j.hasFrom && to.index != j.from.index
	if reached {
		j.link(&j.from, to)
		j.fromHasArrow = true
	} else if to.role == FlowFan || to.role == FlowEnd {
		j.rec.Input.Skip(unpairedPoints, 1)
	}
	switch to.role {
	case FlowStart, FlowStep:
		j.from, j.hasFrom, j.fromHasArrow = *to, true, reached
	case FlowEnd:
		j.leaveChain()
	}
}

func (j *flowJoin) leaveChain() {
	if j.hasFrom && !j.fromHasArrow {
		j.rec.Input.Skip(unpairedPoints, 1)
	}
	j.hasFrom = false
}

func (j *flowJoin) link(from, to *flowPoint) {
	correlated := from.correlation != 0 && from.correlation == to.correlation
	// Perfetto chains slices by time, so work that seems to precede its call points at it.
	if correlated && from.kind.IsOperation() && to.kind == event.API {
		from, to = to, from
	}
	// The pipeline draws the same arrow itself, and gives it the correlation id for an id.
	process := j.processOf(from)
	isLaunch := from.kind.CanLaunch() && to.kind.IsOperation()
	if correlated && isLaunch && process == j.processOf(to) && !j.calls.isReused(process, from.correlation) {
		return
	}
	arrow := event.Arrow{ID: j.rec.NewArrowID(), Category: from.category}
	switch {
	case j.rec.Strings[arrow.Category] == dialect.BackwardFlow:
		arrow.Type = event.BackwardArrow
	case from.kind == event.Instruction && to.kind == event.Instruction:
		arrow.Type = event.WaitArrow
	}
	j.arrows.Put(arrowEnd{index: to.index, arrow: from.describe(arrow)})
	arrow.Out = true
	j.arrows.Put(arrowEnd{index: from.index, arrow: to.describe(arrow)})
}

// describe returns an arrow with the point's slice at its other end.
func (p *flowPoint) describe(a event.Arrow) event.Arrow {
	a.Start, a.End, a.Track, a.Name = p.start, p.end, p.track, p.name
	a.Kind, a.Class, a.Unclosed = p.kind, p.class, p.unclosed
	return a
}
