package rcv

import (
	"bytes"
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

func (w *writer) waves() error {
	for w.at(waveSection) {
		if err := w.wave(w.cursor.file / waveLists * waveLists); err != nil {
			return err
		}
	}
	return nil
}

// wave writes the wave whose lists are numbered from first. A selection may have
// left any of them empty.
func (w *writer) wave(first uint32) error {
	unit, begin, end, bounded := w.cursor.unit, w.cursor.time, w.cursor.time, false
	for c := range w.stretch(waveSection, first+boundsList) {
		end, bounded = c.values[0], true
	}
	slot := w.part.manifest.slot(unit)
	id := len(slot)
	name := fmt.Sprintf("se%d_sm%d_sl%d_wv%d.json", unit.Engine, unit.SIMD, unit.Slot, id)
	return w.create(name, func(s *stream) {
		waits, count, last := waitList{inFlight: map[uint64]load{}}, 0, end
		s.text(`{"name":"SE%d","wave":{"id":%d,"cu":%d,"simd":%d,"slot":%d,"instructions":[`, unit.Engine, id, unit.CU, unit.SIMD, unit.Slot)
		for c := range w.stretch(waveSection, first+instructionList) {
			class, stall, duration, line := c.values[0], c.values[1], c.values[2], c.values[3]
			if class == matrixClass {
				class = vectorClass
			}
			s.numbers(c.time, class, stall, duration, line)
			w.longestStall = max(w.longestStall, stall)
			waits.add(load{class, line}, c.tail)
			count, last = count+1, max(last, c.time+duration)
		}
		s.text(`],"timeline":[`)
		time := begin
		for c := range w.stretch(waveSection, first+stateList) {
			if c.time < begin && time == begin && !bounded {
				begin, time = c.time, c.time
			}
			if c.time > time {
				s.numbers(0, c.time-time)
			}
			s.numbers(c.values[0], c.values[1])
			time = c.time + c.values[1]
		}
		if !bounded {
			end = max(last, time)
		}
		s.text(`],"waitcnt":[%s],"begin":%d,"end":%d},"duration":%d,"num_insts":%[5]d,"num_stitched":%[5]d}`, bytes.TrimSuffix(waits.text, []byte{','}), begin, end, end-begin, count)
		slot[id] = fileEntry{name, begin, end}
	})
}

// A waitList turns a wave's arrows back into the lines that each wait retired.
type waitList struct {
	inFlight map[uint64]load
	text     []byte
}

type load struct{ class, line int64 }

// isVector tells which of the two counters an operation raises.
func (l load) isVector() bool {
	name := dialect.Word(dialect.InstructionTypes, l.class)
	return name == "VMEM" || name == "FLAT"
}

// add takes an instruction and the ids of its arrows. A wait gets an entry for each counter.
func (l *waitList) add(in load, arrows []byte) {
	var before load
	for opened := false; len(arrows) > 0; {
		id, n := binary.Uvarint(arrows)
		if arrows = arrows[n:]; id&1 != 0 {
			l.inFlight[id>>1] = in
			continue
		}
		retired := l.inFlight[id>>1]
		delete(l.inFlight, id>>1)
		if opened && retired.isVector() == before.isVector() {
			l.text = append(bytes.TrimSuffix(l.text, []byte("]],")), ',')
		} else {
			l.text = append(jsontext.AppendInt(append(l.text, '['), in.line), ",["...)
		}
		l.text, opened, before = append(appendNumbers(l.text, retired.line, 0), "]],"...), true, retired
	}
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
			for c := range w.stretch(waveStateSection, state) {
				if c.time != time {
					step()
				}
				time, count = c.time, count+c.values[0]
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
