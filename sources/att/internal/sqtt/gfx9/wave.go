package gfx9

import (
	"slices"

	"github.com/traceconvert/trace-convert/sources/att/internal/capture"
	"github.com/traceconvert/trace-convert/sources/att/internal/sqtt"
)

const (
	// maxClassDelay is how many records later a class may still come. In real traces it
	// comes within a few. The bound keeps the records that can change near the list's end.
	maxClassDelay = 64
	// packLength is the number of records at which all but the latest are packed. It is
	// small, so that the lists of all running waves stay in the processor's cache.
	packLength = 512
)

// A wave is a running wave of the traced compute unit. An issue token adds a record of an
// instruction, and a later class token says what it was.
//
// A record's number counts from the wave's first. Its index is its place in Instructions,
// which has only the records that follow the packed ones.
type wave struct {
	capture.Wave
	packed sqtt.PackedLists
	// waiting is an index before which no record awaits its class.
	waiting int
	// stallTimes[firstStall:] are the stalls that no record has been charged with.
	stallTimes []int64
	firstStall int

	// state has lasted from the cycle since, and is not yet in States.
	state, since int64

	anchors anchorList
	trap    trapState
	// contextRecord is the index of the record of the trap that the wave is in.
	contextRecord int
	// latestOfClass has 1 more than the number of the latest record of each class, or 0.
	latestOfClass [len(classes)]int
	// packedReplays are the replays of records that had been packed by then.
	packedReplays []packedReplay
}

// reset makes w a wave that begins at a time. It keeps the memory of the lists.
func (w *wave) reset(time int64) {
	w.ClearLists()
	w.Begin = time
	*w = wave{
		Wave:       w.Wave,
		packed:     w.packed,
		stallTimes: w.stallTimes[:0],
		anchors:    anchorList{list: w.anchors.list[:0]},
		state:      sqtt.IdleState,
		since:      time,
	}
}

// count returns the number of the next record.
func (w *wave) count() int { return w.packed.Instructions() + len(w.Instructions) }

// trim ends a record at a time, if it would last longer.
func trim(in *capture.Instruction, time int64) {
	if time < sqtt.EndOf(in) {
		in.Duration = max(time-in.Time, quantum)
		in.Stall = min(in.Stall, in.Duration)
	}
}

// add appends an empty record. Filling it in place is quicker than copying one in.
func (w *wave) add() *capture.Instruction {
	if len(w.Instructions) >= packLength {
		w.pack()
	}
	w.Instructions = append(w.Instructions, capture.Instruction{})
	return &w.Instructions[len(w.Instructions)-1]
}

// pack packs all but the records that may still get a class, the one before them, and the last state.
func (w *wave) pack() {
	records, states := len(w.Instructions)-maxClassDelay-1, max(len(w.States)-1, 0)
	w.packed.Add(w.Instructions[:records], w.States[:states])
	w.Instructions = slices.Delete(w.Instructions, 0, records)
	w.States = slices.Delete(w.States, 0, states)
	w.waiting = max(w.waiting-records, 1)
}

// closeState lets the present state last until a time.
func (w *wave) closeState(time int64) {
	cycles := time - w.since
	if cycles <= 0 {
		return
	}
	w.since = time
	if last := len(w.States) - 1; last >= 0 && w.States[last].State == w.state {
		w.States[last].Cycles += cycles
		return
	}
	w.States = append(w.States, capture.State{State: w.state, Cycles: cycles})
}

func (w *wave) stall(time int64) {
	w.stallTimes = append(w.stallTimes, time)
	w.closeState(time)
	w.state = sqtt.StallState
}

func (w *wave) issue(time int64) {
	w.add().Time = time
	w.closeState(time)
	w.state = sqtt.ExecState
}

// issueImmediate adds an instruction that needs no class, such as a wait. Its token comes
// when it is over, so it has stalled since the end of the record before.
func (w *wave) issueImmediate(time int64) {
	begin := time
	if last := len(w.Instructions) - 1; last >= 0 && w.Instructions[last].Class != 0 {
		trim(&w.Instructions[last], time)
		begin = min(time, sqtt.EndOf(&w.Instructions[last]))
	}
	cycles := time + quantum - begin
	*w.add() = capture.Instruction{Time: begin, Stall: cycles, Duration: cycles, Class: capture.Immediate}
	w.closeState(begin)
	w.States = append(w.States, capture.State{State: sqtt.WaitState, Cycles: cycles})
	w.state, w.since = sqtt.ExecState, begin+cycles
}

// findWaiting moves waiting to the oldest record that awaits its class, and reports whether there is one.
func (w *wave) findWaiting() bool {
	i := max(w.waiting, len(w.Instructions)-maxClassDelay)
	for i < len(w.Instructions) && w.Instructions[i].Class != 0 {
		i++
	}
	w.waiting = i
	return i < len(w.Instructions)
}

// waitingOverlaps reports whether the waiting record begins before the last record but one
// has ended. That shows that the phase has been taken too low.
func (w *wave) waitingOverlaps() bool {
	n := len(w.Instructions)
	return n >= 2 && w.Instructions[w.waiting].Time < sqtt.EndOf(&w.Instructions[n-2])
}

// classify gives the waiting record its class, whose token came at a time. The phase is
// that of the wave's SIMD, from 0 to 3.
func (w *wave) classify(time, class, phase int64) {
	index := w.waiting
	in := &w.Instructions[index]
	var previousEnd int64
	if index > 0 {
		previous := &w.Instructions[index-1]
		trim(previous, in.Time)
		previousEnd = sqtt.EndOf(previous)
	}
	described := classes[class]
	if described.class == 0 {
		w.discardWaiting(time, class)
		return
	}
	w.waiting++
	number := w.packed.Instructions() + index
	w.latestOfClass[class] = number + 1
	in.Class = described.class
	delay := (phase + described.lag) &^ (quantum - 1)
	in.Duration = quantum + max(0, time-in.Time-delay)
	if w.firstStall < len(w.stallTimes) {
		w.chargeStall(in, previousEnd)
	}
	switch class {
	case setPCClass:
		w.anchors.expect(number + 1)
	case trapClass:
		w.enterTrap(index)
	}
}

// chargeStall lets a record begin at the last stall before its issue, if there is one, but
// not before the record before it has ended.
func (w *wave) chargeStall(in *capture.Instruction, previousEnd int64) {
	next := w.firstStall
	for next < len(w.stallTimes) && w.stallTimes[next] < in.Time {
		next++
	}
	if next == w.firstStall {
		return
	}
	begin := max(w.stallTimes[next-1], previousEnd)
	in.Stall = max(0, in.Time-begin)
	in.Duration = max(quantum, sqtt.EndOf(in)-begin)
	in.Time = begin

	w.firstStall = next
	if 2*next >= len(w.stallTimes) {
		w.stallTimes = append(w.stallTimes[:0], w.stallTimes[next:]...)
		w.firstStall = 0
	}
}

// end closes a wave whose end token came at a time.
func (w *wave) end(time int64) {
	w.End = max(time, w.Begin) + quantum
	if len(w.Instructions) > 0 {
		w.closeState(w.End)
	}
}

// moveTo copies the times and the whole lists of w. Afterwards w must be reset.
func (w *wave) moveTo(out *sqtt.Wave) {
	out.Begin, out.End = w.Begin, w.End
	out.Waits = out.Waits[:0]
	out.Anchors = append(out.Anchors[:0], w.anchors.list...)
	w.packed.MoveTo(&out.Wave, &w.Wave)
	for _, replayed := range w.packedReplays {
		stallUntil(&out.Instructions[replayed.number], replayed.end)
	}
}
