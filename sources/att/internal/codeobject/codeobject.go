// Package codeobject reads AMD's code objects: their functions, instructions and source lines.
package codeobject

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sort"
	"sync"

	"github.com/traceconvert/trace-convert/internal/fault"
	"github.com/traceconvert/trace-convert/sources/att/internal/isa"
	"github.com/traceconvert/trace-convert/sources/att/internal/objdump"
)

// An Object is a code object. Its methods are safe for concurrent use. It holds no open file,
// and reads a function's bytes when that function is first asked for.
type Object struct {
	// Chip is the GPU that the object is for, unless OpenFor found one that package isa lacks.
	Chip isa.Chip
	// Generation is that of Chip, or else the one given to OpenFor.
	Generation int

	file    *elfFile
	extents []extent // by address, without overlap
	// decode turns the bytes of a function into instructions.
	decode       func(code []byte, address uint64) ([]isa.Instruction, error)
	hasOperands  bool // whether decode gives all of them
	disassembler *objdump.Disassembler
	debugInfo    func() (*debugInfo, error)
}

// A Function is a kernel or a function that one calls. Code that no symbol covers is a
// Function too, with a name like unnamed_0x100.
type Function struct {
	// Name is mangled.
	Name    string
	Address uint64
	// Instructions are in order, without gaps, and never empty.
	Instructions []isa.Instruction

	code []byte
}

// OpenFor reads the symbols of the code object at path, for a trace of this generation. An object
// that names no chip, as a hand-made one may not, is taken to be of that generation. One for a chip
// that package isa lacks, such as gfx10, is decoded by llvm-objdump. Errors do not repeat the path.
func OpenFor(ctx context.Context, path string, generation int) (*Object, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, fault.Cause(err)
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("not a regular file")
	}
	return read(ctx, pathReader(path), info.Size(), generation)
}

// assumedChips has the e_flags of the chip that stands for each generation.
var assumedChips = map[int]uint32{9: 0x4f, 11: 0x41, 12: 0x4e}

func read(ctx context.Context, r io.ReaderAt, size int64, generation int) (*Object, error) {
	file, err := readELF(r, size)
	if err != nil {
		return nil, err
	}
	extents, err := findExtents(file)
	if err != nil {
		return nil, err
	}
	target := objdump.Target{Flags: file.flags, ABIVersion: file.abiVersion}
	if target.Flags == 0 {
		target.Flags = assumedChips[generation]
	}
	o := &Object{Generation: generation, file: file, extents: extents, disassembler: objdump.New(target)}
	o.debugInfo = sync.OnceValues(func() (*debugInfo, error) { return readDebugInfo(file) })

	if chip, known := isa.ChipOf(target.Flags); known {
		o.Chip, o.Generation, o.decode = chip, chip.Generation(), o.decodeOurselves
		return o, nil
	}
	if target.Flags == 0 {
		return nil, errors.New("the code object does not say which GPU it is for")
	}
	o.hasOperands = true
	o.decode = func(code []byte, address uint64) ([]isa.Instruction, error) {
		return o.decodeWithLLVM(ctx, code, address)
	}
	if _, err := o.load(&extents[0]); err != nil {
		return nil, fmt.Errorf("only llvm-objdump can decode the code of its GPU (number %#x), and %w", target.Flags&0xff, err)
	}
	return o, nil
}

// FunctionAt returns the function that holds an address, or nil. It is the same pointer each time.
func (o *Object) FunctionAt(address uint64) *Function {
	i := sort.Search(len(o.extents), func(i int) bool { return o.extents[i].end > address })
	if i == len(o.extents) || address < o.extents[i].address {
		return nil
	}
	e := &o.extents[i]
	// If the file can no longer be read, it has no code here, which the matcher reports.
	e.once.Do(func() { e.function, _ = o.load(e) })
	if e.function == nil || address-e.address >= uint64(len(e.function.code)) {
		return nil
	}
	return e.function
}

// load decodes an extent. One that is only padding gives no function.
func (o *Object) load(e *extent) (*Function, error) {
	code, err := o.file.bytesAt(e.offset, e.end-e.address)
	if err != nil {
		return nil, err
	}
	if e.mayBePadded {
		code = trimPadding(code)
	}
	if len(code) == 0 {
		return nil, nil
	}
	instructions, err := o.decode(code, e.address)
	if err != nil {
		return nil, err
	}
	return &Function{Name: e.name, Address: e.address, Instructions: instructions, code: code}, nil
}

func (o *Object) decodeOurselves(code []byte, address uint64) ([]isa.Instruction, error) {
	const typicalSize = 6
	instructions := make([]isa.Instruction, 0, len(code)/typicalSize)
	for at := 0; at < len(code); {
		in := isa.Decode(o.Chip, code[at:], address+uint64(at))
		instructions = append(instructions, in)
		at += in.Size
	}
	return instructions, nil
}

func (o *Object) decodeWithLLVM(ctx context.Context, code []byte, address uint64) ([]isa.Instruction, error) {
	listed, err := o.disassembler.Disassemble(ctx, code, address)
	instructions := make([]isa.Instruction, len(listed))
	for i, in := range listed {
		instructions[i] = isa.FromText(o.Generation, in.Text, in.Address, in.Size)
	}
	return instructions, err
}

// A pathReader opens its file for each read, so that an Object needs no closing.
type pathReader string

func (path pathReader) ReadAt(p []byte, offset int64) (int, error) {
	f, err := os.Open(string(path))
	if err != nil {
		return 0, fault.Cause(err)
	}
	defer f.Close()
	n, err := f.ReadAt(p, offset)
	return n, fault.Cause(err)
}
