package sqtt

import (
	"encoding/binary"
	"slices"

	"github.com/traceconvert/trace-convert/sources/att/internal/capture"
)

// PackedLists holds the early instructions and states of a running wave as varints, in
// about a tenth of their size. The waves of a long kernel all run until the trace ends,
// so without it a replay would hold the whole trace unpacked. The zero value is empty.
type PackedLists struct {
	chunks               []packedChunk
	instructions, states int
	scratch              []byte
}

// A packedChunk is what one call of Add packed: first the instructions, then the states.
type packedChunk struct {
	instructions, states int
	data                 []byte
}

// Instructions returns the number of packed instructions.
func (p *PackedLists) Instructions() int { return p.instructions }

// Add packs a copy of the instructions and states that follow those packed before.
// It leaves out each instruction's Line.
func (p *PackedLists) Add(instructions []capture.Instruction, states []capture.State) {
	data := p.scratch[:0]
	var time int64
	for i := range instructions {
		in := &instructions[i]
		step := in.Time - time
		time = in.Time
		if uint64(step|in.Stall|in.Duration) < 0x80 {
			// Nearly every instruction is three varints of one byte, and one append is much quicker than four.
			data = append(data, byte(step), byte(in.Stall), byte(in.Duration), byte(in.Class))
			continue
		}
		data = binary.AppendUvarint(data, uint64(step))
		data = binary.AppendUvarint(data, uint64(in.Stall))
		data = binary.AppendUvarint(data, uint64(in.Duration))
		data = append(data, byte(in.Class))
	}
	for _, s := range states {
		data = append(data, byte(s.State))
		data = binary.AppendUvarint(data, uint64(s.Cycles))
	}
	p.scratch = data
	p.chunks = append(p.chunks, packedChunk{instructions: len(instructions), states: len(states), data: slices.Clone(data)})
	p.instructions += len(instructions)
	p.states += len(states)
}

// MoveTo sets the lists of whole to what is packed, followed by the lists of rest.
// It reuses the memory of whole, and leaves p empty.
func (p *PackedLists) MoveTo(whole, rest *capture.Wave) {
	whole.Instructions = resized(whole.Instructions, p.instructions+len(rest.Instructions))
	whole.States = resized(whole.States, p.states+len(rest.States))
	instructions, states := whole.Instructions, whole.States
	for _, chunk := range p.chunks {
		unpack(chunk.data, instructions[:chunk.instructions], states[:chunk.states])
		instructions, states = instructions[chunk.instructions:], states[chunk.states:]
	}
	copy(instructions, rest.Instructions)
	copy(states, rest.States)
	*p = PackedLists{scratch: p.scratch}
}

// resized returns a list of n items of any content. A new one has room to spare, since the
// waves of a kernel differ a little in length.
func resized[T any](list []T, n int) []T {
	if n > cap(list) {
		return make([]T, n, n+n/16)
	}
	return list[:n]
}

func unpack(data []byte, instructions []capture.Instruction, states []capture.State) {
	var time int64
	at := 0
	for i := range instructions {
		in := &instructions[i]
		var step int64
		step, at = varintAt(data, at)
		time += step
		in.Time = time
		in.Stall, at = varintAt(data, at)
		in.Duration, at = varintAt(data, at)
		in.Class = capture.Class(data[at])
		in.Line = 0
		at++
	}
	for i := range states {
		states[i].State = int64(data[at])
		states[i].Cycles, at = varintAt(data, at+1)
	}
}

// varintAt returns a varint and the offset after it. Unlike binary.Uvarint it checks
// nothing, so that it is inlined.
func varintAt(data []byte, at int) (value int64, next int) {
	for shift := 0; ; shift += 7 {
		b := data[at]
		at++
		value |= int64(b&0x7f) << (shift & 63)
		if b < 0x80 {
			return value, at
		}
	}
}
