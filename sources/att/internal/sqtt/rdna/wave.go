package rdna

import (
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sources/att/internal/capture"
	"github.com/traceconvert/trace-convert/sources/att/internal/sqtt"
)

// packLength is the number of records at which all but the last are packed.
const packLength = 512

// A wave is the latest wave in a slot of the traced SIMD.
type wave struct {
	// Wave has only the records and states that follow the packed ones.
	capture.Wave
	packed     sqtt.PackedLists
	simd, slot int
	anchors    []sqtt.Anchor
	// isRunning holds from the start to the end. isHeld holds until the wave is delivered,
	// which is later, since the address of a jump can follow the end.
	isRunning, isHeld bool
	// isInTrap says that the slot runs a trap handler, whose instructions are left out.
	isInTrap bool
	// isInBarrier says that the last record is a gfx11 barrier, which lasts until the wave goes on.
	isInBarrier bool

	// state has lasted from the cycle since.
	state, since int64
	// nextAnchor is the index of the anchor that takes the next address.
	nextAnchor int
}

// begin makes w a new wave, and keeps the memory of its lists.
func (w *wave) begin(unit event.Unit, time int64, entry sqtt.PC) {
	*w = wave{
		Wave:      capture.Wave{CU: unit.CU, Begin: time, Instructions: w.Instructions[:0], States: w.States[:0]},
		simd:      unit.SIMD,
		slot:      unit.Slot,
		anchors:   w.anchors[:0],
		packed:    w.packed,
		isRunning: true,
		isHeld:    true,
		state:     sqtt.IdleState,
		since:     time,
	}
	if entry != (sqtt.PC{}) {
		w.anchors = append(w.anchors, sqtt.Anchor{PC: entry, IsKnown: true})
		w.nextAnchor = 1
	}
}

// pack packs all but the last record and the last state, which may still change.
func (w *wave) pack() {
	records, states := max(len(w.Instructions)-1, 0), max(len(w.States)-1, 0)
	w.packed.Add(w.Instructions[:records], w.States[:states])
	w.Instructions = slices.Delete(w.Instructions, 0, records)
	w.States = slices.Delete(w.States, 0, states)
}

// add appends a record. Filling it in place is quicker than copying one in.
func (w *wave) add(class capture.Class, time, stall, duration int64) {
	if len(w.Instructions) >= packLength {
		w.pack()
	}
	w.Instructions = append(w.Instructions, capture.Instruction{})
	record := &w.Instructions[len(w.Instructions)-1]
	record.Class, record.Time, record.Stall, record.Duration = class, time, stall, duration
}

// enter ends the present state at a cycle, unless it began later.
func (w *wave) enter(state, time int64) {
	if time > w.since {
		if last := len(w.States) - 1; last >= 0 && w.States[last].State == w.state {
			w.States[last].Cycles += time - w.since
		} else {
			w.States = append(w.States, capture.State{State: w.state, Cycles: time - w.since})
		}
		w.since = time
	}
	w.state = state
}

// lastRecord returns nil if the wave has none.
func (w *wave) lastRecord() *capture.Instruction {
	if len(w.Instructions) == 0 {
		return nil
	}
	return &w.Instructions[len(w.Instructions)-1]
}

// ready notes that the wave has an instruction, and waits to issue it.
func (w *wave) ready(time int64) {
	if w.isRunning {
		w.leaveBarrier(time - 1)
		w.enter(sqtt.StallState, time)
	}
}

// issue records an instruction that issues at a cycle.
func (w *wave) issue(time int64, class capture.Class, cycles int64) {
	w.leaveBarrier(time)
	if !w.isRunning || w.isInTrap || class == 0 {
		return
	}
	var stall int64
	if w.state == sqtt.StallState {
		stall = max(0, time-w.since)
	}
	w.add(class, time-stall, stall, stall+cycles)
	w.enter(sqtt.ExecState, time)
}

