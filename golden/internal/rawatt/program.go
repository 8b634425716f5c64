package rawatt

import (
	"fmt"
	"slices"
)

// A role says what an instruction does in the simulation, and so which tokens it leaves.
type role int

const (
	scalarALU role = iota
	scalarLoad
	vectorALU
	matrix
	globalMemory
	bufferMemory
	localMemory
	wait
	barrierSignal // gfx12 only
	barrier
	shaderData
	silent
	branchTaken
	branchNotTaken
	computedJump
	endProgram
)

// An instruction is one instruction of the generated code object.
type instruction struct {
	role  role
	text  string
	words []uint32
	// line is in kernelFile, or in headerFile if isInlined.
	line      int
	isInlined bool
	address   uint64
	// row is the instruction's place in the listing.
	row int64
}

// The generated source. The matrix instruction is inlined from headerFile, at inlinedAtLine.
const (
	sourceFolder  = "/src"
	kernelFile    = "tile.cpp"
	headerFile    = "matrix.h"
	inlinedAtLine = 19
)

// KernelName is the name of the generated kernel, as a person reads it.
const KernelName = "tile(float*)"

// The code object's layout. A kernel begins at a multiple of 256.
const (
	textAddress   = 0x1000
	kernelAddress = textAddress + 0x100
)

func (in *instruction) size() uint64 { return 4 * uint64(len(in.words)) }

// source returns the instruction's inline stack, innermost first.
func (in *instruction) source() string {
	if in.isInlined {
		return fmt.Sprintf("%s/%s:%d -> %s/%s:%d", sourceFolder, headerFile, in.line, sourceFolder, kernelFile, inlinedAtLine)
	}
	return fmt.Sprintf("%s/%s:%d", sourceFolder, kernelFile, in.line)
}

// A function is a symbol and its code.
type function struct {
	symbol, name string
	code         []instruction
}

func (f *function) address() uint64 { return f.code[0].address }

func (f *function) size() uint64 {
	last := &f.code[len(f.code)-1]
	return last.address + last.size() - f.address()
}

// A program is a tiled matrix product: a prologue, a loop, a call and an epilogue.
type program struct {
	callee, kernel function
	// loopStart is the index in the kernel of the instruction that its only branch goes to.
	loopStart int
}

func (p *program) functions() []*function { return []*function{&p.callee, &p.kernel} }

// A sourceLine is one instruction as gfx9, gfx11 and gfx12 have it. Some have none.
type sourceLine struct {
	role      role
	line      int
	isInlined bool
	forms     forms
}

// A form is an instruction's text and words, as LLVM 22 has them.
type form struct {
	text  string
	words []uint32
}

// forms holds an instruction's form by generation.
type forms map[int]form

func asm(text string, words ...uint32) form { return form{text: text, words: words} }

func everywhere(f form) forms { return forms{9: f, 11: f, 12: f} }

func byFamily(gfx9, rdna form) forms { return forms{9: gfx9, 11: rdna, 12: rdna} }

var (
	waitForLDS = forms{9: asm("s_waitcnt lgkmcnt(0)", 0xbf8cc07f), 11: asm("s_waitcnt lgkmcnt(0)", 0xbf89fc07), 12: asm("s_wait_dscnt 0x0", 0xbfc60000)}
	delay      = asm("s_delay_alu instid0(VALU_DEP_1)", 0xbf870001)
)

var calleeLines = []sourceLine{
	{role: vectorALU, line: 4, forms: byFamily(asm("v_fma_f32 v12, v12, v2, v3", 0xd1cb000c, 0x040e050c), asm("v_fma_f32 v12, v12, v2, v3", 0xd613000c, 0x040e050c))},
	{role: silent, line: 5, forms: forms{11: delay, 12: delay}},
	{role: vectorALU, line: 5, forms: forms{
		9: asm("v_max_f32_e32 v12, 0, v12", 0x16181880), 11: asm("v_max_f32_e32 v12, 0, v12", 0x20181880), 12: asm("v_max_num_f32_e32 v12, 0, v12", 0x2c181880),
	}},
	{role: computedJump, line: 6, forms: byFamily(asm("s_setpc_b64 s[30:31]", 0xbe801d1e), asm("s_setpc_b64 s[30:31]", 0xbe80481e))},
}

