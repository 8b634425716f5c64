package isa

import (
	"fmt"
	"strconv"
	"strings"
)

// An operandStyle says which operands follow a mnemonic in an instruction's text.
type operandStyle uint8

const (
	noOperands       operandStyle = iota
	branchOffset                  // s_branch 65533
	smallNumber                   // s_nop 7
	gfx9Counts                    // s_waitcnt vmcnt(1) lgkmcnt(0)
	rdnaCounts                    // the same, from other bits
	registerAndCount              // s_waitcnt_vscnt null, 0x1
	oneCount                      // s_wait_dscnt 0x1
	matrixFormats                 // v_mfma_f32_16x16x128_f8f6f4 cbsz:2 blgp:4
)

// mixedFormats ends the mnemonics of the matrix instructions whose operands give their formats.
const mixedFormats = "_f8f6f4"

func operandStyleOf(generation int, mnemonic string) operandStyle {
	switch {
	case kindOf(generation, mnemonic) == Branch:
		return branchOffset
	case mnemonic == "s_nop" || mnemonic == "s_sleep":
		return smallNumber
	case mnemonic == "s_waitcnt" && generation == 9:
		return gfx9Counts
	case mnemonic == "s_waitcnt":
		return rdnaCounts
	case strings.HasPrefix(mnemonic, "s_waitcnt_") && strings.HasSuffix(mnemonic, "cnt"):
		return registerAndCount
	case strings.HasPrefix(mnemonic, "s_wait_") && strings.HasSuffix(mnemonic, "cnt"):
		return oneCount
	case strings.HasSuffix(mnemonic, mixedFormats):
		return matrixFormats
	}
	return noOperands
}

// format returns the operands of the instruction with these bits as LLVM spells them,
// after a space.
func (style operandStyle) format(bits uint64) string {
	number := bits & 0xffff
	switch style {
	case branchOffset:
		return " " + strconv.FormatUint(number, 10)
	case smallNumber:
		const largestDecimal = 64
		if number > largestDecimal {
			return " 0x" + strconv.FormatUint(number, 16)
		}
		return " " + strconv.FormatUint(number, 10)
	case gfx9Counts:
		return formatCounts(
			waitCount{name: "vmcnt", value: number&15 | number>>14<<4, noWait: 63},
			waitCount{name: "expcnt", value: number >> 4 & 7, noWait: 7},
			waitCount{name: "lgkmcnt", value: number >> 8 & 15, noWait: 15})
	case rdnaCounts:
		return formatCounts(
			waitCount{name: "vmcnt", value: number >> 10, noWait: 63},
			waitCount{name: "expcnt", value: number & 7, noWait: 7},
			waitCount{name: "lgkmcnt", value: number >> 4 & 63, noWait: 63})
	case registerAndCount:
		return fmt.Sprintf(" %s, 0x%x", rdnaScalarRegister(bits>>16&0x7f), number)
	case oneCount:
		return " 0x" + strconv.FormatUint(number, 16)
	case matrixFormats:
		return formatModifier("cbsz", bits>>8&7) + formatModifier("blgp", bits>>61)
	}
	return ""
}

// A waitCount is one of the counts of an s_waitcnt.
type waitCount struct {
	name   string
	value  uint64
	noWait uint64 // the largest value, which waits for nothing
}

// formatCounts leaves out the counts that wait for nothing, unless all do.
func formatCounts(counts ...waitCount) string {
	waits := false
	for _, count := range counts {
		waits = waits || count.value != count.noWait
	}
	var text []byte
	for _, count := range counts {
		if count.value != count.noWait || !waits {
			text = fmt.Appendf(text, " %s(%d)", count.name, count.value)
		}
	}
	return string(text)
}

func formatModifier(name string, value uint64) string {
	if value == 0 {
		return ""
	}
	return fmt.Sprintf(" %s:%d", name, value)
}

// rdnaScalarRegister returns the name of the register with this number, which is below 128.
func rdnaScalarRegister(number uint64) string {
	const firstVCC, firstTrap, firstSpecial = 106, 108, 124
	switch {
	case number < firstVCC:
		return fmt.Sprintf("s%d", number)
	case number < firstTrap:
		return [...]string{"vcc_lo", "vcc_hi"}[number-firstVCC]
	case number < firstSpecial:
		return fmt.Sprintf("ttmp%d", number-firstTrap)
	}
	return [...]string{"null", "m0", "exec_lo", "exec_hi"}[number-firstSpecial]
}
