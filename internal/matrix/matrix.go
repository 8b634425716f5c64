// Package matrix says for how many cycles an instruction holds the matrix core of its SIMD.
// That is longer than its issue, which is all that a gfx9 thread trace records.
//
// The figures are those of AMD's matrix instruction calculator and, for gfx950, of LLVM's
// scheduling model.
package matrix

import (
	"slices"
	"strconv"
	"strings"

	"github.com/traceconvert/trace-convert/internal/lazy"
)

// A GPU is what is known of the hardware. Chip is a name such as "gfx950", and may be empty.
type GPU struct {
	Generation int
	Chip       string
}

// An opcode is the parts of a mnemonic such as v_mfma_f32_32x32x8_f16.
type opcode struct {
	family string // mfma
	size   int    // 32, the rows and the columns of the result
	depth  int    // 8
	inputs string // _f16, all that follows the shape
}

var mnemonicPattern = lazy.Regexp(`^v_(mfma|smfmac|wmma|swmmac)(?:_scale)?_[a-z]+\d+_(4x4|16x16|32x32)x(\d{1,3})(\w+)$`)

// IsMatrix reports whether a text begins with the mnemonic of a matrix instruction.
func IsMatrix(text string) bool { return hasPrefix(text, "v_mfma", "v_smfma", "v_wmma", "v_swmma") }

// HeldCycles returns the cycles for which the vector instruction with this text holds the
// matrix core: 0 if it is no matrix instruction. known is false for a matrix instruction
// that has no figure, and for a text that names no opcode and so may stand for one.
func (g GPU) HeldCycles(text string) (cycles int64, known bool) {
	text = strings.TrimSpace(text)
	if !IsMatrix(text) {
		return 0, !hasPrefix(text, "VALU", "MATRIX", "unknown vop3p ")
	}
	words := strings.Fields(text)
	if words[0] == "v_mfma_ld_scale_b32" { // it only prepares the next instruction
		return 0, true
	}
	op, ok := parseOpcode(words[0])
	if !ok {
		return 0, false
	}
	isMFMA := op.family == "mfma" || op.family == "smfmac"
	switch {
	case g.Generation == 9 && isMFMA && strings.HasPrefix(op.inputs, "_"):
		cycles = g.gfx942Cycles(op, words[1:])
	case g.Generation == 9 && isMFMA:
		cycles = gfx90aCycles(op)
	case g.Generation == 11 && op.family == "wmma":
		cycles = gfx11Cycles(op)
	case g.Generation == 12 && !isMFMA:
		cycles = gfx12Cycles(op)
	}
	return cycles, cycles > 0
}

func hasPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

func parseOpcode(mnemonic string) (op opcode, ok bool) {
	parts := mnemonicPattern().FindStringSubmatch(strings.TrimSuffix(mnemonic, "_e64"))
	if parts == nil {
		return opcode{}, false
	}
	rows, _, _ := strings.Cut(parts[2], "x")
	size, _ := strconv.Atoi(rows) // the pattern admits only short numbers
	depth, _ := strconv.Atoi(parts[3])
	return opcode{family: parts[1], size: size, depth: depth, inputs: parts[4]}, true
}

// gfx90aCycles is also for gfx908. Their mnemonics have no underscore after the shape.
func gfx90aCycles(op opcode) int64 {
	if op.size == 4 && op.inputs == "f64" {
		return 16
	}
	return 2 * int64(op.size)
}

// gfx942Cycles is also for gfx950.
func (g GPU) gfx942Cycles(op opcode, operands []string) int64 {
	cycles := int64(max(op.size, 8))
	switch {
	case g.Chip == "gfx950" && op.size == 16 && op.inputs == "_f64":
		return 64
	case hasPrefix(op.inputs, "_2b_", "_4b_"),
		op.inputs == "_f32", op.inputs == "_f64",
		op.inputs == "_f8f6f4" && (isEightBit(operands, "cbsz:") || isEightBit(operands, "blgp:")):
		return 2 * cycles
	}
	return cycles
}

// isEightBit reports whether a modifier gives its input the format fp8 or bf8, which are 0 and 1.
// One that is absent is 0.
func isEightBit(operands []string, modifier string) bool {
	for _, operand := range operands {
		if format, found := strings.CutPrefix(operand, modifier); found {
			return format == "0" || format == "1"
		}
	}
	return true
}

// gfx11Cycles returns 0 for a shape that gfx11 lacks.
func gfx11Cycles(op opcode) int64 {
	switch {
	case op.size != 16 || op.depth != 16:
		return 0
	case op.inputs == "_iu4":
		return 16
	}
	return 32
}

// gfx12Cycles returns 0 for a shape that gfx1200 lacks. Those of gfx1250 all differ from its own.
func gfx12Cycles(op opcode) int64 {
	depth := 16
	if op.family == "swmmac" {
		depth = 32
	}
	switch {
	case op.size != 16, op.depth != depth && (op.depth != 2*depth || op.inputs != "_iu4"):
		return 0
	case op.inputs == "_f16", op.inputs == "_bf16":
		return 16
	}
	return 8
}