var prologueLines = []sourceLine{
	{role: scalarLoad, line: 10, forms: forms{
		9:  asm("s_load_dwordx4 s[4:7], s[0:1], 0x0", 0xc00a0100, 0),
		11: asm("s_load_b128 s[4:7], s[0:1], null", 0xf4080100, 0xf8000000),
		12: asm("s_load_b128 s[4:7], s[0:1], 0x0", 0xf4004100, 0xf8000000),
	}},
	{role: scalarALU, line: 11, forms: everywhere(asm("s_mov_b32 s8, 0x12345", 0xbe8800ff, 0x12345))},
	{role: vectorALU, line: 11, forms: byFamily(asm("v_lshlrev_b32_e32 v1, 4, v0", 0x24020084), asm("v_lshlrev_b32_e32 v1, 4, v0", 0x30020084))},
	{role: wait, line: 12, forms: forms{9: waitForLDS[9], 11: waitForLDS[11], 12: asm("s_wait_kmcnt 0x0", 0xbfc70000)}},
}

var loopLines = []sourceLine{
	{role: globalMemory, line: 14, forms: forms{
		9:  asm("global_load_dwordx4 v[4:7], v1, s[4:5]", 0xdc5c8000, 0x04040001),
		11: asm("global_load_b128 v[4:7], v1, s[4:5]", 0xdc5e0000, 0x04040001),
		12: asm("global_load_b128 v[4:7], v1, s[4:5]", 0xee05c004, 4, 1),
	}},
	{role: bufferMemory, line: 15, forms: forms{
		9:  asm("buffer_load_dwordx4 v[8:11], v1, s[4:7], 0 offen", 0xe05c1000, 0x80010801),
		11: asm("buffer_load_b128 v[8:11], v1, s[4:7], null offen", 0xe05c0000, 0x7c410801),
		12: asm("buffer_load_b128 v[8:11], v1, s[4:7], null offen", 0xc405c07c, 0x40800808, 1),
	}},
	{role: scalarALU, line: 13, forms: forms{
		9: asm("s_add_u32 s8, s8, 1", 0x80088108), 11: asm("s_add_u32 s8, s8, 1", 0x80088108), 12: asm("s_add_co_u32 s8, s8, 1", 0x80088108),
	}},
	{role: wait, line: 16, forms: forms{9: asm("s_waitcnt vmcnt(1)", 0xbf8c0f71), 11: asm("s_waitcnt vmcnt(1)", 0xbf8907f7), 12: asm("s_wait_loadcnt 0x1", 0xbfc00001)}},
	{role: localMemory, line: 16, forms: byFamily(asm("ds_write_b128 v1, v[4:7]", 0xd9be0000, 0x401), asm("ds_store_b128 v1, v[4:7]", 0xdb7c0000, 0x401))},
	{role: wait, line: 17, forms: forms{9: asm("s_waitcnt vmcnt(0)", 0xbf8c0f70), 11: asm("s_waitcnt vmcnt(0)", 0xbf8903f7), 12: asm("s_wait_loadcnt 0x0", 0xbfc00000)}},
	{role: wait, line: 17, forms: waitForLDS},
	{role: barrierSignal, line: 17, forms: forms{12: asm("s_barrier_signal -1", 0xbe804ec1)}},
	{role: barrier, line: 17, forms: forms{9: asm("s_barrier", 0xbf8a0000), 11: asm("s_barrier", 0xbfbd0000), 12: asm("s_barrier_wait 0xffff", 0xbf94ffff)}},
	{role: localMemory, line: 18, forms: byFamily(asm("ds_read_b128 v[8:11], v1", 0xd9fe0000, 0x08000001), asm("ds_load_b128 v[8:11], v1", 0xdbfc0000, 0x08000001))},
	{role: wait, line: 18, forms: waitForLDS},
	{role: matrix, line: 7, isInlined: true, forms: forms{
		9:  asm("v_mfma_f32_16x16x16_f16 v[12:15], v[8:9], v[10:11], v[12:15]", 0xd3cd000c, 0x04321508),
		11: asm("v_wmma_f32_16x16x16_f16 v[12:19], v[4:11], v[4:11], v[12:19]", 0xcc40400c, 0x1c320904),
		12: asm("v_wmma_f32_16x16x16_f16 v[12:19], v[4:7], v[8:11], v[12:19]", 0xcc40400c, 0x1c321104),
	}},
	{role: silent, line: 20, forms: forms{11: delay, 12: delay}},
	calleeLines[0].at(20),
	prologueLines[2].at(20),
	{role: scalarALU, line: 13, forms: everywhere(asm("s_cmp_lt_u32 s8, s6", 0xbf0a0608))},
	{role: branchTaken, line: 13, forms: byFamily(asm("s_cbranch_scc1", 0xbf850000), asm("s_cbranch_scc1", 0xbfa20000))},
}

