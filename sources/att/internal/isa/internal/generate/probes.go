package main

import (
	"slices"

	"github.com/traceconvert/trace-convert/sources/att/internal/isa/internal/encoding"
)

// A probe is an instruction that may or may not be valid. Any bytes after the first 8 are zero.
type probe struct {
	key  opcodeKey
	bits uint64
	size int
}

// firstVGPR is the source operand v0. The operand 0 is s0, which many opcodes do not accept.
const firstVGPR = 256

// operandChoices has, for each encoding, the settings of operand fields that some of its opcodes
// insist on. Every combination of them is tried.
var operandChoices = map[string][]uint64{
	"vop1":      {firstVGPR},
	"vop2":      {firstVGPR},
	"vop1_sdwa": {sdwaWholeResult},
	"vop1_dpp":  {dppBroadcast},
	"vop2_dpp":  {dppBroadcast},
	"vop3":      {firstVGPR << 32, firstVGPR << 41, firstVGPR << 50, execResult},
	"vop3_dpp":  {firstVGPR << 41, firstVGPR << 50, execResult},
	"vop3p":     {firstVGPR<<32 | firstVGPR<<41, firstVGPR << 50, highHalves},
	"vop3p_dpp": {firstVGPR << 41, firstVGPR << 50, highHalves},
	"vinterp":   {firstVGPR<<32 | firstVGPR<<41 | firstVGPR<<50},
	"ds":        {1 << 16, 1 << 17}, // gds
	"flat":      memoryChoices,
	"scratch":   memoryChoices,
	"global":    memoryChoices,
	"mubuf":     {1 << 14, 1 << 16}, // glc, lds
	"vbuffer":   {1 << 52},          // an atomic that returns
	"mimg":      imageChoices,
	"vimage":    imageChoices,
	"vsample":   imageChoices,
}

const (
	sdwaWholeResult = 6 << 40
	dppBroadcast    = 0x150 << 40
	execResult      = 126
	highHalves      = 1<<14 | 3<<59
)

var memoryChoices = []uint64{
	0x7c,       // gfx12: no scalar address
	0x7c << 48, // gfx11: the same
	1 << 14,    // gfx11: glc
	1 << 52,    // gfx12: an atomic that returns
}

var imageChoices = []uint64{
	1<<8 | 1<<22,   // one channel
	3<<8 | 3<<22,   // two
	15<<8 | 15<<22, // four
	1<<7 | 1<<15,   // gfx11: unorm and r128
	1 << 4,         // gfx12: r128
}

// probesOf returns the probes of all opcodes.
func probesOf(encodings []encoding.Encoding) []probe {
	var probes []probe
	for index, e := range encodings {
		opcodeMask := uint64(1<<e.Opcode.Width-1) << e.Opcode.Low
		settings := combinations(operandChoices[e.Name], e.Pattern.Mask|opcodeMask)
		for number := range 1 << e.Opcode.Width {
			for _, operands := range settings {
				bits := e.Pattern.Bits | uint64(number)<<e.Opcode.Low | operands
				// The last opcodes of some encodings are the patterns of others.
				if encoding.Find(encodings, bits) == index {
					probes = append(probes, probe{key: opcodeKey{encoding: e.Name, number: number}, bits: bits, size: e.SizeOf(bits)})
				}
			}
		}
	}
	return probes
}

// combinations returns the distinct unions of any of the choices, without the reserved bits.
func combinations(choices []uint64, reserved uint64) []uint64 {
	unions := []uint64{0}
	for _, choice := range choices {
		for _, union := range unions {
			unions = append(unions, union|choice&^reserved)
		}
	}
	slices.Sort(unions)
	return slices.Compact(unions)
}
