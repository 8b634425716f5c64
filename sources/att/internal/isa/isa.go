// Package isa decodes the instructions of AMD's GPUs as far as a thread trace needs: their
// sizes, kinds, mnemonics, branch targets and wait counts.
package isa

// An Instruction is one instruction of a code object, or of a listing that stands in for one.
type Instruction struct {
	Address uint64
	// Size is in bytes.
	Size int
	Kind Kind
	// Text begins with the mnemonic, as LLVM spells it.
	Text string
	// Target is the address that a Branch goes to when it is taken.
	Target uint64
}

// A Kind says which records of a trace an instruction can have left.
type Kind uint8

// The kinds.
const (
	// Silent instructions leave no record. Unknown ones count as such.
	Silent Kind = iota
	Branch
	// Barrier and Scaled, the scaled matrix instructions, exist only on gfx9.
	Barrier
	Scaled
	Immediate
	ScalarALU
	ScalarMemory
	VectorALU
	VectorMemory
	FlatMemory
	LocalMemory
	RayTracing
)
