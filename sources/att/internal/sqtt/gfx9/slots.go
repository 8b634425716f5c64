package gfx9

import (
	"math/bits"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sources/att/internal/capture"
	"github.com/traceconvert/trace-convert/sources/att/internal/sqtt"
)

// maxThreads is the greatest count in the start of a new wave. A start with a greater one
// saves or restores the context of the wave in that slot.
const maxThreads = 64

// An occupant is what occupancy keeps of a slot, on any compute unit.
type occupant struct {
	isRunning bool
	entry     sqtt.PC
	// time is that of the slot's latest record.
	time int64
}

// unit returns the slot that a start, an end or shader data names.
func (t token) unit() (event.Unit, error) {
	unit := event.Unit{CU: int(t.bits(6, 9)), SIMD: int(t.bits(14, 15)), Slot: int(t.bits(10, 13))}
	if unit.Slot >= slots {
		return unit, errBadSlot
	}
	return unit, nil
}

// tracedSlot returns the slot that a class or a new PC names. It may be out of range.
func (t token) tracedSlot() (simd, slot int) { return int(t.bits(9, 10)), int(t.bits(5, 8)) }

func (t token) isOfFirstArray() bool { return t.bits(5, 5) == 0 }

func (r *replay) isTraced(t token, unit event.Unit) bool {
	return t.isOfFirstArray() && unit.CU == r.tracedCU
}

func (r *replay) startWave(t token) error {
	unit, err := t.unit()
	if err != nil {
		return err
	}
	isTraced, isNew := r.isTraced(t, unit), t.bits(22, 28) <= maxThreads
	if isTraced && !isNew {
		if w := r.waves[unit.SIMD][unit.Slot]; w != nil {
			w.switchContext(r.clock)
		}
		return nil
	}
	queue := sqtt.Queue{ME: int(t.bits(18, 18)), Pipe: int(t.bits(16, 17))}
	if isNew {
		if dispatch, isFirst := r.registers.TakeDispatch(r.clock, queue); isFirst {
			r.out.Dispatch(new(dispatch))
		}
	}
	entry := r.registers.Entry(queue)
	o := &r.occupants[unit.CU][unit.SIMD][unit.Slot]
	o.entry = entry
	if !o.isRunning {
		r.occupy(unit, r.clock, true)
	}
	if isTraced {
		return r.startTraced(unit.SIMD, unit.Slot, entry)
	}
	return nil
}

// startTraced opens a wave. One that has already run in the slot has lost its end. It is
// closed first, or it would take the instructions of the new one.
func (r *replay) startTraced(simd, slot int, entry sqtt.PC) error {
	if w := r.waves[simd][slot]; w != nil && len(w.Instructions) > 0 {
		if err := r.deliver(simd, slot, false); err != nil {
			return err
		}
	}
	w := r.waveIn(simd, slot)
	w.trap = notTrapped
	w.anchors.setEntry(entry)
	return nil
}

// waveIn returns the wave in a slot of the traced compute unit. It opens one if there is none.
func (r *replay) waveIn(simd, slot int) *wave {
	if w := r.waves[simd][slot]; w != nil {
		return w
	}
	var w *wave
	if last := len(r.spare) - 1; last >= 0 {
		w = r.spare[last]
		r.spare = r.spare[:last]
	} else {
		w = &wave{}
	}
	w.reset(r.clock)
	r.waves[simd][slot] = w
	return w
}

func (r *replay) endWave(t token) error {
	unit, err := t.unit()
	if err != nil {
		return err
	}
	if w := r.waves[unit.SIMD][unit.Slot]; w != nil && r.isTraced(t, unit) {
		if w.trap != notTrapped {
			return nil
		}
		if err := r.deliver(unit.SIMD, unit.Slot, true); err != nil {
			return err
		}
	}
	o := &r.occupants[unit.CU][unit.SIMD][unit.Slot]
	switch {
	case o.isRunning:
		r.occupy(unit, r.clock, false)
	case r.summary.LostPackets == 0:
		// The wave began before tracing did.
		o.entry = sqtt.PC{}
		r.occupy(unit, 0, true)
		r.occupy(unit, 0, false)
	}
	return nil
}

