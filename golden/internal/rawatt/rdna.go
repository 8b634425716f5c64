package rawatt

import "bufio"

// rdna is the family of gfx11 and gfx12. Its tokens are made of groups of 4 bits.
type rdna struct {
	out                        *bufio.Writer
	isGfx12, omitsBarrierWaits bool
	clock                      int64
	// lowHalf waits for the rest of its byte, if hasLowHalf.
	lowHalf    byte
	hasLowHalf bool
}

const tracedSIMD = 2

// The operations that no role has.
const (
	operationTrap         = 6
	operationBarrier      = 19
	operationOtherSIMDLDS = 81 // of 2 cycles
	operationLeaveTrap    = 117
)

// An rdnaOperation is how an instruction shows in an instruction token, and in its record.
type rdnaOperation struct {
	number       uint64
	kind, cycles int64
}

var rdnaOperations = [endProgram + 1]rdnaOperation{
	scalarALU:      {number: 0, kind: typeSALU, cycles: 1},
	scalarLoad:     {number: 1, kind: typeSMEM, cycles: 1},
	branchTaken:    {number: 3, kind: typeJump, cycles: 1},
	branchNotTaken: {number: 4, kind: typeNext, cycles: 1},
	computedJump:   {number: 5, kind: typeSALU, cycles: 1},
	barrierSignal:  {number: 9, kind: typeMessage, cycles: 1},
	matrix:         {number: 14, kind: typeVALU, cycles: 4},
	globalMemory:   {number: 34, kind: typeVMEM, cycles: 2},
	localMemory:    {number: 44, kind: typeLDS, cycles: 3},
	bufferMemory:   {number: 47, kind: typeVMEM, cycles: 1},
	vectorALU:      {kind: typeVALU, cycles: 1}, // it has a token of its own
}

var gfx12Matrix = rdnaOperation{number: 141, kind: typeVALU, cycles: 16}

func (r *rdna) put(bits uint64, length int) {
	for ; length > 0; length -= 4 {
		half := byte(bits & 0xf)
		bits >>= 4
		if r.hasLowHalf {
			_ = r.out.WriteByte(r.lowHalf | half<<4) // the writer keeps its first error for Flush
		}
		r.lowHalf, r.hasLowHalf = half, !r.hasLowHalf
	}
}

func (r *rdna) begin() {
	bits := uint64(0b0010001 | tracedSIMD<<13 | tracedCU<<15)
	switch {
	case !r.isGfx12:
		bits |= 3 << 7
	case r.omitsBarrierWaits:
		bits |= 4<<7 | 1<<59
	default:
		bits |= 4 << 7
	}
	r.put(bits, 64)
}

func (r *rdna) write(t token) {
	const shortestTimeStep, longestTimeStep = 4, 19
	step := uint64(t.time - r.clock)
	r.clock = t.time
	switch {
	case step < 1<<t.stepWidth:
		t.bits |= step << t.stepShift
	case step >= shortestTimeStep && step <= longestTimeStep:
		r.put(0b1000|(step-shortestTimeStep)<<4, 8)
	default:
		stamp := r.stamp(t.time, step<<12)
		r.put(stamp.bits, stamp.length)
	}
	r.put(t.bits, t.length)
}

func (r *rdna) finish() {
	if r.hasLowHalf {
		r.put(0, 4)
	}
}

func (*rdna) tracedPlaces() (places []place) {
	for _, slot := range []uint64{0, 1, 7, 15} {
		places = append(places, place{cu: tracedCU, simd: tracedSIMD, slot: slot})
	}
	return places
}

func (r *rdna) stamp(time int64, fields uint64) token {
	if r.isGfx12 {
		return token{time: time, bits: 0b0000001 | fields, length: 64}
	}
	return token{time: time, bits: 0b0000001 | fields, length: 48}
}

