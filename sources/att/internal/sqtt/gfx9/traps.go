package gfx9

import "github.com/traceconvert/trace-convert/sources/att/internal/capture"

// A trapState says how far a wave is from running its own code again. Until it does, its
// tokens are those of a handler, and are ignored.
type trapState int

// A trap leads straight to inHandler. A context switch goes through all the states in turn.
const (
	notTrapped trapState = iota
	saveRequested
	saved
	// inHandler ends when the handler sets the PC.
	inHandler
)

// enterTrap is for the record at an index, which has turned out to be a trap.
func (w *wave) enterTrap(index int) {
	w.trap = inHandler
	w.contextRecord = index
	w.anchors.passOn(w.packed.Instructions() + index)
}

// switchContext is for the starts that save and then restore the wave's context.
func (w *wave) switchContext(time int64) {
	switch w.trap {
	case saveRequested:
		*w.add() = capture.Instruction{Time: time, Duration: quantum, Class: capture.ContextSwitch}
		w.contextRecord = len(w.Instructions) - 1
		w.trap = saved
	case saved:
		w.trap = inHandler
	}
}

func (w *wave) leaveTrap(time int64) {
	w.trap = notTrapped
	in := &w.Instructions[w.contextRecord]
	in.Duration = max(time+quantum-in.Time, in.Stall, quantum)
	w.anchors.expectAnew(w.count())
}
