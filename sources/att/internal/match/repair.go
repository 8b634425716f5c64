package match

import (
	"github.com/traceconvert/trace-convert/sources/att/internal/capture"
	"github.com/traceconvert/trace-convert/sources/att/internal/isa"
)

// maxPassesInARow is the most instructions that are passed over in search of one that fits.
// A whole wave may pass over as many, and one more for each of its records.
const maxPassesInARow = 1000

// repair goes on from a record that does not fit the cursor, by the guesses that AMD's decoder
// makes. Where none applies, it gives up until the next anchor by clearing the cursor.
func (w *walk) repair(class capture.Class) {
	at := w.cursor
	isGFX9 := w.header.Generation == 9
	switch {
	case at.kind == isa.Branch:
		w.cursor = nil
		return
	case isGFX9 && w.fitsCrosswise():
		w.records[w.index], w.records[w.index+1] = w.records[w.index+1], w.records[w.index]
	case !isGFX9 && class == capture.Immediate && canBeSkipped(at.kind):
		// This is how the hardware records a skipped instruction, so it is no guess.
		w.skipped++
		w.take()
		return
	case at.role == waitCount && w.skipped > 0:
		w.skipped--
		w.take()
	case at.role == waitCount || at.role == load || at.role == programEnd || w.passesInARow == maxPassesInARow || w.passesLeft == 0:
		w.cursor = nil
		return
	default:
		w.passesInARow++
		w.passesLeft--
		w.cursor = w.graph.following(at)
	}
	w.result.Repaired++
}

// fitsCrosswise reports whether this record and the next fit the code in the opposite order.
func (w *walk) fitsCrosswise() bool {
	if w.index+1 == len(w.records) || !w.cursor.fitting.has(w.records[w.index+1].Class) {
		return false
	}
	next := w.graph.following(w.cursor)
	return next != nil && next.fitting.has(w.records[w.index].Class)
}

// canBeSkipped reports whether RDNA may skip an instruction of a kind, and leave an immediate for it.
func canBeSkipped(kind isa.Kind) bool {
	switch kind {
	case isa.ScalarMemory, isa.VectorMemory, isa.FlatMemory, isa.LocalMemory, isa.VectorALU:
		return true
	default:
		return false
	}
}