func (r *rdna) realtime(time int64, ticks uint64) []token {
	if r.isGfx12 {
		return []token{r.stamp(time, 1<<7|ticks<<12)}
	}
	return []token{r.stamp(time, 1<<9|ticks<<12)}
}

func (r *rdna) lostPackets(time int64) token { return r.stamp(time, 1<<8) }

func (*rdna) generalRegister(time int64, address, value uint64) token {
	return token{time: time, bits: 0b1001 | pipe<<7 | me<<9 | address<<16 | value<<32, length: 64, stepShift: 4, stepWidth: 3}
}

func (r *rdna) computeRegister(time int64, address, value uint64) token {
	t := r.generalRegister(time, address, value)
	t.bits |= 1 << 15
	return t
}

func (r *rdna) waveStart(time int64, at place, count uint64) token {
	bits := 0b01100 | at.simd<<8 | at.cu<<10 | count<<25
	if r.isGfx12 {
		bits |= at.slot<<15 | pipe<<20 | me<<22
	} else {
		bits |= at.slot<<13 | pipe<<21 | me<<23
	}
	return token{time: time, bits: bits, length: 32, stepShift: 5, stepWidth: 2}
}

func (*rdna) waveEnd(time int64, at place) token {
	return token{time: time, bits: 0b10101 | at.simd<<9 | at.cu<<11 | at.slot<<15, length: 20, stepShift: 5, stepWidth: 3}
}

func (r *rdna) newPC(time int64, at place, address uint64) token {
	t := token{time: time, bits: 0b0100001 | at.slot<<11 | address/4<<16, length: 64, stepShift: 8, stepWidth: 3}
	if r.isGfx12 {
		t.length = 72
	}
	return t
}

func (r *rdna) shaderData(time int64, at place, value uint64) token {
	if r.isGfx12 {
		return token{time: time, bits: 0b0000110 | at.simd<<11 | at.cu<<13 | at.slot<<17 | value<<22, length: 56, stepShift: 7, stepWidth: 3}
	}
	return token{time: time, bits: 0b00110 | at.simd<<9 | at.cu<<11 | at.slot<<15 | value<<20, length: 52, stepShift: 5, stepWidth: 3}
}

func (r *rdna) instructionToken(time int64, at place, operation uint64) token {
	if r.isGfx12 {
		return token{time: time, bits: 0b010 | at.slot<<7 | operation<<12, length: 20, stepShift: 3, stepWidth: 3}
	}
	return token{time: time, bits: 0b010 | at.slot<<8 | operation<<13, length: 20, stepShift: 4, stepWidth: 3}
}

func vectorToken(time int64, at place) token {
	return token{time: time, bits: 0b011 | at.slot<<7, length: 12, stepShift: 3, stepWidth: 3}
}

// immediateToken uses the token for one wave in even slots, and that with a mask in odd ones.
func immediateToken(time int64, at place) token {
	if at.slot%2 == 0 {
		return token{time: time, bits: 0b1101 | at.slot<<7, length: 12, stepShift: 4, stepWidth: 3}
	}
	return token{time: time, bits: 0b00100 | 1<<(8+at.slot), length: 24, stepShift: 5, stepWidth: 3}
}

func (r *rdna) readyToken(time int64, at place) token {
	if !r.isGfx12 {
		time++ // it comes a cycle late
	}
	return token{time: time, bits: 0b10100 | 1<<(8+at.slot), length: 24, stepShift: 5, stepWidth: 3}
}

// executedToken says that an ALU has finished something. It changes no record.
func executedToken(time int64) token {
	return token{time: time, bits: 0b1110, length: 8, stepShift: 4, stepWidth: 2}
}

