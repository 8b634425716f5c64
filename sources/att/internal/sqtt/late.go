package sqtt

import "github.com/traceconvert/trace-convert/sources/att/internal/capture"

// maxHeldRecords bounds the records that wait for an announcement. It is many times the
// waves that a shader engine runs at once.
const maxHeldRecords = 1 << 14

// A LateResolver is a Receiver that passes records on to another, and resolves their
// absolute addresses with Registers.ResolveLate on the way.
//
// A code object may be announced after its first waves have started. From the first
// absolute entry on, occupancy and dispatches are therefore held back, in their order,
// until there are too many or Flush is called. A wave is resolved when it is passed on.
type LateResolver struct {
	Receiver
	Registers *Registers

	occupancy  []heldOccupancy
	dispatches []Dispatch
}

type heldOccupancy struct {
	record capture.Occupancy
	entry  PC
}

func isAbsolute(pc PC) bool { return pc.CodeObject == 0 && pc.Address != 0 }

// Wave implements Receiver.
func (l *LateResolver) Wave(w *Wave) error {
	for i := range w.Anchors {
		if anchor := &w.Anchors[i]; anchor.IsKnown {
			anchor.PC = l.Registers.ResolveLate(anchor.PC)
		}
	}
	return l.Receiver.Wave(w)
}

// Occupancy implements Receiver.
func (l *LateResolver) Occupancy(record *capture.Occupancy, entry PC) {
	entry = l.Registers.ResolveLate(entry)
	if len(l.occupancy) == 0 && !isAbsolute(entry) {
		l.Receiver.Occupancy(record, entry)
		return
	}
	l.occupancy = append(l.occupancy, heldOccupancy{record: *record, entry: entry})
	if len(l.occupancy) == maxHeldRecords {
		l.Flush()
	}
}

// Dispatch implements Receiver.
func (l *LateResolver) Dispatch(d *Dispatch) {
	if len(l.dispatches) == 0 && !isAbsolute(d.Entry) {
		l.Receiver.Dispatch(d)
		return
	}
	l.dispatches = append(l.dispatches, *d)
	if len(l.dispatches) == maxHeldRecords {
		l.Flush()
	}
}

// Flush passes on what is held back. A replay calls it at the end of the trace.
func (l *LateResolver) Flush() {
	for i := range l.dispatches {
		d := &l.dispatches[i]
		d.Entry = l.Registers.ResolveLate(d.Entry)
		l.Receiver.Dispatch(d)
	}
	l.dispatches = l.dispatches[:0]
	for i := range l.occupancy {
		held := &l.occupancy[i]
		l.Receiver.Occupancy(&held.record, l.Registers.ResolveLate(held.entry))
	}
	l.occupancy = l.occupancy[:0]
}
