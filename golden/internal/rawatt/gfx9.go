package rawatt

import (
	"bufio"
	"encoding/binary"
)

// gfx9 is the family of MI200, MI300 and MI350. Its clock moves in steps of 4 cycles.
type gfx9 struct {
	out   *bufio.Writer
	clock int64
}

// The kinds of tokens.
const (
	kindMisc            = 0
	kindTime            = 1
	kindGeneralRegister = 2
	kindWaveStart       = 3
	kindComputeRegister = 5
	kindWaveEnd         = 6
	kindClass           = 10
	kindNewPC           = 11
	kindShaderData      = 12
	kindIssue           = 13
	kindCounters        = 14
)

// The codes of a misc token.
const (
	codeResync      = 1
	codeLost        = 2
	codeContextSave = 6
)

// The statuses in an issue token.
const (
	statusStalled = iota + 1
	statusIssued
	statusImmediate
)

// The classes that no role has.
const (
	classGlobalReplay = 24
	classTrap         = 29
)

// A gfx9Class is how an instruction shows in a class token, and in its record.
type gfx9Class struct {
	number            uint64
	kind, lag, cycles int64
}

var gfx9Classes = [endProgram + 1]gfx9Class{
	scalarLoad:     {number: 0, kind: typeSMEM, lag: 5, cycles: 4},
	scalarALU:      {number: 1, kind: typeSALU, lag: 5, cycles: 4},
	bufferMemory:   {number: 2, kind: typeVMEM, cycles: 8},
	globalMemory:   {number: 14, kind: typeFLAT, cycles: 4},
	vectorALU:      {number: 5, kind: typeVALU, lag: 2, cycles: 4},
	matrix:         {number: 28, kind: typeVALU, lag: 2, cycles: 8},
	localMemory:    {number: 6, kind: typeLDS, lag: 1, cycles: 12},
	branchTaken:    {number: 12, kind: typeJump, lag: 1, cycles: 16},
	branchNotTaken: {number: 13, kind: typeNext, lag: 1, cycles: 4},
	barrier:        {number: 15, kind: typeMessage, lag: 1, cycles: 4},
	endProgram:     {number: 15, kind: typeMessage, lag: 1, cycles: 4},
	computedJump:   {number: 7, kind: typeSALU, cycles: 4},
}

// timeBase is what the absolute time is at cycle 0.
const timeBase = 0x1234_5678_9000

func (g *gfx9) put(bits uint64, length int) {
	// The writer keeps its first error for Flush.
	_, _ = g.out.Write(binary.LittleEndian.AppendUint64(g.out.AvailableBuffer(), bits)[:length/8])
}

func (g *gfx9) resync(absolute int64) {
	g.put(kindMisc|codeResync<<13, 16)
	g.put(kindTime|uint64(absolute)<<16, 64)
}

func (g *gfx9) begin() {
	const magic, version, allSIMDs = 0x11, 4, 0xf
	g.put(magic|version<<13|allSIMDs<<16|tracedCU<<20, 64)
	g.resync(timeBase - 4) // the first one counts as 4 cycles before the clock
}

func (g *gfx9) write(t token) {
	const longestMiscStep = 255
	steps := uint64(t.time-g.clock) / 4
	g.clock = t.time
	switch {
	case steps > longestMiscStep:
		g.resync(timeBase + t.time)
	case steps > 1:
		g.put(kindMisc|steps<<4, 16)
	default:
		t.bits |= steps << 4
	}
	g.put(t.bits, t.length)
}

func (*gfx9) finish() {}

func (*gfx9) tracedPlaces() (places []place) {
	for _, slot := range []uint64{0, 9} {
		for simd := range uint64(4) {
			places = append(places, place{cu: tracedCU, simd: simd, slot: slot})
		}
	}
	return places
}

// gfx9Queue is the dispatch's queue, as a register token has it.
const gfx9Queue = pipe<<5 | (me+1)%2<<7

func (*gfx9) generalRegister(time int64, address, value uint64) token {
	return token{time: time, bits: kindGeneralRegister | gfx9Queue | address<<16 | value<<32, length: 64}
}

func (*gfx9) computeRegister(time int64, address, value uint64) token {
	return token{time: time, bits: kindComputeRegister | gfx9Queue | address<<9 | value<<16, length: 48}
}

func gfx9Position(at place) uint64 { return at.cu<<6 | at.slot<<10 | at.simd<<14 }

func (*gfx9) waveStart(time int64, at place, count uint64) token {
	return token{time: time, bits: kindWaveStart | gfx9Position(at) | pipe<<16 | me<<18 | count<<22, length: 32}
}

func (*gfx9) waveEnd(time int64, at place) token {
	return token{time: time, bits: kindWaveEnd | gfx9Position(at), length: 16}
}

