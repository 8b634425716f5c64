package chrome

import (
	"cmp"
	"strconv"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sources/internal/rebuild"
)

// shapeOf returns the shape of a phase, and whether its slices are asynchronous:
// paired by their ids, and not by their thread.
func shapeOf(phase byte) (shape rebuild.Shape, async, known bool) {
	switch phase {
	case 'X':
		return rebuild.Complete, false, true
	case 'B', 'b', 'S':
		return rebuild.Begin, phase != 'B', true
	case 'E', 'e', 'F':
		return rebuild.End, phase != 'E', true
	case 'i', 'I', 'R':
		return rebuild.Instant, false, true
	case 'n', 'T':
		return rebuild.Instant, true, true
	case 's', 't':
		return rebuild.Point, false, true
	case 'f':
		return rebuild.NextPoint, false, true
	case 'C':
		return rebuild.Counter, false, true
	}
	return 0, false, false
}

// take hands a record to the timeline, or accounts for it otherwise.
func (r *reader) take(e *record, args event.Args) {
	shape, async, known := shapeOf(e.phase)
	switch {
	case e.phase == 'M':
		r.metadata(e, args)
		return
	case !known && e.isEmpty(): // writers put {} first, to simplify their commas
		return
	case !known:
		r.Input.Lose("events of the phase "+strconv.QuoteRune(rune(e.phase)), 1)
		return
	case !e.hasTime || shape == rebuild.Complete && !e.hasDuration:
		r.Input.Lose("events with no timestamp or no duration", 1)
		return
	}
	r.latest = max(r.latest, e.time)
	p := &r.part
	*p = rebuild.Part{}
	p.Shape, p.Time, p.End, p.Name, p.Category = shape, e.time, e.time+e.duration, e.name, e.category
	switch {
	case shape == rebuild.Counter:
		r.addCounters(e, p, args)
		return
	case async:
		p.Row, p.Stack = r.rows.named(e.pid, cmp.Or(e.category, e.name)), e.key(0, true)|1<<63
	case shape == rebuild.Instant && !e.tid.given:
		p.Row = r.rows.named(e.pid, 0)
	default:
		p.Row = r.rows.thread(e.pid, e.tid)
	}
	p.Args, p.NoKnownArgs = args, !e.hasKnownArgs && !e.hasPending
	r.addFlow(e, p)
	if shape == rebuild.Complete && e.category == 0 {
		for _, keys := range r.exactKeys {
			r.refine(p, keys)
		}
	}
	r.timeline.Add(p)
}

// key mixes what must agree for two records to belong together. Ids that count up
// give keys that count up, which sort fast.
func (e *record) key(name event.StringID, inProcess bool) uint64 {
	const prime = 0x9e3779b97f4a7c15
	mixed := (uint64(e.category)<<32 | uint64(name)) * prime
	mixed = (mixed + uint64(e.id.text)) * prime
	if inProcess || e.localID {
		mixed = (mixed + uint64(e.pid.number) + uint64(e.pid.text)<<32 + 1) * prime
	}
	return mixed + uint64(e.id.number)
}

// refine takes a slice's exact times and real pid from its arguments, if it has them.
func (r *reader) refine(p *rebuild.Part, keys exactKeyIDs) {
	const slack = 2000
	start := r.intArg(p.Args, keys.start)
	if start <= 0 {
		return
	}
	late, lateEnd := start-p.Time, r.intArg(p.Args, keys.end)-p.End
	if min(late, lateEnd) > -slack && max(late, lateEnd) < slack {
		p.Refine = [2]int16{int16(late), int16(lateEnd)}
		owner := r.rows.list[p.Row].Owner
		owner.PID = cmp.Or(r.intArg(p.Args, keys.pid), owner.PID)
	}
}

// addCounters makes a counter of each argument.
func (r *reader) addCounters(e *record, p *rebuild.Part, args event.Args) {
	if len(args) == 0 {
		r.Input.Lose("counter events with no value", 1)
	}
	for arg := (event.Arg{}); len(args) > 0; {
		args = args.Next(&arg)
		var err error
		switch arg.Type {
		case event.IntArg:
			p.Value = float64(arg.Int)
		case event.FloatArg:
			p.Value = arg.Float
		default:
			p.Value, err = strconv.ParseFloat(r.argText(&arg), 64)
		}
		if err != nil {
			r.Input.Lose("values of counters that are not numbers", 1)
			continue
		}
		p.Row = r.rows.counter(counterKey{pid: e.pid, id: e.id, name: e.name, arg: arg.Key})
		r.timeline.Add(p)
	}
}
