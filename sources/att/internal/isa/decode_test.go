package isa

import (
	"encoding/binary"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const testAddress = 0x40000

func chipNamed(t testing.TB, name string) Chip {
	t.Helper()
	for number, model := range chipModels {
		if model.name == name {
			return Chip(number)
		}
	}
	require.FailNow(t, "no such chip", name)
	return 0
}

// codeOf returns the bytes of hexadecimal words, written as llvm-objdump prints them.
func codeOf(t testing.TB, words string) []byte {
	t.Helper()
	var code []byte
	for word := range strings.FieldsSeq(words) {
		value, err := strconv.ParseUint(word, 16, 32)
		require.NoError(t, err)
		code = binary.LittleEndian.AppendUint32(code, uint32(value))
	}
	return code
}

// Each case is one whole instruction. Those of the first group were assembled by LLVM 22.
func TestDecode(t *testing.T) {
	for _, c := range []struct {
		chip, words string
		kind        Kind
		text        string
	}{
		{"gfx908", "30000501 41200000", VectorALU, "v_madak_f32"},
		{"gfx908", "D3CC0000 04020500", VectorALU, "v_mfma_f32_32x32x8f16"},
		{"gfx908", "F0800100 00400000", VectorMemory, "image_sample"},
		{"gfx90a", "D3CC0000 04020500", VectorALU, "v_mfma_f32_32x32x8f16"},
		{"gfx90a", "080008FA FF015102", VectorALU, "v_fmac_f64_dpp"},
		{"gfx942", "D3CC0000 04020500", VectorALU, "v_mfma_f32_32x32x8_f16"},
		{"gfx942", "7E000301", VectorALU, "v_mov_b32_e32"},
		{"gfx942", "7E0002FF 00012345", VectorALU, "v_mov_b32_e32"},
		{"gfx942", "D1410000 00000101", VectorALU, "v_mov_b32_e64"},
		{"gfx942", "7E0002F9 00061501", VectorALU, "v_mov_b32_sdwa"},
		{"gfx942", "020004FA FF011101", VectorALU, "v_add_f32_dpp"},
		{"gfx942", "7C8202FF 41200000", VectorALU, "v_cmp_lt_f32_e32"},
		{"gfx942", "7C8202F9 06050000", VectorALU, "v_cmp_lt_f32_sdwa"},
		{"gfx942", "D1CB0000 040E0501", VectorALU, "v_fma_f32"},
		{"gfx942", "2E000501 41200000", VectorALU, "v_fmamk_f32"},
		{"gfx942", "7E000501", VectorALU, "v_readfirstlane_b32"},
		{"gfx942", "7E00A501", VectorALU, "v_accvgpr_mov_b32"},
		{"gfx942", "BE8000FF 00012345", ScalarALU, "s_mov_b32"},
		{"gfx942", "8000FF01 00012345", ScalarALU, "s_add_u32"},
		{"gfx942", "BF0601FF 00012345", ScalarALU, "s_cmp_eq_u32"},
		{"gfx942", "B000FFFF", ScalarALU, "s_movk_i32"},
		{"gfx942", "BA00F801 00000003", ScalarALU, "s_setreg_imm32_b32"},
		{"gfx942", "BE9E1E04", ScalarALU, "s_swappc_b64"},
		{"gfx942", "BE802E04", ScalarALU, "s_cbranch_join"},
		{"gfx942", "BF9C0000", ScalarALU, "s_set_gpr_idx_off"},
		{"gfx942", "BF100100", Immediate, "s_setvskip"},
		{"gfx942", "BF800040", Immediate, "s_nop 64"},
		{"gfx942", "BF800041", Immediate, "s_nop 0x41"},
		{"gfx942", "BF8E0002", Immediate, "s_sleep 2"},
		{"gfx942", "BF8CC07F", Immediate, "s_waitcnt lgkmcnt(0)"},
		{"gfx942", "BF8C8F75", Immediate, "s_waitcnt vmcnt(37)"},
		{"gfx942", "BF8C0321", Immediate, "s_waitcnt vmcnt(1) expcnt(2) lgkmcnt(3)"},
		{"gfx942", "BF8CCF7F", Immediate, "s_waitcnt vmcnt(63) expcnt(7) lgkmcnt(15)"},
		{"gfx942", "BF810000", Immediate, "s_endpgm"},
		{"gfx942", "BF8A0000", Barrier, "s_barrier"},
		{"gfx942", "C0060001 000000FF", ScalarMemory, "s_load_dwordx2"},
		{"gfx942", "C0900000 00000000", ScalarMemory, "s_memtime"},
		{"gfx942", "D9FE0000 000000FF", LocalMemory, "ds_read_b128"},
		{"gfx942", "DC500000 00000002", FlatMemory, "flat_load_dword"},
		{"gfx942", "DCA88000 007F0002", VectorMemory, "global_load_lds_dword"},
		{"gfx942", "DC704000 00020100", VectorMemory, "scratch_store_dword"},
		{"gfx942", "E0A00000 00000000", VectorMemory, "buffer_wbl2"},
		{"gfx942", "E8080000 80000000", VectorMemory, "tbuffer_load_format_x"},
		{"gfx950", "D3AD0000 04521904", VectorALU, "v_mfma_f32_16x16x128_f8f6f4"},
		{"gfx950", "D3AD0200 84521904", VectorALU, "v_mfma_f32_16x16x128_f8f6f4 cbsz:2 blgp:4"},
		{"gfx950", "D3AC0000 00024320 D3AE0800 84023110", Scaled, "v_mfma_scale_f32_32x32x64_f8f6f4 blgp:4"},
		{"gfx950", "D3AC4000 18023318", VectorALU, "v_mfma_ld_scale_b32"},
		{"gfx1100", "7E0002E9 FAC68801", VectorALU, "v_mov_b32_dpp"},
		{"gfx1100", "7E0002EA FAC68801", VectorALU, "v_mov_b32_dpp"},
		{"gfx1100", "D5030000 000204FA FF011101", VectorALU, "v_add_f32_e64_dpp"},
		{"gfx1100", "D6130000 03FE0501 41200000", VectorALU, "v_fma_f32"},
		{"gfx1100", "CC0F4000 1801FF01 00001234", VectorALU, "v_pk_add_f16"},
		{"gfx1100", "70000501 00001234", VectorALU, "v_fmaak_f16"},
		{"gfx1100", "D4CA007E 00000300", VectorALU, "v_cmpx_eq_u32_e64"},
		{"gfx1100", "CC404000 1C022108", VectorALU, "v_wmma_f32_16x16x16_f16"},
		{"gfx1100", "CA200101 00000702", VectorALU, "v_dual_mov_b32 :: v_dual_add_nc_u32"},
		{"gfx1100", "CA100101 000000FF 00012345", VectorALU, "v_dual_mov_b32 :: v_dual_mov_b32"},
		{"gfx1100", "CA020101 00000702 41200000", VectorALU, "v_dual_mov_b32 :: v_dual_fmaak_f32"},
		{"gfx1100", "BF898517", Immediate, "s_waitcnt vmcnt(33) lgkmcnt(17)"},
		{"gfx1100", "BF89FFF1", Immediate, "s_waitcnt expcnt(1)"},
		{"gfx1100", "BC7C0002", Immediate, "s_waitcnt_vscnt null, 0x2"},
		{"gfx1100", "BFBD0000", Immediate, "s_barrier"},
		{"gfx1100", "BF850001", Immediate, "s_clause"},
		{"gfx1100", "BE804CFF", Immediate, "s_sendmsg_rtn_b32"},
		{"gfx1100", "BF870001", Silent, "s_delay_alu"},
		{"gfx1100", "BF880FFF", Silent, "s_waitcnt_depctr"},
		{"gfx1100", "F800000F 03020100", Silent, "exp"},
		{"gfx1100", "BF920003", ScalarALU, "s_denorm_mode"},
		{"gfx1100", "F4800000 00000000", ScalarMemory, "s_gl1_inv"},
		{"gfx1100", "CE000000", LocalMemory, "lds_param_load"},
		{"gfx1100", "DAB40000 00040201", LocalMemory, "ds_bvh_stack_rtn_b32"},
		{"gfx1100", "DC500000 007C0002", FlatMemory, "flat_load_b32"},
		{"gfx1100", "DC6A0000 007C0200", VectorMemory, "global_store_b32"},
		{"gfx1100", "F0000105 00000001 00000005", VectorMemory, "image_load"},
		{"gfx1100", "F0648F80 00000004", RayTracing, "image_bvh_intersect_ray"},
		{"gfx1151", "A2800201 41200000", ScalarALU, "s_fmaak_f32"},
		{"gfx1201", "BFC70000", Immediate, "s_wait_kmcnt 0x0"},
		{"gfx1201", "BFC80102", Immediate, "s_wait_loadcnt_dscnt 0x102"},
		{"gfx1201", "BE804EC1", Immediate, "s_barrier_signal"},
		{"gfx1201", "BF94FFFF", Immediate, "s_barrier_wait"},
		{"gfx1201", "BF88FFFE", Silent, "s_wait_alu"},
		{"gfx1201", "81000201", ScalarALU, "s_add_co_i32"},
		{"gfx1201", "F400A002 F8000000", ScalarMemory, "s_load_b96"},
		{"gfx1201", "CE000000", LocalMemory, "ds_param_load"},
		{"gfx1201", "DB800000 00040201", RayTracing, "ds_bvh_stack_push4_pop1_rtn_b32"},
		{"gfx1201", "EC05007C 00000000 00000002", FlatMemory, "flat_load_b32"},
		{"gfx1201", "EE05007C 00000000 00000002", VectorMemory, "global_load_b32"},
		{"gfx1201", "C406807C 00800000 00000000", VectorMemory, "buffer_store_b32"},
		{"gfx1201", "E446C000 04000000 00000001", VectorMemory, "image_sample"},

		// A register adds to the count. LLVM prints these, though it assembles only null.
		{"gfx1100", "BC850000", Immediate, "s_waitcnt_vmcnt s5, 0x0"},
		{"gfx1100", "BCEB0000", Immediate, "s_waitcnt_vmcnt vcc_hi, 0x0"},
		{"gfx1100", "BDEF0010", Immediate, "s_waitcnt_lgkmcnt ttmp3, 0x10"},

		// The source field of these asks for a literal, but they have no source.
		{"gfx942", "BE801CFF", ScalarALU, "s_getpc_b64"},
		{"gfx942", "7E0000FF", VectorALU, "v_nop"},

		{"gfx908", "D3AD0000 04521904", VectorALU, "unknown vop3 opcode 941"},
		{"gfx942", "7E01E0FF 00012345", VectorALU, "unknown vop1 opcode 240"},
		{"gfx942", "BFFF0000", Immediate, "unknown sopp opcode 127"},
		{"gfx942", "DDFC8000 00000000", VectorMemory, "unknown global opcode 127"},
		{"gfx1100", "A2800201 41200000", ScalarALU, "unknown sop2 opcode 69"},
		{"gfx1201", "EC3FC000 00000000 00000000", FlatMemory, "unknown flat opcode 255"},
		{"gfx1201", "FFFFFFFF", Silent, ".long 0xffffffff"},
	} {
		t.Run(c.chip+" "+c.text, func(t *testing.T) {
			chip, code := chipNamed(t, c.chip), codeOf(t, c.words)
			want := Instruction{Address: testAddress, Size: len(code), Kind: c.kind, Text: c.text}
			assert.Equal(t, want, Decode(chip, code, testAddress), "at the end of the code")
			assert.Equal(t, want, Decode(chip, codeOf(t, c.words+" 000000FF 000000FF"), testAddress), "before more code")
		})
	}
}

func TestBranchTargets(t *testing.T) {
	for _, c := range []struct {
		chip, word, text string
		target           uint64
	}{
		{"gfx942", "BF820000", "s_branch 0", testAddress + 4},
		{"gfx942", "BF88002B", "s_cbranch_execz 43", testAddress + 176},
		{"gfx942", "BF85FFFF", "s_cbranch_scc1 65535", testAddress},
		{"gfx1100", "BFA07FFF", "s_branch 32767", testAddress + 0x20000},
		{"gfx1201", "BFA48000", "s_cbranch_vccnz 32768", testAddress + 4 - 0x20000},
	} {
		chip := chipNamed(t, c.chip)
		want := Instruction{Address: testAddress, Size: 4, Kind: Branch, Text: c.text, Target: c.target}
		assert.Equal(t, want, Decode(chip, codeOf(t, c.word), testAddress))
		assert.Equal(t, want, FromText(chip.Generation(), c.text, testAddress, 4))
	}
}

func TestScaleLoadStandsAloneUnlessTheNextInstructionUsesIt(t *testing.T) {
	want := Instruction{Address: testAddress, Size: 8, Kind: VectorALU, Text: "v_mfma_ld_scale_b32"}
	for name, next := range map[string]string{
		"not scaled":           "D3AD0000 04521904",
		"other matrix formats": "D3CC0800 04020500",
		"cut short":            "D3AD0800",
	} {
		assert.Equal(t, want, Decode(chipNamed(t, "gfx950"), codeOf(t, "D3AC0000 00023318 "+next), testAddress), name)
	}
}

func TestInstructionCutShort(t *testing.T) {
	code := codeOf(t, "D6130000 03FE0501 41200000") // v_fma_f32 with a literal
	for length := range code {
		want := Instruction{Address: testAddress, Size: max(length, 1), Kind: Silent, Text: "incomplete instruction"}
		assert.Equal(t, want, Decode(chipNamed(t, "gfx1100"), code[:length], testAddress))
	}
}

func TestChipOf(t *testing.T) {
	for _, c := range []struct {
		flags      uint32
		name       string
		generation int
	}{
		{0x53f, "gfx90a", 9},
		{0x54c, "gfx942", 9},
		{0xe4f, "gfx950", 9},
		{0x41, "gfx1100", 11},
		{0x4a, "gfx1151", 11},
		{0x4e, "gfx1201", 12},
		{0x36, "", 0}, // gfx1030
		{0x49, "", 0}, // gfx1250
		{0, "", 0},
	} {
		chip, known := ChipOf(c.flags)
		assert.Equal(t, c.name != "", known, "%#x", c.flags)
		assert.Equal(t, c.name, chip.Name())
		assert.Equal(t, c.generation, chip.Generation())
	}
}

// Decode tells an opcode's kind from its mnemonic, so a mnemonic that no rule foresees would be
// matched wrongly. Outside the scalar encodings, which mix kinds, the encoding is the check.
func TestOpcodesHaveTheKindOfTheirEncoding(t *testing.T) {
	for _, set := range []*instructionSet{&gfx908, &gfx90a, &gfx942, &gfx950, &gfx1100, &gfx1150, &gfx1200} {
		set.once.Do(set.load)
		checked := 0
		for i, e := range set.encodings {
			for _, op := range set.opcodes[i] {
				if op.mnemonic == "" || strings.HasPrefix(e.Name, "sop") || op.kind == RayTracing {
					continue
				}
				assert.Equal(t, kindOf(set.generation, e.Prefix), op.kind, "%s %s", set.name, op.mnemonic)
				checked++
			}
		}
		assert.Greater(t, checked, 1000, set.name)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(uint8(0x4f), codeOf(f, "D3AC0000 00023318 D3AD0800 04521904 BF8CC07F BF85FFFF"))
	f.Add(uint8(0x41), codeOf(f, "D6130000 03FE0501 41200000 BC7C0002 BFA07FFF"))
	f.Add(uint8(0x4e), codeOf(f, "BFC80102 EC3FC000 00000000"))
	f.Add(uint8(0), []byte("no chip"))
	f.Fuzz(func(t *testing.T, number uint8, code []byte) {
		chip := Chip(number)
		for at := 0; at < len(code); {
			address := testAddress + uint64(at)
			in := Decode(chip, code[at:], address)
			end := at + in.Size
			switch {
			case in.Size <= 0 || end > len(code) || in.Size%4 != 0 && end != len(code):
				t.Fatalf("%+v has an impossible size", in)
			case in.Text == "":
				t.Fatalf("%+v has no text", in)
			case in != Decode(chip, code[at:end], address):
				t.Fatalf("%+v depends on the code after it", in)
			case !strings.HasPrefix(in.Text, "unknown") && in != FromText(chip.Generation(), in.Text, address, in.Size):
				t.Fatalf("%+v is not what its text gives", in)
			}
			at = end
		}
	})
}
