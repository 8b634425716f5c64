package att

import (
	"fmt"
	"math"
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/dialect"
)

// pipeNames are in the order of their rows.
var pipeNames = []string{"MFMA", "WMMA", "VALU", "LDS", "VMEM", "RAY", "SCAL", "JUMP", "MSG", "IMMED"}

// pipeOf names the pipe of a type of instruction, and says if all SIMDs share its row.
func pipeOf(class int64, navi bool) (name string, shared bool) {
	switch {
	case class == matrix && navi:
		return "WMMA", false
	case class == matrix:
		return "MFMA", false
	case class == vectorALU:
		return "VALU", false
	case class == localMemory:
		return "LDS", false
	case class == rayTracing && navi:
		return "RAY", false
	case class == vectorMemory || class == flatMemory || class == rayTracing:
		return "VMEM", false
	case (class == jump || class == next) && navi:
		return "JUMP", true
	case class == message:
		return "MSG", true
	case class == immediate || class == contextSwitch:
		return "IMMED", true
	}
	return "SCAL", false
}

// pipes regroups instructions by pipe, without their stalls, as RCV's Utilization view does.
type pipes struct {
	*dispatch
	navi    bool
	quantum int64 // the cycles of the shortest instruction
	window  int64 // the cycles over which a busy share is taken
	byClass map[pipeKey]*pipe
	all     []*pipe
}

type pipeKey struct {
	engine, simd int
	class        int64
}

type pipe struct {
	engine int
	track  event.TrackID
	meter  *meter // nil for a shared row
}

func newPipes(d *dispatch) *pipes {
	const windows = 500
	p := &pipes{dispatch: d, navi: d.tables.Family == "navi", quantum: 4, window: 64, byClass: map[pipeKey]*pipe{}}
	if p.navi {
		p.quantum = 1
	}
	first, last := int64(math.MaxInt64), int64(math.MinInt64)
	for _, w := range d.traced {
		first, last = min(first, w.begin), max(last, w.end)
	}
	for len(d.traced) > 0 && p.window < (last-first)/windows {
		p.window *= 2
	}
	return p
}

func (p *pipes) pipe(key pipeKey) *pipe {
	if found := p.byClass[key]; found != nil {
		return found
	}
	name, shared := pipeOf(key.class, p.navi)
	pipeName := name
	unit, order := engineUnit(key.engine), slices.Index(pipeNames, name)
	if shared {
		order += math.MaxInt16
	} else {
		unit.SIMD, name, order = key.simd, fmt.Sprintf("SIMD%d %s", key.simd, name), order+key.simd*len(pipeNames)
	}
	group := p.rows.group(fmt.Sprintf("Pipes SE%d", key.engine))
	p.Groups[group].Model = p.Intern(p.rows.unit)
	track := p.rows.track(group, event.OtherTrack, name, unit, order)
	p.Tracks[track].Pipe = pipeName
	at := slices.IndexFunc(p.all, func(known *pipe) bool { return known.track == track })
	if at < 0 {
		at, p.all = len(p.all), append(p.all, &pipe{engine: key.engine, track: track})
		if !shared {
			busy := event.Event{Track: p.rows.track(group, event.CounterTrack, name+" busy %", unit, order), Name: p.Intern("busy %")}
			p.all[at].meter = newMeter(p.window, func(cycle int64, percent float64) { p.emitValue(busy, p.clock(key.engine, cycle), percent) })
		}
	}
	p.byClass[key] = p.all[at]
	return p.all[at]
}

func (p *pipes) emit(x *execution) {
	w, cycles := &p.traced[x.wave], max(x.duration, x.stall)
	cut := min(x.stall, cycles-p.quantum)
	if x.class == immediate || x.class == contextSwitch || x.class == message {
		cut = cycles - p.quantum
	}
	p.Args.Int(p.keys.wave, int64(x.wave))
	p.Args.Int(p.keys.line, x.line)
	p.emitBox(p.pipe(pipeKey{w.Engine, w.SIMD, x.class}), event.Event{Name: p.nameOf(&x.instruction, x.row), Domain: p.keys.pipe}, x.time+max(cut, 0), x.time+cycles)
}

func (p *pipes) emitOther(s *step, simd int) {
	name := p.keys.classes.of(s.class)
	p.Args.Name(p.keys.class, name)
	p.Args.Int(p.Intern(dialect.WGP), s.line)
	p.emitBox(p.pipe(pipeKey{s.wave, simd, vectorMemory}), event.Event{Name: name, Domain: p.Intern(dialect.OtherSIMD)}, s.time, s.time+s.duration)
}

func (p *pipes) emitBox(to *pipe, e event.Event, start, end int64) {
	e.Kind, e.Track = event.Other, to.track
	if p.emitSlice(e, to.engine, start, end); to.meter != nil {
		to.meter.add(start, end)
	}
}

func (p *pipes) finish() {
	for _, pipe := range p.all {
		if pipe.meter != nil {
			pipe.meter.finish()
		}
	}
}
