package isa

import (
	"strconv"
	"strings"
)

// FromText returns the instruction that a row of a listing stands for. A branch whose operand
// is not a number, such as a label, has the Target 0.
func FromText(generation int, text string, address uint64, size int) Instruction {
	text = strings.TrimSpace(text)
	in := Instruction{Address: address, Size: size, Kind: kindOf(generation, text), Text: text}
	if in.Kind != Branch {
		return in
	}
	if words := strings.Fields(text); len(words) > 1 {
		operand, err := strconv.ParseInt(words[1], 0, 32)
		if err == nil && operand >= -1<<15 && operand < 1<<16 {
			in.Target = branchTarget(address, uint16(operand))
		}
	}
	return in
}

// branchTarget returns where a branch goes. Its operand is a signed count of words from its end.
func branchTarget(address uint64, operand uint16) uint64 {
	return address + 4 + uint64(4*int64(int16(operand)))
}

// A kindRule gives a kind to the mnemonics that begin with any of its prefixes.
type kindRule struct {
	kind       Kind
	generation int // 0 for all
	prefixes   []string
}

// kindRules is in order: the first rule that applies wins.
var kindRules = []kindRule{
	{kind: Scaled, generation: 9, prefixes: []string{"v_mfma_scale"}},
	{kind: VectorALU, prefixes: []string{"v_"}},
	// Despite their names, these are encoded as arithmetic and keep a stack in registers.
	{kind: ScalarALU, prefixes: []string{"s_cbranch_g_fork", "s_cbranch_i_fork", "s_cbranch_join"}},
	{kind: Branch, prefixes: []string{"s_branch", "s_cbranch"}},
	// s_waitcnt_depctr is gfx11's name for s_wait_alu.
	{kind: Silent, prefixes: []string{
		"s_delay_alu", "s_wait_alu", "s_wait_dep", "s_waitcnt_depctr", "s_set_vgpr", "buffer_nop",
	}},
	{kind: Barrier, generation: 9, prefixes: []string{"s_barrier"}},
	{kind: ScalarALU, prefixes: []string{"s_setprio_inc"}},
	{kind: Immediate, prefixes: []string{
		"s_wait", "s_nop", "s_sleep", "s_wakeup", "s_sendmsg", "s_setprio", "s_barrier", "s_endpgm",
		"s_clause", "s_trap", "s_ttrace", "s_sethalt", "s_setkill", "s_setvskip", "s_version",
		"s_icache_inv", "s_set_inst", "s_inst_prefetch", "s_incperf", "s_decperf", "s_monitor",
	}},
	{kind: ScalarMemory, prefixes: []string{
		"s_load", "s_store", "s_buffer", "s_atomic", "s_atc", "s_scratch", "s_dcache", "s_prefetch", "s_mem",
		"s_gl1_inv",
	}},
	{kind: ScalarALU, prefixes: []string{"s_"}},
	{kind: RayTracing, prefixes: []string{"image_bvh"}},
	{kind: RayTracing, generation: 12, prefixes: []string{"ds_bvh"}},
	{kind: VectorMemory, prefixes: []string{"buffer_", "tbuffer_", "global_", "scratch_", "image_"}},
	{kind: FlatMemory, prefixes: []string{"flat_"}},
	{kind: LocalMemory, prefixes: []string{"ds_", "lds_"}},
}

// kindOf returns the kind of the instruction whose text begins with this mnemonic.
func kindOf(generation int, text string) Kind {
	for _, rule := range kindRules {
		if rule.generation != 0 && rule.generation != generation {
			continue
		}
		for _, prefix := range rule.prefixes {
			if strings.HasPrefix(text, prefix) {
				return rule.kind
			}
		}
	}
	return Silent
}