// immediate records an instruction that needs no unit, such as a wait, and ends at a cycle.
func (w *wave) immediate(time int64) {
	w.leaveBarrier(time)
	if !w.isRunning || w.isInTrap {
		return
	}
	begin := time
	if last := w.lastRecord(); last != nil {
		begin = min(time, sqtt.EndOf(last))
	}
	w.add(capture.Immediate, begin, time-begin, time-begin+1)
	w.enter(sqtt.WaitState, begin)
	w.enter(sqtt.ExecState, time+1)
}

// leaveBarrier makes a barrier that the wave is in last until a cycle.
func (w *wave) leaveBarrier(time int64) {
	if w.isInBarrier {
		w.stretchBarrier(time)
	}
}

// stretchBarrier is apart from leaveBarrier so that the check, which every instruction makes, is inlined.
func (w *wave) stretchBarrier(time int64) {
	w.isInBarrier = false
	barrier := w.lastRecord()
	w.enter(sqtt.WaitState, sqtt.EndOf(barrier))
	w.enter(sqtt.ExecState, time+1)
	barrier.Class = capture.Message
	barrier.Duration = max(0, time-barrier.Time)
	barrier.Stall = min(barrier.Stall, barrier.Duration)
}

// expectJump adds an anchor for the next record, whose address a later token gives.
func (w *wave) expectJump() {
	w.anchors = append(w.anchors, sqtt.Anchor{Index: w.packed.Instructions() + len(w.Instructions)})
}

// jumpTo gives the earliest jump that lacks one its address. If none does, the next record is there.
func (w *wave) jumpTo(time int64, pc sqtt.PC) {
	w.leaveBarrier(time)
	if !w.isHeld || w.isInTrap || len(w.anchors) == 0 {
		return
	}
	if w.nextAnchor == len(w.anchors) {
		w.expectJump()
	}
	w.anchors[w.nextAnchor].PC = pc
	w.anchors[w.nextAnchor].IsKnown = true
	w.nextAnchor++
}

// enterTrap records the start of a trap, or of saving the wave's context.
func (w *wave) enterTrap(time int64) {
	w.isInTrap = true
	w.isInBarrier = false
	w.add(capture.ContextSwitch, time, 0, 1)
}

// stretchTrap makes the record of a trap, if that is the last, last beyond a cycle.
func (w *wave) stretchTrap(time int64) {
	if last := w.lastRecord(); last != nil && last.Class == capture.ContextSwitch {
		last.Duration = max(last.Duration, time+1-last.Time)
	}
}

// leaveTrap returns to the wave's own code, at an address that a later token gives.
func (w *wave) leaveTrap(time int64) {
	w.stretchTrap(time)
	// The address of a jump just before the trap was ignored along with the handler's. If that
	// jump still waited, it would take the next address, and every later jump its successor's.
	if w.isInTrap {
		w.nextAnchor = len(w.anchors)
	}
	w.isInTrap = false
	w.expectJump()
}

// end closes the wave at its end token. s_endpgm has no token of its own, and gets the time
// since the record before.
func (w *wave) end(time int64) {
	w.enter(sqtt.IdleState, time)
	w.End = time
	w.isRunning = false
	w.isInBarrier = false
	if last := w.lastRecord(); last != nil && sqtt.EndOf(last) < time && !w.isInTrap {
		begin := sqtt.EndOf(last)
		w.add(capture.Message, begin, 0, time-begin)
	}
}

// moveTo puts the whole wave into out, whose memory it reuses, and leaves the slot empty.
// A wave whose end token never came ends 4 cycles after its latest record.
func (w *wave) moveTo(out *sqtt.Wave) {
	out.CU, out.SIMD, out.Slot = w.CU, w.simd, w.slot
	out.Begin, out.End = w.Begin, w.End
	out.Anchors = append(out.Anchors[:0], w.anchors...)
	out.Waits = out.Waits[:0]
	w.packed.MoveTo(&out.Wave, &w.Wave)
	out.IsIncomplete = w.isRunning
	if out.IsIncomplete {
		out.End = w.since
		for i := range out.Instructions {
			out.End = max(out.End, sqtt.EndOf(&out.Instructions[i])+4)
		}
	}
	w.isRunning, w.isHeld, w.isInBarrier = false, false, false
}
