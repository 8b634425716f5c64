// Package match gives the instructions of a replayed wave their addresses. A trace has only
// their classes, so the package walks the code beside them, from each anchor to the next.
//
// A record here is an executed instruction of the wave, and an instruction is one of the code.
package match

import (
	"slices"

	"github.com/traceconvert/trace-convert/sources/att/internal/capture"
	"github.com/traceconvert/trace-convert/sources/att/internal/isa"
	"github.com/traceconvert/trace-convert/sources/att/internal/sqtt"
)

// Code is the code that a trace ran.
type Code interface {
	// At returns the instruction that begins at an address, or nil if there is none.
	At(sqtt.PC) *isa.Instruction
}

// A Result says how a wave fitted the code. It fitted exactly if all counts are 0.
type Result struct {
	// PCs has the address of each of the wave's records, or the zero PC. It is valid until
	// the next call of Match. A record of a trap or a context switch has no address, nor has
	// one that an incomplete wave left without a class, and no count includes those.
	PCs []sqtt.PC
	// Unmatched counts the records that have no address since they do not fit the code,
	// or since the trace does not say where a jump went.
	Unmatched int
	// Repaired counts the places where records and code disagree and the walk went on by a
	// guess, and a wave that ends where the code does not. Addresses may then be wrong.
	Repaired int
	// NoCode counts the records that follow an anchor at whose address there is no code.
	NoCode int
}

// A Matcher matches the waves of one trace, one at a time. It remembers the code that it has
// walked, and its results do not depend on the order of the waves.
type Matcher struct {
	header sqtt.Header
	graph  graph
	pcs    []sqtt.PC
	waits  omittedWaits
}

// New returns a Matcher for the trace that has this header.
func New(header sqtt.Header, code Code) *Matcher {
	return &Matcher{header: header, graph: graph{code: code, nodes: map[sqtt.PC]*node{}}}
}

// Match finds the addresses of a wave's records, in a time proportional to their number.
// It also changes the wave where only the code tells the truth: it corrects the times of some
// instructions, and adds the barrier waits that the hardware left out.
func (m *Matcher) Match(wave *sqtt.Wave) Result {
	count := len(wave.Instructions)
	m.pcs = slices.Grow(m.pcs[:0], count)[:count]
	clear(m.pcs)
	m.waits.list = m.waits.list[:0]

	w := walk{Matcher: m, wave: wave, passesLeft: maxPassesInARow + count}
	var anchor sqtt.Anchor
	for _, next := range wave.Anchors {
		// Of two anchors for one record, the later counts, if it has an address.
		if next.Index == anchor.Index && !next.IsKnown {
			continue
		}
		next.Index = min(max(next.Index, anchor.Index), count)
		w.matchFrom(anchor, next.Index)
		anchor = next
	}
	w.matchFrom(anchor, count)
	w.checkEnding()

	m.pcs = m.waits.insert(wave, m.pcs)
	w.result.PCs = m.pcs
	return w.result
}

// A walk is the state of matching one wave.
type walk struct {
	*Matcher
	wave   *sqtt.Wave
	result Result

	// records are those of the wave up to the next anchor, and index is the first without an address.
	records []capture.Instruction
	index   int
	// cursor is the instruction that is expected next, and last is the latest to take a record.
	cursor, last *node

	// skipped counts the instructions that ran with no active lane, and that no s_waitcnt has made up for.
	skipped int
	// passesInARow and passesLeft limit the instructions that are passed over without a record.
	passesInARow, passesLeft int
}

// matchFrom matches the records from an anchor up to the index end.
func (w *walk) matchFrom(anchor sqtt.Anchor, end int) {
	if anchor.Index == end {
		return
	}
	w.records, w.index = w.wave.Instructions[:end], anchor.Index
	w.cursor, w.last, w.passesInARow = nil, nil, 0
	if anchor.IsKnown {
		w.cursor = w.graph.at(anchor.PC)
		if w.cursor == nil {
			w.result.NoCode += w.countRest()
			return
		}
	}
	for w.cursor != nil && w.index < end {
		class := w.records[w.index].Class
		switch {
		case w.cursor.plain.has(class):
			w.take()
		case class == capture.ContextSwitch:
			w.index++
		case class == 0:
			if w.wave.IsIncomplete {
				return
			}
			w.cursor = nil
		default:
			w.matchSpecial(class)
		}
	}
	w.result.Unmatched += w.countRest()
}

// countRest returns the number of records before the next anchor that still need an address.
func (w *walk) countRest() int {
	count := 0
	for _, record := range w.records[w.index:] {
		isCutOff := record.Class == 0 && w.wave.IsIncomplete
		if record.Class != capture.ContextSwitch && !isCutOff {
			count++
		}
	}
	return count
}

// take gives the record the cursor's address, and advances both.
func (w *walk) take() {
	w.pcs[w.index] = w.cursor.pc
	w.last = w.cursor
	w.cursor = w.graph.after(w.cursor, w.records[w.index].Class)
	w.index++
	w.passesInARow = 0
}

// matchSpecial matches a record to an instruction that has a rule of its own, or that it does not fit.
func (w *walk) matchSpecial(class capture.Class) {
	switch {
	case w.cursor.role == barrierWait && w.isWaitOmitted():
		w.omitWait()
		return
	case !w.cursor.fitting.has(class):
		w.repair(class)
		return
	case w.cursor.role == barrier && class == capture.Message:
		// The wave enters the barrier with a message, and leaves it with an immediate.
		if w.index+1 < len(w.records) && w.records[w.index+1].Class == capture.Immediate {
			w.pcs[w.index] = w.cursor.pc
			w.index++
		}
	case w.cursor.role == scaledMatrix:
		correctScaledMatrix(w.wave, w.index)
	case w.cursor.role == wideMove && w.header.Generation == 12:
		record := &w.records[w.index]
		record.Duration = max(record.Duration, record.Stall+2)
	}
	w.take()
}

// checkEnding counts a wave whose records all fit, but end before the program does.
// Other code can begin with the same classes as the code that ran.
func (w *walk) checkEnding() {
	count := len(w.wave.Instructions)
	if w.wave.IsIncomplete || w.last == nil || w.pcs[count-1] == (sqtt.PC{}) || w.last.role == programEnd {
		return
	}
	// On RDNA, s_endpgm has no record if it takes no time, and then neither has a wait before it.
	next := w.cursor
	if next != nil && next.role == barrierWait {
		next = w.graph.following(next)
	}
	if next == nil || next.role != programEnd {
		w.result.Repaired++
	}
}

// correctScaledMatrix adds the cycles that load the scales, which the trace leaves out,
// as far as the neighbouring records have room for them.
func correctScaledMatrix(wave *sqtt.Wave, index int) {
	const loadCycles = 4
	records := wave.Instructions
	earliest, latest := wave.Begin, wave.End
	if index > 0 {
		earliest = sqtt.EndOf(&records[index-1])
	}
	if index+1 < len(records) {
		latest = records[index+1].Time
	}
	record := &records[index]
	if record.Time > earliest {
		record.Time -= loadCycles
		record.Duration += loadCycles
		if sqtt.EndOf(record) < latest {
			record.Duration += loadCycles
		}
	} else if sqtt.EndOf(record)+loadCycles <= latest {
		record.Duration += loadCycles
	}
}