// occupy sends a start or an end. It keeps each slot's records in the order of time, even
// if a resync has set the clock back.
func (r *replay) occupy(unit event.Unit, time int64, isStart bool) {
	o := &r.occupants[unit.CU][unit.SIMD][unit.Slot]
	o.time = max(o.time, time)
	o.isRunning = isStart
	r.occupancy = capture.Occupancy{Unit: unit, Time: o.time, IsStart: isStart}
	r.out.Occupancy(&r.occupancy, o.entry)
}

// deliver gives the receiver the wave in a slot, and empties the slot. A complete wave ends now.
func (r *replay) deliver(simd, slot int, isComplete bool) error {
	w := r.waves[simd][slot]
	r.waves[simd][slot] = nil
	r.spare = append(r.spare, w)

	out := &r.finished
	out.CU, out.SIMD, out.Slot = r.tracedCU, simd, slot
	out.IsIncomplete = !isComplete
	if isComplete {
		w.end(r.clock)
	}
	w.moveTo(out)
	if !isComplete {
		out.End = incompleteEnd(&out.Wave)
		r.summary.IncompleteWaves++
	}
	return r.out.Wave(out)
}

// incompleteEnd returns the end of a wave that has no token for it.
func incompleteEnd(w *capture.Wave) int64 {
	latest := w.Begin
	for i := range w.Instructions {
		latest = max(latest, sqtt.EndOf(&w.Instructions[i]))
	}
	return latest + quantum
}

// The statuses that an issue token gives each slot of a SIMD, in two bits.
const (
	stalledStatus = 1 + iota
	issuedStatus
	immediateStatus
)

func (r *replay) issue(t token) {
	waves := &r.waves[t.bits(5, 6)]
	for statuses := uint32(t.bits(8, 27)); statuses != 0; {
		slot := bits.TrailingZeros32(statuses) / 2
		status := statuses >> (2 * slot) & 3
		statuses &^= 3 << (2 * slot)
		w := waves[slot]
		if w == nil || w.trap != notTrapped {
			continue
		}
		switch status {
		case stalledStatus:
			w.stall(r.clock)
		case issuedStatus:
			w.issue(r.clock)
		case immediateStatus:
			w.issueImmediate(r.clock)
		}
	}
}

func (r *replay) classify(t token) error {
	simd, slot := t.tracedSlot()
	if slot >= slots {
		return errBadSlot
	}
	w := r.waves[simd][slot]
	if w == nil {
		// The start was lost, or came before tracing began.
		w = r.waveIn(simd, slot)
	}
	class := t.bits(11, 15)
	if w.trap != notTrapped {
		if class == setPCClass && w.trap == inHandler {
			w.leaveTrap(r.clock)
		}
		return nil
	}
	if !w.findWaiting() {
		return nil
	}
	if w.waitingOverlaps() {
		r.phase++
	}
	w.classify(r.clock, class, (r.phase+int64(simd))&(simds-1))
	return nil
}

func (r *replay) newPC(t token) error {
	simd, slot := t.tracedSlot()
	if slot >= slots {
		return errBadSlot
	}
	if w := r.waves[simd][slot]; w != nil && w.trap == notTrapped {
		w.anchors.fill(w.count(), r.registers.Resolve(uint64(t.bits(16, 63))*4))
	}
	return nil
}

// requestSaves stops every running wave, until its context has been saved and restored.
func (r *replay) requestSaves() {
	for simd := range simds {
		for _, w := range r.waves[simd] {
			if w != nil {
				w.trap = saveRequested
			}
		}
	}
}

func (r *replay) shaderData(t token) error {
	unit, err := t.unit()
	if err != nil {
		return err
	}
	r.written = capture.ShaderData{Unit: unit, Time: r.clock, Value: t.bits(16, 47)}
	r.out.ShaderData(&r.written)
	return nil
}
