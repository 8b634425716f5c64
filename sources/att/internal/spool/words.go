package spool

import (
	"encoding/binary"

	"github.com/traceconvert/trace-convert/sources/att/internal/capture"
)

// Nearly every instruction and state fits one word, which takes a third of the time of its
// varints. Any other is a word of all ones, and then those.
const (
	wideInstruction = 1<<64 - 1
	wideState       = 1<<16 - 1
)

// appendInstruction appends an instruction that begins a step after the one before, and the
// number of its address.
func appendInstruction(data []byte, in *capture.Instruction, step, number int64) []byte {
	if uint64(step|in.Stall|in.Duration)>>13|uint64(in.Class)>>4|uint64(number)>>20 != 0 {
		data = binary.LittleEndian.AppendUint64(data, wideInstruction)
		return appendFields(data, step, in.Stall, in.Duration, int64(in.Class), number)
	}
	return binary.LittleEndian.AppendUint64(data, uint64(step|in.Stall<<13|in.Duration<<26|int64(in.Class)<<39|number<<43))
}

// instruction reads what appendInstruction wrote into all of in but its time and its line.
func (f *fields) instruction(in *capture.Instruction) (step, number int64) {
	word := binary.LittleEndian.Uint64(f.data[f.at:])
	f.at += 8
	if word == wideInstruction {
		step = f.int64()
		in.Stall, in.Duration, in.Class = f.int64(), f.int64(), capture.Class(f.int64())
		return step, f.int64()
	}
	const cycles = 1<<13 - 1
	in.Stall, in.Duration, in.Class = int64(word>>13&cycles), int64(word>>26&cycles), capture.Class(word>>39&15)
	return int64(word & cycles), int64(word >> 43)
}

func appendState(data []byte, s capture.State) []byte {
	if uint64(s.State)>>3|uint64(s.Cycles)>>12 != 0 {
		return appendFields(binary.LittleEndian.AppendUint16(data, wideState), s.State, s.Cycles)
	}
	return binary.LittleEndian.AppendUint16(data, uint16(s.State|s.Cycles<<3))
}

func (f *fields) state() capture.State {
	word := binary.LittleEndian.Uint16(f.data[f.at:])
	f.at += 2
	if word == wideState {
		return capture.State{State: f.int64(), Cycles: f.int64()}
	}
	return capture.State{State: int64(word & 7), Cycles: int64(word >> 3)}
}
