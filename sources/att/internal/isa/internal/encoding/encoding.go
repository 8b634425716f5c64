// Package encoding describes the bit layouts of AMD's GPU instructions. The decoder and the
// generator of its tables share it. Bits are numbered through an instruction's first 8 bytes,
// read as one little-endian integer.
package encoding

import "slices"

// An Encoding is a layout that many opcodes share.
type Encoding struct {
	// Name is the heading of its opcodes in a table. Encodings with the same opcodes share one.
	Name    string
	Pattern Pattern
	Opcode  Field
	// Size is in bytes, without an extra word.
	Size int
	// ExtraWord lists the cases in which 4 more bytes follow, nearly always a literal.
	ExtraWord []Pattern
	// Prefix is how a typical mnemonic begins, which says what kind an unknown opcode is.
	Prefix string
}

// A Pattern matches the instructions that have Bits under Mask.
type Pattern struct{ Mask, Bits uint64 }

// Matches reports whether the instruction that begins with these bits has the pattern.
func (p Pattern) Matches(bits uint64) bool { return bits&p.Mask == p.Bits }

// A Field is a run of bits.
type Field struct{ Low, Width uint8 }

// Of returns the field's value.
func (f Field) Of(bits uint64) int { return int(bits >> f.Low & (1<<f.Width - 1)) }

// Of returns a generation's encodings, the more specific first, or nil if it is not described.
func Of(generation int) []Encoding {
	switch generation {
	case 9:
		return gfx9
	case 11:
		return slices.Concat(rdna, gfx11Memory)
	case 12:
		return slices.Concat(rdna, gfx12Memory)
	}
	return nil
}

// Find returns the index of the first encoding that an instruction matches, or -1.
func Find(encodings []Encoding, bits uint64) int {
	for i := range encodings {
		if encodings[i].Pattern.Matches(bits) {
			return i
		}
	}
	return -1
}

// SizeOf returns the size in bytes of an instruction of this encoding.
func (e *Encoding) SizeOf(bits uint64) int {
	for _, pattern := range e.ExtraWord {
		if pattern.Matches(bits) {
			return e.Size + 4
		}
	}
	return e.Size
}

// These values of a source operand stand for something in the word after the instruction.
const (
	dpp8         = 233
	dpp8Inactive = 234
	sdwa         = 249
	dpp          = 250
	literal      = 255
)

// The masks of a scalar and of a vector source operand that begins at bit 0.
const (
	scalarSource = 0xFF
	vectorSource = 0x1FF
)