func (r *rdna) execute(w *wave, in *instruction, as role) {
	delay := w.delay(as)
	switch as {
	case silent:
	case wait, shaderData:
		w.engine.add(immediateToken(w.now+delay, w.place))
		r.immediate(w, in.row, delay)
	case barrier:
		r.barrier(w, in.row, 2+delay)
	case endProgram: // it has no token, and lasts until the wave's end
		start := w.lastEnd()
		w.End = w.now + 5
		w.endToken = w.End
		w.record(record{time: start, kind: typeMessage, cycles: w.End - start, row: in.row})
	default:
		r.issue(w, as, in.row, delay)
	}
}

func (r *rdna) issue(w *wave, as role, row, stall int64) {
	if w.state == waiting { // it ends a barrier, and so cannot stall
		stall = 0
	}
	operation := rdnaOperations[as]
	if as == matrix && r.isGfx12 {
		operation = gfx12Matrix
	}
	issued := w.now + stall
	if stall > 0 {
		w.engine.add(r.readyToken(w.now, w.place))
		w.enter(stalled, w.now)
	}
	if as == vectorALU {
		w.engine.add(vectorToken(issued, w.place), executedToken(issued+1))
	} else {
		w.engine.add(r.instructionToken(issued, w.place, operation.number))
	}
	w.enter(executing, issued)
	w.record(record{time: w.now, kind: operation.kind, stall: stall, cycles: operation.cycles, row: row})
	w.now = issued + operation.cycles
	if as == scalarLoad {
		r.useOtherSIMD(w.engine, issued+1)
	}
}

func (r *rdna) useOtherSIMD(e *engine, time int64) {
	e.add(r.instructionToken(time, place{}, operationOtherSIMDLDS))
	if e.answer != nil {
		e.answer.OtherSIMD[e.number] = append(e.answer.OtherSIMD[e.number], []int64{time, 2, typeLDS})
	}
}

// immediate records a wait, from the end of the instruction before.
func (*rdna) immediate(w *wave, row, delay int64) {
	start, done := w.lastEnd(), w.now+delay
	w.record(record{time: start, kind: typeImmed, stall: done - start, cycles: 1, row: row})
	w.now = done + 1
	w.enter(waiting, start)
	w.enter(executing, w.now)
}

func (r *rdna) barrier(w *wave, row, delay int64) {
	start := w.now
	switch {
	case !r.isGfx12: // a message that lasts until the next instruction, through whose first cycle the wave waits
		w.engine.add(r.instructionToken(start+1, w.place, operationBarrier))
		w.record(record{time: start, kind: typeMessage, stall: 1, cycles: delay, row: row})
		w.now += 1 + delay
		w.enter(waiting, start)
		w.enter(waiting, w.now+1)
	case r.omitsBarrierWaits: // the gap between its neighbours
		w.record(record{time: start, kind: typeImmed, cycles: delay, row: row})
		w.now += delay
		w.enter(waiting, start)
	default:
		w.engine.add(immediateToken(start+delay, w.place))
		r.immediate(w, row, delay)
	}
}

func (r *rdna) trap(w *wave) {
	w.engine.add(r.instructionToken(w.now, w.place, operationTrap))
	r.runHandler(w, w.now)
}

func (r *rdna) saveContext(w *wave) {
	const saves, restores = 66, 68
	saved := w.now
	w.now += 400
	w.engine.add(r.waveStart(saved, w.place, saves), r.waveStart(w.now, w.place, restores))
	w.engine.expectOccupancy(saved, w.place, ends, knownKernel)
	w.engine.expectOccupancy(w.now, w.place, starts, knownKernel)
	r.runHandler(w, saved)
}

// runHandler runs instructions that are not the wave's own, and the one that ends them.
// One record, from start, stands for them all.
func (r *rdna) runHandler(w *wave, start int64) {
	for _, operation := range []uint64{rdnaOperations[scalarALU].number, rdnaOperations[bufferMemory].number, operationLeaveTrap} {
		w.now += 9
		w.engine.add(r.instructionToken(w.now, w.place, operation))
	}
	w.now++
	w.record(record{time: start, kind: typeContext, cycles: w.now - start})
}
