package att

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/parallel"
	"github.com/traceconvert/trace-convert/internal/spill"
)

// A tracedWave is what is kept of a wave once its instructions are sorted. Its index
// is the argument "wave" of its events.
type tracedWave struct {
	event.Unit
	begin, end   int64
	instructions event.TrackID
}

// A loadedWave is a wave on its way from its file to events.
type loadedWave struct {
	ref *waveRef
	wave
	err   error
	rows  []*codeRow // of each instruction, or nil
	links []link
}

// emitTracedWaves emits the states and instructions of every traced wave. The waves
// themselves follow with the occupancy, which names their kernels.
func (d *dispatch) emitTracedWaves() error {
	steps := spill.New(d.env.Budget, stepKey)
	defer steps.Close()
	var hits int64
	loader := parallel.NewOrdered(d.load, func(w *loadedWave) error {
		if w.err != nil {
			if err := d.broken(w.err); err != nil {
				return err
			}
		}
		hits += int64(len(w.instructions))
		d.take(w, steps)
		return cmp.Or(steps.Err(), d.Progress(int64(len(d.traced)), 3*int64(len(d.waves))))
	})
	for i := range d.waves {
		if loader.Submit(func(w *loadedWave) { w.ref = &d.waves[i] }) != nil {
			break
		}
	}
	if err := loader.Close(); err != nil {
		return err
	}
	err := d.eachOtherSIMD(func(o *otherSIMD) {
		steps.Put(step{instruction: instruction{time: o.time, class: o.class, duration: o.duration, line: o.wgp}, wave: o.engine, kind: otherSIMDStep})
	})
	if err != nil {
		return err
	}
	return newSweep(d).run(steps, hits)
}

func (d *dispatch) load(w *loadedWave) {
	w.wave = wave{d.tracedCU[w.ref.Engine], w.ref.begin, w.ref.end, w.instructions[:0], w.states[:0], w.waits[:0]}
	w.err, w.rows = d.loadWave(w.ref, &w.wave), w.rows[:0]
	for i := range w.instructions {
		in := &w.instructions[i]
		row := d.code[in.line]
		if w.rows = append(w.rows, row); row != nil && row.isMatrix && in.class == vectorALU {
			in.class = matrix
		}
	}
	w.links = linkWaits(&w.wave, w.rows, w.links)
}

// take emits a wave's states, and hands its instructions to the sweep.
func (d *dispatch) take(w *loadedWave, steps *spill.Sorter[step]) {
	unit, number := w.ref.Unit, len(d.traced)
	unit.CU = w.cu
	d.rows.markTraced(unit)
	traced := tracedWave{unit, w.begin, w.end, d.rows.slot(unit, instructionRow)}
	d.traced = append(d.traced, traced)

	time, track := w.begin, d.rows.slot(unit, stateRow)
	for _, s := range w.states {
		d.Args.Int(d.keys.wave, int64(number))
		d.emitSlice(event.Event{Kind: event.WaveState, Track: track, Name: d.keys.states.of(s.state)}, unit.Engine, time, time+s.cycles)
		time += s.cycles
	}

	steps.Put(step{instruction: instruction{time: w.begin}, wave: number, kind: beginStep})
	ends, busyUntil := d.arrowEnds(w, &traced), w.begin
	for i, in := range w.instructions {
		n := 0
		for n < len(ends) && ends[n].at == i {
			n++
		}
		if in.duration < 0 || in.stall < 0 {
			d.Input.Lose("instructions with negative times", 1)
		} else {
			s, tail := steps.Add(n * arrowSize)
			*s = step{in, max(in.time-busyUntil, 0), number, instructionStep}
			for j := range n {
				arrowsIn(tail)[j] = ends[j].Arrow
			}
			busyUntil = max(busyUntil, in.time+in.duration)
		}
		if ends = ends[n:]; w.rows[i] == nil {
			d.Input.Flaw(fmt.Sprintf("instructions in %s whose line, %d, is not in the listing", w.ref.file, in.line))
		}
	}
}

// An arrowEnd belongs to the instruction with the index at.
type arrowEnd struct {
	at int
	event.Arrow
}

// arrowEnds returns both ends of each link, by instruction.
func (d *dispatch) arrowEnds(w *loadedWave, traced *tracedWave) []arrowEnd {
	ends := make([]arrowEnd, 0, 2*len(w.links))
	for _, l := range w.links {
		from, to := &w.instructions[l.memory], &w.instructions[l.wait]
		if min(from.duration, from.stall, to.duration, to.stall) >= 0 {
			memory, wait := d.instructionEvent(from, w.rows[l.memory], traced), d.instructionEvent(to, w.rows[l.wait], traced)
			id := d.NewArrowID()
			out, in := event.ArrowTo(&wait, id), event.ArrowFrom(&memory, id)
			out.Type, in.Type = event.WaitArrow, event.WaitArrow
			ends = append(ends, arrowEnd{l.memory, out}, arrowEnd{l.wait, in})
		}
	}
	slices.SortFunc(ends, func(a, b arrowEnd) int { return cmp.Or(a.at-b.at, cmp.Compare(a.ID, b.ID)) })
	return ends
}

func (d *dispatch) instructionEvent(in *instruction, row *codeRow, w *tracedWave) event.Event {
	return d.slice(event.Event{Kind: event.Instruction, Track: w.instructions, Name: d.nameOf(in, row)}, w.Engine, in.time, in.time+in.duration)
}

// emitInstruction emits an execution whose hidden cycles are known.
func (d *dispatch) emitInstruction(x *execution, hidden [3]int64) {
	d.Args.Int(d.keys.wave, int64(x.wave))
	d.Args.Int(d.keys.line, x.line)
	d.Args.Name(d.keys.class, d.keys.classes.of(x.class))
	d.Args.Int(d.keys.stall, x.stall)
	if x.idle != 0 {
		d.Args.Int(d.keys.idle, x.idle)
	}
	if row := x.row; row != nil && !row.isLabel {
		if d.Args.Hex(d.keys.address, uint64(row.Address)); row.Source != 0 {
			d.Args.Name(d.keys.source, row.Source)
		}
	}
	for part, cycles := range hidden {
		if cycles != 0 {
			d.Args.Int(d.keys.hidden[part], cycles)
		}
	}
	if d.env.ShaderClock != 0 {
		d.Args.Int(d.keys.cycles, x.duration)
	}
	d.Arrows = append(d.Arrows, x.arrows...)
	d.Emit(d.instructionEvent(&x.instruction, x.row, &d.traced[x.wave]))
}
