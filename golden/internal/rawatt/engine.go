package rawatt

import (
	"bufio"
	"cmp"
	"math/rand/v2"
	"slices"
)

// A token is a token of either family, before its step of the clock is known.
type token struct {
	time int64
	bits uint64
	// length is in bits. Those past 64 are 0.
	length int
	// stepShift and stepWidth place the step in an RDNA token.
	stepShift, stepWidth int
}

// A place is where a wave runs.
type place struct{ cu, simd, slot uint64 }

// A family is the tokens of gfx9 or of RDNA, and the way in which its waves spend time.
type family interface {
	// begin writes the header.
	begin()
	// write writes a token, and before it whatever brings the clock to its time.
	write(token)
	// finish writes what is left.
	finish()

	// tracedPlaces returns the places whose instructions are traced.
	tracedPlaces() []place
	generalRegister(time int64, address, value uint64) token
	computeRegister(time int64, address, value uint64) token
	// waveStart takes the count that tells a context switch from a new wave.
	waveStart(time int64, at place, count uint64) token
	waveEnd(time int64, at place) token
	newPC(time int64, at place, address uint64) token
	shaderData(time int64, at place, value uint64) token
	realtime(time int64, ticks uint64) []token
	lostPackets(time int64) token

	// execute runs one instruction in a role.
	execute(w *wave, in *instruction, as role)
	// trap and saveContext interrupt a wave up to the point at which it needs a new PC.
	trap(w *wave)
	saveContext(w *wave)
}

// The generated GPU.
const (
	computeUnits = 4
	tracedCU     = 1
	// me and pipe are the queue of the dispatch.
	me, pipe      = 1, 2
	cyclesPerTick = 20
	firstTick     = 5_000_000_000
)

// The general registers, and the value that makes them count.
const (
	announcementRegister = 0xc342
	realtimeRegister     = 0xc343
	announcementsFollow  = 0x434f5200
)

const counterInterval = 256

// An engine simulates one shader engine. Its waves run in groups, one group after another,
// so that only the tokens of one group wait to be put in order.
type engine struct {
	Trace
	number  int
	family  family
	program *program
	random  *rand.Rand
	tokens  []token
	// answer is nil if it is not wanted.
	answer *Answer
}

func newEngine(t Trace, number int, out *bufio.Writer, answer *Answer) *engine {
	e := &engine{Trace: t, number: number, program: newProgram(t.Generation), random: rand.New(rand.NewPCG(1, uint64(number))), answer: answer}
	if t.Generation == 9 {
		e.family = &gfx9{out: out}
	} else {
		e.family = &rdna{out: out, isGfx12: t.Generation == 12, omitsBarrierWaits: t.has(OmittedBarrierWaits)}
	}
	return e
}

func (e *engine) add(tokens ...token) { e.tokens = append(e.tokens, tokens...) }

// flush writes the waiting tokens in the order of time.
func (e *engine) flush() {
	slices.SortStableFunc(e.tokens, func(a, b token) int { return cmp.Compare(a.time, b.time) })
	for _, t := range e.tokens {
		e.family.write(t)
	}
	e.tokens = e.tokens[:0]
}

func (e *engine) run() {
	const (
		firstStart   = 400
		pause        = 2000 // between groups; more than one gfx9 token can step
		fewestGroups = 2    // so that every slot is used again
		mostRounds   = 250
	)
	places := e.family.tracedPlaces()
	if e.has(ContextSaves) {
		places = places[:1]
	}
	left := e.Instructions / e.Engines
	rounds := min(max(left/fewestGroups/len(places)/len(loopLines), 2), mostRounds)

	e.family.begin()
	e.prepare(firstStart)
	time := int64(firstStart)
	for group := 0; left > 0 || group < fewestGroups; group++ {
		end := time
		for i, at := range places {
			if left <= 0 && group >= fewestGroups {
				break
			}
			w := e.runWave(at, time+16*int64(i), rounds, group)
			left -= len(w.Instructions)
			end = max(end, w.End)
		}
		if e.has(Counters) && e.Generation == 9 {
			e.sampleCounters(time, end)
		}
		if e.has(LostPackets) && group == 0 {
			e.add(e.family.lostPackets((end + pause/2) &^ 3))
		}
		e.flush()
		time = (end + pause) &^ 3
	}
	e.readTimer(time)
	e.flush()
	e.family.finish()
}