func (*gfx9) newPC(time int64, at place, address uint64) token {
	return token{time: time, bits: kindNewPC | at.slot<<5 | at.simd<<9 | address/4<<16, length: 64}
}

func (*gfx9) shaderData(time int64, at place, value uint64) token {
	return token{time: time, bits: kindShaderData | gfx9Position(at) | value<<16, length: 48}
}

func (g *gfx9) realtime(time int64, ticks uint64) (tokens []token) {
	const readingFollows = 5
	low, high := ticks&0xffffffff, ticks>>32
	for _, value := range []uint64{readingFollows, low, high, low} {
		tokens = append(tokens, g.generalRegister(time, realtimeRegister, value))
	}
	return tokens
}

func (*gfx9) lostPackets(time int64) token { return miscToken(time, codeLost) }

func miscToken(time int64, code uint64) token {
	return token{time: time, bits: kindMisc | code<<13, length: 16}
}

func issueToken(time int64, at place, status uint64) token {
	return token{time: time, bits: kindIssue | at.simd<<5 | status<<(8+2*at.slot), length: 32}
}

func classToken(time int64, at place, class uint64) token {
	return token{time: time, bits: kindClass | at.slot<<5 | at.simd<<9 | class<<11, length: 16}
}

func counterToken(time int64, cu, bank uint64, values [4]int64) token {
	bits := kindCounters | cu<<6 | bank<<10
	for i, value := range values {
		bits |= uint64(value) << (12 + 13*i)
	}
	return token{time: time, bits: bits, length: 64}
}

func (g *gfx9) execute(w *wave, in *instruction, as role) {
	delay := 4 * w.delay(as)
	switch as {
	case wait, shaderData:
		g.immediate(w, in.row, delay)
	case barrier:
		g.issue(w, gfx9Classes[as], in.row, 0)
		g.immediate(w, in.row, delay)
	default:
		g.issue(w, gfx9Classes[as], in.row, delay)
	}
	if as == endProgram {
		w.endToken = w.now + 8
		w.End = w.endToken + 4
	}
}

// issue runs an instruction that has a class. The wave does nothing else until the class
// token has come, so the file's phase keeps its first value.
func (*gfx9) issue(w *wave, class gfx9Class, row, stall int64) {
	const phase = 15
	start, issued := w.now, w.now+stall
	if stall > 0 {
		w.engine.add(issueToken(start, w.place, statusStalled))
		w.enter(stalled, start)
	}
	early := 4 * (((phase+int64(w.SIMD))%4 + class.lag) / 4)
	classified := issued + early + class.cycles - 4
	w.engine.add(issueToken(issued, w.place, statusIssued), classToken(classified, w.place, class.number))
	w.enter(executing, issued)
	w.record(record{time: start, kind: class.kind, stall: stall, cycles: class.cycles, row: row})
	w.now = max(classified, issued+class.cycles)
}

// immediate runs an instruction that has no class. It is all stall, from the end of the one before.
func (*gfx9) immediate(w *wave, row, delay int64) {
	start := w.lastEnd()
	w.engine.add(issueToken(w.now+delay, w.place, statusImmediate))
	w.now += delay + 4
	w.record(record{time: start, kind: typeImmed, stall: w.now - start, row: row})
	w.enter(waiting, start)
	w.enter(executing, w.now)
}

func (g *gfx9) trap(w *wave) {
	w.engine.add(issueToken(w.now, w.place, statusIssued), classToken(w.now, w.place, classTrap))
	g.runHandler(w, w.now)
}

func (g *gfx9) saveContext(w *wave) {
	const saves, restores = 65, 66
	w.engine.add(miscToken(w.now, codeContextSave))
	saved := w.now + 20
	w.now = saved + 400
	w.engine.add(g.waveStart(saved, w.place, saves), g.waveStart(w.now, w.place, restores))
	g.runHandler(w, saved)
}

// runHandler runs instructions that are not the wave's own, and the jump that ends them.
// One record, from start, stands for them all.
func (*gfx9) runHandler(w *wave, start int64) {
	for _, as := range []role{scalarALU, bufferMemory, computedJump} {
		w.now += 12
		w.engine.add(issueToken(w.now, w.place, statusIssued), classToken(w.now, w.place, gfx9Classes[as].number))
	}
	w.now += 4
	w.record(record{time: start, kind: typeContext, cycles: w.now - start})
}

// replayGlobalLoad issues the last instruction but one again, which stalls it until then.
func replayGlobalLoad(w *wave) {
	w.now += 100
	w.engine.add(issueToken(w.now, w.place, statusIssued), classToken(w.now, w.place, classGlobalReplay))
	w.now += 4
	load := &w.Instructions[len(w.Instructions)-2]
	gain := w.now - load[timeColumn] - load[durationColumn]
	load[stallColumn] += gain
	load[durationColumn] += gain
}
