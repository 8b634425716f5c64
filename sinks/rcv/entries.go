package rcv

import (
	"encoding/binary"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/spill"
)

// Events come in the order of time, and the viewer wants them by file. So each becomes
// entries of the lists in those files, which are sorted and then written in one pass.

// A section is a kind of file, or a list in one. They are written in this order.
type section uint8

// The sections, with the numbers that their entries have.
const (
	waveSection       section = iota // by list, as below
	waveStateSection                 // the change in the number of waves
	occupancySection                 // 1 for a start or 0, kernel id, any extra columns
	eventSection                     // none; the text is the record
	counterSection                   // index, value
	otherSIMDSection                 // duration, class, WGP
	shaderDataSection                // value, flags
)

// The lists of a wave's file, in their order, with the numbers that their entries have.
const (
	boundsList      = iota // end
	instructionList        // class, stall, duration, line, an arrowEnd for each arrow
	stateList              // state, cycles
	waveLists
)

// A position says where an entry is written.
type position struct {
	part    int32
	section section
	file    uint32 // the wave and its list, the state, or the shader engine
	time    int64  // in the cycles of its shader engine
	isLate  bool   // it follows the other entries of its time
	unit    event.Unit
}

// A sortedEntry is what orders an entry. Its tail has the rest as varints, since a
// trace has several entries for each instruction.
type sortedEntry struct {
	time  int64
	place uint64 // the part, the section, the file and isLate
}

const fileShift, sectionShift, partShift = 1, 33, 41

func entryKey(e *sortedEntry) spill.Key {
	return spill.Key{Hi: e.place >> fileShift, Lo: spill.Signed(e.time<<1) | e.place&1}
}

// An entrySorter sorts the entries of all parts.
type entrySorter struct {
	*spill.Sorter[sortedEntry]
	tail []byte
}

func newEntrySorter(budget *spill.Budget) *entrySorter {
	return &entrySorter{Sorter: spill.New(budget, entryKey)}
}

func (s *entrySorter) put(at *position, numbers ...int64) { s.putWithText(at, numbers, nil) }

func (s *entrySorter) putWithText(at *position, numbers []int64, text []byte) {
	tail := s.tail[:0]
	for _, n := range [...]int{at.unit.Engine, at.unit.CU, at.unit.SIMD, at.unit.Slot, len(numbers)} {
		tail = binary.AppendVarint(tail, int64(n))
	}
	for _, n := range numbers {
		tail = binary.AppendVarint(tail, n)
	}
	tail = append(tail, text...)
	s.tail = tail

	entry, room := s.Add(len(tail))
	copy(room, tail)
	entry.time = at.time
	entry.place = uint64(at.part)<<partShift | uint64(at.section)<<sectionShift | uint64(at.file)<<fileShift
	if at.isLate {
		entry.place |= 1
	}
}

// A cursor is the current one of the sorted entries.
type cursor struct {
	entries *entrySorter
	atEnd   bool
	position
	numbers []int64
	text    []byte
}

func newCursor(entries *entrySorter) *cursor {
	c := &cursor{entries: entries}
	c.next()
	return c
}

func (c *cursor) next() {
	entry, tail := c.entries.Next()
	if entry == nil {
		c.atEnd = true
		return
	}
	number := func() int64 {
		n, size := binary.Varint(tail)
		tail = tail[size:]
		return n
	}
	c.position = position{
		part:    int32(entry.place >> partShift),
		section: section(entry.place >> sectionShift),
		file:    uint32(entry.place >> fileShift),
		time:    entry.time,
		unit:    event.Unit{Engine: int(number()), CU: int(number()), SIMD: int(number()), Slot: int(number())},
	}
	c.numbers = c.numbers[:0]
	for range number() {
		c.numbers = append(c.numbers, number())
	}
	c.text = tail
}
