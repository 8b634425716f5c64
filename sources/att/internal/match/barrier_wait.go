package match

import (
	"slices"

	"github.com/traceconvert/trace-convert/sources/att/internal/capture"
	"github.com/traceconvert/trace-convert/sources/att/internal/sqtt"
)

// lookahead is the most steps that are tried to tell whether a barrier wait left a record.
const lookahead = 32

// omittedWaits are the executions of gfx12's s_barrier_wait that left no record in a wave.
type omittedWaits struct {
	list []omittedWait
	// states is memory for rebuilding the wave's states.
	states []capture.State
}

// An omittedWait ran between the record at index and the one before.
type omittedWait struct {
	index int
	pc    sqtt.PC
	// begin and end are its times, once it has a record.
	begin, end int64
}

// isWaitOmitted reports whether the barrier wait at the cursor left no record. An immediate
// may be its own or that of a later instruction, and the reading that fits for longer wins.
func (w *walk) isWaitOmitted() bool {
	list := w.waits.list
	if !w.header.MayOmitBarrierWaits || len(list) > 0 && list[len(list)-1].index == w.index {
		return false
	}
	if w.records[w.index].Class != capture.Immediate {
		return true
	}
	next := w.graph.following(w.cursor)
	return w.fitsUpTo(next, w.index) >= w.fitsUpTo(next, w.index+1)
}

// fitsUpTo returns the index of the first record that does not fit when the one at index is matched
// to n. It looks only a few records ahead, and takes further barrier waits to be omitted.
func (w *walk) fitsUpTo(n *node, index int) int {
	for step := 0; step < lookahead && n != nil && index < len(w.records); step++ {
		class := w.records[index].Class
		switch {
		case n.role == barrierWait:
			n = w.graph.following(n)
		case n.fitting.has(class):
			n = w.graph.after(n, class)
			index++
		default:
			return index
		}
	}
	if n != nil && index < len(w.records) {
		return len(w.records) // Nothing nearby speaks against this reading.
	}
	return index
}

func (w *walk) omitWait() {
	w.waits.list = append(w.waits.list, omittedWait{index: w.index, pc: w.cursor.pc})
	w.cursor = w.graph.following(w.cursor)
}

// insert gives each wait a record and a state for the gap between its neighbours, and returns
// pcs with their addresses. A wait before the wave's first record has no such gap.
func (o *omittedWaits) insert(wave *sqtt.Wave, pcs []sqtt.PC) []sqtt.PC {
	waits := o.list
	if len(waits) > 0 && waits[0].index == 0 {
		waits = waits[1:]
	}
	if len(waits) == 0 {
		return pcs
	}
	for i := range waits {
		waits[i].findGap(wave.Instructions)
	}

	// The records move back to front, so that each moves once.
	rest := len(pcs)
	records := slices.Grow(wave.Instructions, len(waits))[:rest+len(waits)]
	pcs = slices.Grow(pcs, len(waits))[:rest+len(waits)]
	for i, wait := range slices.Backward(waits) {
		copy(records[wait.index+i+1:], records[wait.index:rest])
		copy(pcs[wait.index+i+1:], pcs[wait.index:rest])
		records[wait.index+i] = capture.Instruction{Time: wait.begin, Duration: wait.end - wait.begin, Class: capture.Immediate}
		pcs[wait.index+i] = wait.pc
		rest = wait.index
	}
	wave.Instructions = records

	before := 0
	for i := range wave.Anchors {
		for before < len(waits) && waits[before].index < wave.Anchors[i].Index {
			before++
		}
		wave.Anchors[i].Index += before
	}
	o.markStates(wave, waits)
	return pcs
}

// findGap sets the wait's times. If there is no gap, it takes a cycle from the later record.
func (wait *omittedWait) findGap(records []capture.Instruction) {
	later := &records[wait.index]
	wait.begin = min(sqtt.EndOf(&records[wait.index-1]), later.Time)
	if sqtt.EndOf(&records[wait.index-1]) == later.Time && later.Duration > 1 {
		later.Time++
		later.Duration--
		later.Stall = min(later.Stall, later.Duration)
	}
	wait.end = later.Time
}

// markStates makes the wave's state WAIT during each of the waits.
func (o *omittedWaits) markStates(wave *sqtt.Wave, waits []omittedWait) {
	o.states = o.states[:0]
	now := wave.Begin
	extend := func(state, until int64) {
		if until <= now {
			return
		}
		if last := len(o.states) - 1; last >= 0 && o.states[last].State == state {
			o.states[last].Cycles += until - now
		} else {
			o.states = append(o.states, capture.State{State: state, Cycles: until - now})
		}
		now = until
	}
	for _, state := range wave.States {
		end := now + state.Cycles
		for len(waits) > 0 && waits[0].begin < end {
			extend(state.State, waits[0].begin)
			extend(sqtt.WaitState, min(waits[0].end, end))
			if waits[0].end > end {
				break
			}
			waits = waits[1:]
		}
		extend(state.State, end)
	}
	wave.States = append(wave.States[:0], o.states...)
}
