package rdna

import (
	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sources/att/internal/capture"
	"github.com/traceconvert/trace-convert/sources/att/internal/sqtt"
)

// The sizes of a shader engine, as far as its tokens can count.
const (
	arrays       = 2
	wgpsPerArray = 16
	simdsPerWGP  = 4
	slotsPerSIMD = 32
	// arrayStride is what the second shader array adds to the number of a compute unit.
	arrayStride = 128
)

// A slot is the occupancy of one place for a wave, on any SIMD.
type slot struct {
	entry sqtt.PC
	// since is the time of the slot's latest record.
	since      int64
	isOccupied bool
	// isSaved says that the slot's wave has been switched out.
	isSaved bool
}

func (p *position) of(word uint64) event.Unit {
	return event.Unit{CU: p.wgp.intOf(word) + arrayStride*p.array.intOf(word), SIMD: p.simd.intOf(word), Slot: p.slot.intOf(word)}
}

func (r *replay) slotAt(unit event.Unit) *slot {
	return &r.slots[unit.CU/arrayStride][unit.CU%arrayStride][unit.SIMD][unit.Slot]
}

// waveAt returns nil unless the unit is on the traced SIMD.
func (r *replay) waveAt(unit event.Unit) *wave {
	if unit.CU != r.tracedCU || unit.SIMD != r.tracedSIMD {
		return nil
	}
	return &r.waves[unit.Slot]
}

// setOccupied sends an occupancy record. The slot's records stay in the order of time.
func (r *replay) setOccupied(unit event.Unit, time int64, isOccupied bool) {
	s := r.slotAt(unit)
	s.since = max(s.since, time)
	s.isOccupied = isOccupied
	s.isSaved = false
	if isOccupied {
		r.occupiedSlots++
	} else {
		r.occupiedSlots--
	}
	r.occupancy = capture.Occupancy{Unit: unit, Time: s.since, IsStart: isOccupied}
	r.out.Occupancy(&r.occupancy, s.entry)
}

// start applies a start token. Some values of its count mean that it starts no wave,
// but a part of a context switch.
func (r *replay) start(t token) {
	unit := r.layout.start.of(t.bits)
	switch count := bits(25, 31).of(t.bits); count {
	case 66, 67, 70, 71:
		r.saveContext(unit, t.time)
	case 68, 69, 72, 73, 74, 75:
		r.restoreContext(unit, t.time)
	default:
		if count < 66 || count > 89 {
			queue := sqtt.Queue{ME: r.layout.startME.intOf(t.bits), Pipe: r.layout.startPipe.intOf(t.bits)}
			r.startWave(unit, t.time, r.registers.Entry(queue))
		}
	}
}

func (r *replay) startWave(unit event.Unit, time int64, entry sqtt.PC) {
	s := r.slotAt(unit)
	if s.isOccupied { // The end of the wave before was lost.
		r.setOccupied(unit, time-1, false)
	}
	s.entry = entry
	r.setOccupied(unit, time, true)
	if w := r.waveAt(unit); w != nil {
		r.deliver(w)
		w.begin(unit, time, entry)
	}
}

func (r *replay) endWave(t token) {
	unit := r.layout.end.of(t.bits)
	if w := r.waveAt(unit); w != nil && w.isRunning {
		w.end(t.time)
	}
	s := r.slotAt(unit)
	if s.isSaved { // Its occupancy ended when it was switched out.
		return
	}
	if !s.isOccupied { // It started before the trace did, or the start was lost.
		s.entry = sqtt.PC{}
		r.setOccupied(unit, 0, true)
	}
	r.setOccupied(unit, t.time, false)
}

func (r *replay) saveContext(unit event.Unit, time int64) {
	if w := r.waveAt(unit); w != nil && w.isRunning {
		w.enterTrap(time)
	}
	if s := r.slotAt(unit); s.isOccupied {
		r.setOccupied(unit, time, false)
		s.isSaved = true
	}
}

func (r *replay) restoreContext(unit event.Unit, time int64) {
	if w := r.waveAt(unit); w != nil {
		if !w.isRunning {
			r.deliver(w)
			w.begin(unit, time, sqtt.PC{})
		}
		w.stretchTrap(time)
		w.isInTrap = true
	}
	s := r.slotAt(unit)
	if s.isOccupied {
		return
	}
	if !s.isSaved {
		s.entry = sqtt.PC{}
	}
	r.setOccupied(unit, time, true)
}

// deliver passes the wave of a slot on, if it has one.
func (r *replay) deliver(w *wave) {
	if !w.isHeld {
		return
	}
	if w.isRunning {
		r.summary.IncompleteWaves++
	}
	w.moveTo(&r.finished)
	if r.receiverErr == nil {
		r.receiverErr = r.out.Wave(&r.finished)
	}
}
