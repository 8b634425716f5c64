package rcv

import (
	"encoding/binary"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/dialect"
	"github.com/traceconvert/trace-convert/internal/memo"
	"github.com/traceconvert/trace-convert/internal/spill"
)

// A section is a kind of file, or a list in one. They are written in this order.
type section uint8

const (
	waveSection section = iota
	waveStateSection
	occupancySection
	eventSection
	counterSection
	otherSIMDSection
	shaderDataSection
)

// The lists of a wave's file, in their order.
const (
	boundsList = iota
	instructionList
	stateList
	waveLists
)

// A row is one entry of a list in some file. Its times are its shader engine's cycles.
type row struct {
	part    int32
	section section
	late    bool   // it follows the other rows of its time
	file    uint32 // the wave and its list, the state, or the shader engine
	time    int64
	unit    event.Unit
	values  [4]int64
}

func rowKey(r *row) spill.Key {
	key := spill.Key{Hi: uint64(r.part)<<40 | uint64(r.section)<<32 | uint64(r.file), Lo: spill.Signed(r.time << 1)}
	if r.late {
		key.Lo++
	}
	return key
}

// A cursor reads the sorted rows, one stretch at a time.
type cursor struct {
	rows *spill.Sorter[row]
	*row
	tail []byte
}

func newCursor(rows *spill.Sorter[row]) *cursor {
	c := &cursor{rows: rows}
	c.next()
	return c
}

func (c *cursor) next() { c.row, c.tail = c.rows.Next() }

// words are the interned names that the thread trace source uses.
type words struct {
	wave, kernel, recorded, startLag, endLag, atStart, atEnd event.StringID
	record, value, flags, wgp, index                         event.StringID
	onlyStart, onlyEnd, neither                              event.StringID
	otherSIMD, shaderData, hardwareEvent, sample             event.StringID
	classes, states                                          *memo.Memo[event.StringID, int64]
}

func newWords(t *event.Trace) words {
	k := t.Intern
	numbers := func(names []string) *memo.Memo[event.StringID, int64] {
		return memo.New(func(id event.StringID) int64 { return dialect.Number(names, t.Strings[id]) })
	}
	return words{
		k(dialect.Wave), k(dialect.KernelID), k(dialect.Recorded), k(dialect.StartRecordLag), k(dialect.EndRecordLag), k(dialect.AtStart), k(dialect.AtEnd),
		k(dialect.Record), k(dialect.Value), k(dialect.Flags), k(dialect.WGP), k(dialect.CounterIndex),
		k(dialect.OnlyStart), k(dialect.OnlyEnd), k(dialect.Neither),
		k(dialect.OtherSIMD), k(dialect.ShaderData), k(dialect.HardwareEvent), k(dialect.CounterSample),
		numbers(dialect.InstructionTypes), numbers(dialect.WaveStates),
	}
}

func find(args event.Args, key event.StringID) (arg event.Arg) {
	if !args.Find(key, &arg) {
		return event.Arg{}
	}
	return arg
}

func (s *sink) put(r row, tail []byte) {
	slot, room := s.rows.Add(len(tail))
	*slot = r
	copy(room, tail)
}

// gather makes rows of an event of a thread trace. Events that are derived from
// others, such as pipes and sums, make none.
func (s *sink) gather(p *part, unit *event.Unit, e *event.Event, args event.Args, arrows []event.Arrow) {
	r := row{part: p.index, file: uint32(unit.Engine), time: e.Start + p.shift - p.tables.Offsets[unit.Engine], unit: *unit}
	switch w := &s.words; {
	case e.Kind == event.Instruction:
		d := s.code.Decode(e, args)
		r.file, r.values = uint32(d.Wave*waveLists+instructionList), [4]int64{w.classes.Get(d.Type), d.Stall, e.Duration(), d.Line}
		s.gatherInstruction(r, arrows)
	case e.Kind == event.WaveState:
		s.gatherState(r, s.code.Decode(e, args).Wave, w.states.Get(e.Name), e.Duration())
	case e.Kind == event.Wave:
		s.gatherWave(p, r, e, args)
	case e.Domain == w.sample:
		r.section, r.values = counterSection, [4]int64{find(args, w.index).Int, int64(e.Value)}
		s.put(r, nil)
	case e.Domain == w.otherSIMD:
		r.section, r.values = otherSIMDSection, [4]int64{e.Duration(), w.classes.Get(e.Name), find(args, w.wgp).Int}
		s.put(r, nil)
	case e.Domain == w.shaderData:
		r.section, r.values = shaderDataSection, [4]int64{find(args, w.value).Int, find(args, w.flags).Int}
		s.put(r, nil)
	case e.Domain == w.hardwareEvent:
		r.section, p.hasEvents = eventSection, true
		s.put(r, find(args, w.record).Text)
	}
}

// gatherInstruction keeps the ids of the arrows, with the lowest bit set for those that start here.
func (s *sink) gatherInstruction(r row, arrows []event.Arrow) {
	var room [64]byte
	tail := room[:0]
	for i := range arrows {
		if a := &arrows[i]; a.Out {
			tail = binary.AppendUvarint(tail, a.ID<<1|1)
		} else if !a.Unselected {
			tail = binary.AppendUvarint(tail, a.ID<<1)
		}
	}
	s.put(r, tail)
}

func (s *sink) gatherState(r row, wave, state, cycles int64) {
	r.file, r.late, r.values = uint32(wave*waveLists+stateList), cycles > 0, [4]int64{state, cycles}
	s.put(r, nil)
	if state > 0 && state < int64(len(dialect.WaveStates)) && cycles > 0 {
		s.put(row{part: r.part, section: waveStateSection, file: uint32(state), time: r.time, values: [4]int64{+1}}, nil)
		s.put(row{part: r.part, section: waveStateSection, file: uint32(state), time: r.time + cycles, values: [4]int64{-1}}, nil)
	}
}

func (s *sink) gatherWave(p *part, r row, e *event.Event, args event.Args) {
	w, end := &s.words, r.time+e.Duration()
	if wave := find(args, w.wave); wave.Key != 0 {
		bounds := r
		bounds.file, bounds.values = uint32(wave.Int*waveLists+boundsList), [4]int64{end}
		s.put(bounds, nil)
	}
	recorded, atStart, atEnd := event.StringID(find(args, w.recorded).Int), find(args, w.atStart).Text, find(args, w.atEnd).Text
	p.isWide = p.isWide || len(atStart)+len(atEnd) > 0
	r.section, r.values[0] = occupancySection, find(args, w.kernel).Int
	opening, closing := r, r
	opening.time, opening.values[1], opening.late = r.time+find(args, w.startLag).Int, 1, true
	closing.time = end + find(args, w.endLag).Int
	if closing.time == opening.time {
		opening.late = false // ends come first, but not a wave's own
	}
	if recorded != w.neither && recorded != w.onlyEnd {
		s.put(opening, atStart)
	}
	if recorded != w.neither && recorded != w.onlyStart {
		s.put(closing, atEnd)
	}
}
