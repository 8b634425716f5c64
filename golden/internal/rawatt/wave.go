package rawatt

import "github.com/traceconvert/trace-convert/golden/internal/attdir"

// The types of records.
const (
	typeSMEM    = 1
	typeSALU    = 2
	typeVMEM    = 3
	typeFLAT    = 4
	typeLDS     = 5
	typeVALU    = 6
	typeJump    = 7
	typeNext    = 8
	typeImmed   = 9
	typeContext = 10
	typeMessage = 11
)

// The states of a wave.
const (
	idle = iota + 1
	executing
	waiting
	stalled
)

// The columns of a record.
const (
	timeColumn = iota
	typeColumn
	stallColumn
	durationColumn
)

// A wave is a traced wave while it is simulated.
type wave struct {
	attdir.Wave
	engine *engine
	place  place
	// now is the first time at which the wave can do something else.
	now int64
	// state has been the wave's state since the time since.
	state, since int64
	// endToken is the time of the wave's last token.
	endToken int64
}

// A record is what one instruction took. Its cycles follow its stall.
type record struct{ time, kind, stall, cycles, row int64 }

func (w *wave) record(r record) {
	w.Instructions = append(w.Instructions, [5]int64{r.time, r.kind, r.stall, r.stall + r.cycles, r.row})
}

// lastEnd returns the end of the latest record.
func (w *wave) lastEnd() int64 {
	last := w.Instructions[len(w.Instructions)-1]
	return last[timeColumn] + last[durationColumn]
}

// enter changes the state at a time. Equal neighbours merge, except the waits of gfx9.
func (w *wave) enter(state, time int64) {
	if cycles := time - w.since; cycles > 0 {
		last := len(w.Timeline) - 1
		staysApart := w.state == waiting && w.engine.Generation == 9
		if last >= 0 && w.Timeline[last][0] == w.state && !staysApart {
			w.Timeline[last][1] += cycles
		} else {
			w.Timeline = append(w.Timeline, [2]int64{w.state, cycles})
		}
		w.since = time
	}
	w.state = state
}

// longestDelays holds the most steps of the clock for which an instruction stalls or waits.
var longestDelays = [endProgram + 1]int64{vectorALU: 1, matrix: 7, globalMemory: 3, bufferMemory: 3, localMemory: 3, wait: 60, barrier: 20}

// delay picks the steps of the clock for which an instruction stalls or waits.
func (w *wave) delay(as role) int64 { return w.engine.random.Int64N(longestDelays[as] + 1) }

// runWave simulates a traced wave, and one in the same slot of every other compute unit.
// id counts the waves that had the slot before.
func (e *engine) runWave(at place, begin int64, rounds, id int) *wave {
	w := &wave{
		Wave:   attdir.Wave{Engine: e.number, CU: int(at.cu), SIMD: int(at.simd), Slot: int(at.slot), ID: &id, Begin: begin},
		engine: e, place: at, now: begin + 40, state: idle, since: begin,
	}
	for at.cu = range computeUnits {
		e.add(e.family.waveStart(begin, at, 0))
		e.expectOccupancy(begin, at, starts, knownKernel)
	}
	w.runKernel(rounds)
	w.enter(idle, w.End)
	for at.cu = range computeUnits {
		e.add(e.family.waveEnd(w.endToken, at))
		e.expectOccupancy(w.endToken, at, ends, knownKernel)
	}
	if e.answer != nil {
		e.answer.Waves = append(e.answer.Waves, w.Wave)
	}
	return w
}

func (w *wave) runKernel(rounds int) {
	e := w.engine
	code := e.program.kernel.code
	for i, round := 0, 1; i < len(code); {
		in := &code[i]
		i++
		as := in.role
		if as == branchTaken && round == rounds {
			as = branchNotTaken
		}
		e.family.execute(w, in, as)
		switch {
		case as == branchTaken:
			i = e.program.loopStart
			round++
		case as == computedJump:
			w.call(&e.program.callee)
			w.goTo(code[i].address)
		case as == shaderData:
			w.writeShaderData()
		case as == matrix && round == 1 && e.has(Traps):
			e.family.trap(w)
			w.goTo(code[i].address)
		case as == matrix && round == 2 && e.has(ContextSaves):
			e.family.saveContext(w)
			w.goTo(code[i].address)
		case as == bufferMemory && round == 2 && e.has(Replays) && e.Generation == 9:
			replayGlobalLoad(w)
		}
	}
}

func (w *wave) call(f *function) {
	w.goTo(f.address())
	for i := range f.code {
		w.engine.family.execute(w, &f.code[i], f.code[i].role)
	}
}

// goTo says at which address the wave goes on.
func (w *wave) goTo(address uint64) {
	w.engine.add(w.engine.family.newPC(w.now, w.place, LoadAddress+address))
	w.now += 8
}

func (w *wave) writeShaderData() {
	e := w.engine
	value := e.random.Uint32()
	e.add(e.family.shaderData(w.now, w.place, uint64(value)))
	if e.answer != nil {
		e.answer.ShaderData[e.number] = append(e.answer.ShaderData[e.number], []int64{w.now, int64(value), int64(w.CU), int64(w.SIMD), int64(w.Slot)})
	}
}