// prepare adds what the runtime writes before the first wave starts.
func (e *engine) prepare(firstStart int64) {
	const (
		clockOpcode, intervalSubtype = 6, 1
		entry                        = (LoadAddress + kernelAddress) >> 8
	)
	e.add(e.family.generalRegister(8, announcementRegister, announcementsFollow))
	e.add(e.family.generalRegister(8, announcementRegister, clockOpcode|Frequency/1000<<12))
	if e.has(Counters) {
		e.add(e.family.generalRegister(8, announcementRegister, clockOpcode|intervalSubtype<<8|counterInterval<<12))
	}
	e.readTimer(40)
	if e.has(LateAnnouncement) {
		e.announce(firstStart + 40)
	} else if !e.has(AbsoluteAddresses) {
		e.announce(60)
	}
	for _, register := range []struct{ address, value uint64 }{
		{address: 7, value: 256}, {address: 8, value: 1}, {address: 9, value: 1}, // the block's size
		{address: 0x12, value: 3}, {address: 0x13, value: 4<<1 | 8<<15}, // its registers and LDS
		{address: 0x0c, value: entry & 0xffffffff}, {address: 0x0d, value: entry >> 32},
	} {
		e.add(e.family.computeRegister(100, register.address, register.value))
	}
	if e.has(EarlierWave) {
		e.endEarlierWave(200)
	}
}

// announce says where the code object is loaded.
func (e *engine) announce(time int64) {
	const (
		codeObjectOpcode                                   = 4
		commit, sizeLow, addressLow, addressHigh, sizeHigh = 0, 1, 2, 3, 4
		loadedBeforeTracing                                = 2
	)
	for _, field := range []struct{ subtype, value uint64 }{
		{subtype: sizeLow, value: 2 * textAddress}, {subtype: sizeHigh},
		{subtype: addressLow, value: LoadAddress & 0xffffffff}, {subtype: addressHigh, value: LoadAddress >> 32},
		{subtype: commit, value: CodeObjectID<<2 | loadedBeforeTracing},
	} {
		e.add(e.family.generalRegister(time, announcementRegister, codeObjectOpcode|field.subtype<<8))
		e.add(e.family.generalRegister(time, announcementRegister, field.value))
	}
}

func (e *engine) readTimer(time int64) {
	ticks := firstTick + time/cyclesPerTick
	e.add(e.family.realtime(time, uint64(ticks))...)
	if e.answer != nil {
		e.answer.Realtime[e.number] = append(e.answer.Realtime[e.number], [2]int64{time, ticks})
	}
}

// endEarlierWave ends a wave that has no start. It counts as starting at 0, and on gfx9 as ending there.
func (e *engine) endEarlierWave(time int64) {
	at := place{cu: tracedCU + 1, simd: 3, slot: 9}
	e.add(e.family.waveEnd(time, at))
	if e.Generation == 9 {
		time = 0
	}
	e.expectOccupancy(0, at, starts, unknownKernel)
	e.expectOccupancy(time, at, ends, unknownKernel)
}

// The last two columns of an occupancy row.
const (
	ends, starts               = 0, 1
	unknownKernel, knownKernel = 0, 1
)

func (e *engine) expectOccupancy(time int64, at place, change, kernel int64) {
	if e.answer != nil {
		row := []int64{time, int64(at.cu), int64(at.simd), int64(at.slot), change, kernel}
		e.answer.Occupancy[e.number] = append(e.answer.Occupancy[e.number], row)
	}
}

// sampleCounters samples two banks of two compute units.
func (e *engine) sampleCounters(from, to int64) {
	for time := from; time < to; time += counterInterval {
		for i := range int64(4) {
			cu, bank := i/2, i%2
			var values [4]int64
			for j := range values {
				values[j] = 1 + e.random.Int64N(1<<13-1)
			}
			e.add(counterToken(time+4*cu, uint64(cu), uint64(bank), values))
			if e.answer != nil {
				e.answer.Counters[e.number] = append(e.answer.Counters[e.number], slices.Concat([]int64{time}, values[:], []int64{cu, bank}))
			}
		}
	}
}
