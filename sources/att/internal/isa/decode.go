package isa

import (
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/traceconvert/trace-convert/sources/att/internal/isa/internal/encoding"
)

// Decode returns the instruction at the start of code, which lies at this address.
// It is safe to call from many goroutines.
//
// The text is the mnemonic, with only these operands: the counts of a wait, the number of a
// branch, s_nop or s_sleep, and the formats of an f8f6f4 matrix instruction. An unknown opcode
// has the size and the usual kind of its encoding, and a text like "unknown vop3 opcode 700".
// Anything else is Silent: a word of no encoding or of an unknown chip, and an instruction that
// the end of code cuts short. Size is always positive, and within code unless that is empty.
func Decode(chip Chip, code []byte, address uint64) Instruction {
	set := chipModels[chip].set
	if set == nil {
		return unknownWord(code, address)
	}
	set.once.Do(set.load)
	in := set.decode(code, address)
	if in.Text == loadScale {
		return set.joinScaled(in, code)
	}
	return in
}

func (s *instructionSet) decode(code []byte, address uint64) Instruction {
	bits := firstBits(code)
	index := encoding.Find(s.encodings, bits)
	if index < 0 || len(code) < 4 {
		return unknownWord(code, address)
	}
	e := &s.encodings[index]
	number := e.Opcode.Of(bits)
	op := s.opcodes[index][number]
	size := e.Size
	if !op.hasNoSource {
		size = e.SizeOf(bits)
	}
	if size > len(code) {
		return cutShort(code, address)
	}
	if op.mnemonic == "" {
		text := fmt.Sprintf("unknown %s opcode %d", e.Name, number)
		return Instruction{Address: address, Size: size, Kind: kindOf(s.generation, e.Prefix), Text: text}
	}
	in := Instruction{Address: address, Size: size, Kind: op.kind, Text: op.mnemonic + op.operands.format(bits)}
	if in.Kind == Branch {
		in.Target = branchTarget(address, uint16(bits))
	}
	return in
}

// loadScale is the first half of a scaled matrix instruction. The second is an f8f6f4 one.
const loadScale = "v_mfma_ld_scale_b32"

// joinScaled returns the scaled matrix instruction that begins with first, or else first alone.
func (s *instructionSet) joinScaled(first Instruction, code []byte) Instruction {
	const usesScale = 1 << 11 // the lowest bit of abid
	rest := code[first.Size:]
	second := s.decode(rest, first.Address+uint64(first.Size))
	if !strings.Contains(second.Text, mixedFormats) || firstBits(rest)&usesScale == 0 {
		return first
	}
	return Instruction{
		Address: first.Address,
		Size:    first.Size + second.Size,
		Kind:    Scaled,
		Text:    strings.Replace(second.Text, "v_mfma", "v_mfma_scale", 1),
	}
}

// firstBits returns the first 8 bytes of code, with zeros for those that it lacks.
func firstBits(code []byte) uint64 {
	var first [8]byte
	copy(first[:], code)
	return binary.LittleEndian.Uint64(first[:])
}

func unknownWord(code []byte, address uint64) Instruction {
	if len(code) < 4 {
		return cutShort(code, address)
	}
	text := fmt.Sprintf(".long 0x%08x", binary.LittleEndian.Uint32(code))
	return Instruction{Address: address, Size: 4, Kind: Silent, Text: text}
}

func cutShort(code []byte, address uint64) Instruction {
	return Instruction{Address: address, Size: max(len(code), 1), Kind: Silent, Text: "incomplete instruction"}
}