var epilogueLines = []sourceLine{
	{role: computedJump, line: 22, forms: byFamily(asm("s_swappc_b64 s[30:31], s[10:11]", 0xbe9e1e0a), asm("s_swappc_b64 s[30:31], s[10:11]", 0xbe9e490a))},
	{role: shaderData, line: 23, forms: byFamily(asm("s_ttracedata", 0xbf960000), asm("s_ttracedata", 0xbfba0000))},
	{role: globalMemory, line: 24, forms: forms{
		9:  asm("global_store_dword v1, v12, s[6:7]", 0xdc708000, 0x00060c01),
		11: asm("global_store_b32 v1, v12, s[6:7]", 0xdc6a0000, 0x00060c01),
		12: asm("global_store_b32 v1, v12, s[6:7]", 0xee068006, 0x06000000, 1),
	}},
	{role: endProgram, line: 25, forms: byFamily(asm("s_endpgm", 0xbf810000), asm("s_endpgm", 0xbfb00000))},
}

// at returns the same instruction on another line.
func (s sourceLine) at(line int) sourceLine {
	s.line = line
	return s
}

// assemble lays out the lines that a generation has, from an address and a row of the listing.
func assemble(generation int, lines []sourceLine, address uint64, row int64) (code []instruction) {
	for _, line := range lines {
		f, exists := line.forms[generation]
		if !exists {
			continue
		}
		in := instruction{
			role: line.role, text: f.text, words: slices.Clone(f.words), line: line.line, isInlined: line.isInlined,
			address: address, row: row + int64(len(code)),
		}
		code = append(code, in)
		address += in.size()
	}
	return code
}

func newProgram(generation int) *program {
	// In the listing, a label precedes each function.
	callee := assemble(generation, calleeLines, textAddress, 1)
	kernel := assemble(generation, slices.Concat(prologueLines, loopLines, epilogueLines), kernelAddress, int64(len(callee))+2)
	p := &program{
		callee:    function{symbol: "_Z8activatef", name: "activate(float)", code: callee},
		kernel:    function{symbol: "_Z4tilePf", name: KernelName, code: kernel},
		loopStart: len(prologueLines),
	}
	branch := &kernel[slices.IndexFunc(kernel, func(in instruction) bool { return in.role == branchTaken })]
	operand := uint16((kernel[p.loopStart].address - branch.address - 4) / 4)
	branch.words[0] |= uint32(operand)
	branch.text += fmt.Sprint(" ", operand)
	return p
}
