package rcv

import (
	"encoding/binary"
	"fmt"

	"github.com/traceconvert/trace-convert/internal/dialect"
	"github.com/traceconvert/trace-convert/sinks/internal/jsontext"
)

// The viewer gives matrix instructions a type of their own, which no file may have.
var (
	matrixClass = dialect.Number(dialect.InstructionTypes, "MATRIX")
	vectorClass = dialect.Number(dialect.InstructionTypes, "VALU")
)

// The types of instruction that raise the counter of vector memory.
var (
	vectorMemoryClass = dialect.Number(dialect.InstructionTypes, "VMEM")
	flatMemoryClass   = dialect.Number(dialect.InstructionTypes, "FLAT")
)

func (w *writer) waves() error {
	for w.at(waveSection) {
		if err := w.wave(w.cursor.file / waveLists * waveLists); err != nil {
			return err
		}
	}
	return nil
}

// waveBounds are the times of a wave. If a selection has left out the wave itself, they
// are not stated, and are those of its instructions and states.
type waveBounds struct {
	begin, end int64
	isStated   bool
}

func (b *waveBounds) cover(end int64) {
	if !b.isStated {
		b.end = max(b.end, end)
	}
}

// wave writes the wave whose lists are numbered from first. A selection may have
// left any of them empty.
func (w *writer) wave(first uint32) error {
	unit := w.cursor.unit
	bounds := waveBounds{begin: w.cursor.time, end: w.cursor.time}
	for c := range w.entriesOf(waveSection, first+boundsList) {
		bounds.end = c.numbers[0]
		bounds.isStated = true
	}
	slot := w.part.manifest.slot(unit)
	id := len(slot)
	name := fmt.Sprintf("se%d_sm%d_sl%d_wv%d.json", unit.Engine, unit.SIMD, unit.Slot, id)
	return w.create(name, func(s *stream) {
		waits := waitList{inFlight: map[int64]waveInstruction{}}
		s.text(`{"name":"SE%d","wave":{"id":%d,"cu":%d,"simd":%d,"slot":%d,"instructions":[`, unit.Engine, id, unit.CU, unit.SIMD, unit.Slot)
		count := w.instructions(s, first+instructionList, &bounds, &waits)
		s.text(`],"timeline":[`)
		w.states(s, first+stateList, &bounds)
		s.text(`],"waitcnt":[%s],"begin":%d,"end":%d},`, waits.text, bounds.begin, bounds.end)
		s.text(`"duration":%d,"num_insts":%d,"num_stitched":%d}`, bounds.end-bounds.begin, count, count)
		slot[id] = fileEntry{name: name, begin: bounds.begin, end: bounds.end}
	})
}

func (w *writer) instructions(s *stream, list uint32, bounds *waveBounds, waits *waitList) (count int) {
	for c := range w.entriesOf(waveSection, list) {
		class, stall, duration, line, arrows := c.numbers[0], c.numbers[1], c.numbers[2], c.numbers[3], c.numbers[4:]
		if class == matrixClass {
			class = vectorClass
		}
		s.numbers(c.time, class, stall, duration, line)
		w.longestStall = max(w.longestStall, stall)
		waits.add(waveInstruction{class: class, line: line}, arrows)
		bounds.cover(c.time + duration)
		count++
	}
	return count
}

// states fills the gaps that a selection has left with the state EMPTY.
func (w *writer) states(s *stream, list uint32, bounds *waveBounds) {
	const empty = 0
	time := bounds.begin
	for c := range w.entriesOf(waveSection, list) {
		state, cycles := c.numbers[0], c.numbers[1]
		if c.time < bounds.begin && time == bounds.begin && !bounds.isStated {
			bounds.begin, time = c.time, c.time
		}
		if c.time > time {
			s.numbers(empty, c.time-time)
		}
		s.numbers(state, cycles)
		time = c.time + cycles
	}
	bounds.cover(time)
}

// A waitList turns a wave's arrows back into the lines that each wait retired.
type waitList struct {
	inFlight map[int64]waveInstruction // by the id of its arrow
	retired  []waveInstruction         // by the current wait
	text     []byte                    // the elements of the list
}

type waveInstruction struct{ class, line int64 }

// isVector tells which of the two counters an operation raises.
func (in waveInstruction) isVector() bool {
	return in.class == vectorMemoryClass || in.class == flatMemoryClass
}

// add takes an instruction and its arrowEnds. A wait gets an element for each counter.
func (l *waitList) add(in waveInstruction, arrows []int64) {
	for _, number := range arrows {
		end := arrowEnd(number)
		if end.isOut() {
			l.inFlight[end.id()] = in
			continue
		}
		memory := l.inFlight[end.id()]
		delete(l.inFlight, end.id())
		if len(l.retired) > 0 && memory.isVector() != l.retired[0].isVector() {
			l.flush(in.line)
		}
		l.retired = append(l.retired, memory)
	}
	if len(l.retired) > 0 {
		l.flush(in.line)
	}
}

// flush appends the element [wait,[[memory,0],...]].
func (l *waitList) flush(wait int64) {
	text := l.text
	if len(text) > 0 {
		text = append(text, ',')
	}
	text = append(text, '[')
	text = jsontext.AppendInt(text, wait)
	separator := ",["
	for _, memory := range l.retired {
		text = append(text, separator...)
		text = appendNumbers(text, memory.line, 0)
		separator = ","
	}
	text = append(text, "]]"...)
	l.text = text
	l.retired = l.retired[:0]
}

// waveStates writes, for each state, the number of traced waves in it over time.
func (w *writer) waveStates() error {
	for w.at(waveStateSection) {
		state := w.cursor.file
		name := fmt.Sprintf("wstates%d.json", state)
		err := w.create(name, func(s *stream) {
			var counts []byte
			time, count := w.cursor.time, int64(0)
			step := func() {
				s.number(time)
				counts = binary.AppendVarint(counts, count)
			}
			s.text(`{"name":%q,"time":[`, name)
			for c := range w.entriesOf(waveStateSection, state) {
				if c.time != time {
					step()
				}
				time = c.time
				count += c.numbers[0]
			}
			step()
			s.text(`],"state":[`)
			for len(counts) > 0 {
				count, n := binary.Varint(counts)
				s.number(count)
				counts = counts[n:]
			}
			s.text(`]}`)
		})
		if err != nil {
			return err
		}
	}
	return nil
}
