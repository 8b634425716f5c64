package encoding

import "slices"

// rdna has the encodings that gfx11 and gfx12 share.
var rdna = slices.Concat(
	[]Encoding{
		sopp,
		sopc,
		sop1,
		{
			Name: "sopk", Prefix: "s_", Size: 4, Opcode: Field{Low: 23, Width: 5},
			Pattern: Pattern{Mask: 0xF0000000, Bits: 0xB0000000},
			ExtraWord: []Pattern{
				{Mask: 0x1F << 23, Bits: 19 << 23}, // s_setreg_imm32_b32
			},
		},
		{
			Name: "sop2", Prefix: "s_", Size: 4, Opcode: Field{Low: 23, Width: 7},
			Pattern: Pattern{Mask: 0xC0000000, Bits: 0x80000000},
			ExtraWord: []Pattern{
				{Mask: scalarSource, Bits: literal},
				{Mask: scalarSource << 8, Bits: literal << 8},
				{Mask: 0x7F << 23, Bits: 69 << 23}, // s_fmaak_f32
				{Mask: 0x7F << 23, Bits: 70 << 23}, // s_fmamk_f32
			},
		},
	},
	withDPP(Encoding{
		Name: "vop1_dpp", Prefix: "v_", Size: 8, Opcode: Field{Low: 9, Width: 8},
		Pattern: Pattern{Mask: 0xFE000000, Bits: 0x7E000000},
	}, inFirstWord),
	[]Encoding{vop1},
	withDPP(Encoding{
		Name: "vopc_dpp", Prefix: "v_", Size: 8, Opcode: Field{Low: 17, Width: 8},
		Pattern: Pattern{Mask: 0xFE000000, Bits: 0x7C000000},
	}, inFirstWord),
	[]Encoding{vopc},
	withDPP(Encoding{
		Name: "vop2_dpp", Prefix: "v_", Size: 8, Opcode: Field{Low: 25, Width: 6},
		Pattern: Pattern{Mask: 0x80000000, Bits: 0x00000000},
	}, inFirstWord),
	[]Encoding{
		{
			Name: "vop2", Prefix: "v_", Size: 4, Opcode: Field{Low: 25, Width: 6},
			Pattern: Pattern{Mask: 0x80000000, Bits: 0x00000000},
			ExtraWord: []Pattern{
				{Mask: vectorSource, Bits: literal},
				{Mask: 0x3F << 25, Bits: 44 << 25}, // v_fmamk_f32
				{Mask: 0x3F << 25, Bits: 45 << 25}, // v_fmaak_f32
				{Mask: 0x3F << 25, Bits: 55 << 25}, // v_fmamk_f16
				{Mask: 0x3F << 25, Bits: 56 << 25}, // v_fmaak_f16
			},
		},
	},
	withDPP(Encoding{
		Name: "vop3_dpp", Prefix: "v_", Size: 12, Opcode: Field{Low: 16, Width: 10},
		Pattern: Pattern{Mask: 0xFC000000, Bits: 0xD4000000},
	}, inSecondWord),
	[]Encoding{
		{
			Name: "vop3", Prefix: "v_", Size: 8, Opcode: Field{Low: 16, Width: 10},
			Pattern: Pattern{Mask: 0xFC000000, Bits: 0xD4000000},
			ExtraWord: []Pattern{
				{Mask: vectorSource << 32, Bits: literal << 32},
				{Mask: vectorSource << 41, Bits: literal << 41},
				{Mask: vectorSource << 50, Bits: literal << 50},
			},
		},
	},
	withDPP(Encoding{
		Name: "vop3p_dpp", Prefix: "v_", Size: 12, Opcode: Field{Low: 16, Width: 8},
		Pattern: Pattern{Mask: 0xFF000000, Bits: 0xCC000000},
	}, inSecondWord),
	[]Encoding{
		{
			Name: "vop3p", Prefix: "v_", Size: 8, Opcode: Field{Low: 16, Width: 8},
			Pattern: Pattern{Mask: 0xFF000000, Bits: 0xCC000000},
			ExtraWord: []Pattern{
				{Mask: vectorSource << 32, Bits: literal << 32},
				{Mask: vectorSource << 41, Bits: literal << 41},
				{Mask: vectorSource << 50, Bits: literal << 50},
			},
		},
		// The opcodes of a dual instruction's halves lie side by side, and count as one.
		{
			Name: "vopd", Prefix: "v_", Size: 8, Opcode: Field{Low: 17, Width: 9},
			Pattern: Pattern{Mask: 0xFC000000, Bits: 0xC8000000},
			ExtraWord: []Pattern{
				{Mask: vectorSource, Bits: literal},
				{Mask: vectorSource << 32, Bits: literal << 32},
				{Mask: 0xF << 22, Bits: 1 << 22},  // v_dual_fmaak_f32 first
				{Mask: 0xF << 22, Bits: 2 << 22},  // v_dual_fmamk_f32 first
				{Mask: 0x1F << 17, Bits: 1 << 17}, // v_dual_fmaak_f32 second
				{Mask: 0x1F << 17, Bits: 2 << 17}, // v_dual_fmamk_f32 second
			},
		},
		{
			Name: "vinterp", Prefix: "v_", Size: 8, Opcode: Field{Low: 16, Width: 7},
			Pattern: Pattern{Mask: 0xFF000000, Bits: 0xCD000000},
		},
		{
			Name: "ldsdir", Prefix: "lds_", Size: 4, Opcode: Field{Low: 20, Width: 2},
			Pattern: Pattern{Mask: 0xFF000000, Bits: 0xCE000000},
		},
		{
			Name: "exp", Prefix: "exp", Size: 8,
			Pattern: Pattern{Mask: 0xFC000000, Bits: 0xF8000000},
		},
		{
			Name: "ds", Prefix: "ds_", Size: 8, Opcode: Field{Low: 18, Width: 8},
			Pattern: Pattern{Mask: 0xFC000000, Bits: 0xD8000000},
		},
	},
)

// The bit at which the first source operand of a vector instruction begins.
const inFirstWord, inSecondWord = 0, 32

// withDPP returns an encoding once for each value of the first source operand that stands for a DPP word.
func withDPP(e Encoding, sourceBit int) (forms []Encoding) {
	for _, source := range []uint64{dpp, dpp8, dpp8Inactive} {
		form := e
		form.Pattern.Mask |= vectorSource << sourceBit
		form.Pattern.Bits |= source << sourceBit
		forms = append(forms, form)
	}
	return forms
}

// gfx11Memory has the encodings of gfx11 that gfx12 replaced.
var gfx11Memory = []Encoding{
	{
		Name: "smem", Prefix: "s_load", Size: 8, Opcode: Field{Low: 18, Width: 8},
		Pattern: Pattern{Mask: 0xFC000000, Bits: 0xF4000000},
	},
	{
		Name: "flat", Prefix: "flat_", Size: 8, Opcode: Field{Low: 18, Width: 7},
		Pattern: Pattern{Mask: 0xFC030000, Bits: 0xDC000000},
	},
	{
		Name: "scratch", Prefix: "scratch_", Size: 8, Opcode: Field{Low: 18, Width: 7},
		Pattern: Pattern{Mask: 0xFC030000, Bits: 0xDC010000},
	},
	{
		Name: "global", Prefix: "global_", Size: 8, Opcode: Field{Low: 18, Width: 7},
		Pattern: Pattern{Mask: 0xFC030000, Bits: 0xDC020000},
	},
	{
		Name: "mubuf", Prefix: "buffer_", Size: 8, Opcode: Field{Low: 18, Width: 8},
		Pattern: Pattern{Mask: 0xFC000000, Bits: 0xE0000000},
	},
	{
		Name: "mtbuf", Prefix: "tbuffer_", Size: 8, Opcode: Field{Low: 15, Width: 4},
		Pattern: Pattern{Mask: 0xFC000000, Bits: 0xE8000000},
	},
	{
		Name: "mimg", Prefix: "image_", Size: 8, Opcode: Field{Low: 18, Width: 8},
		Pattern: Pattern{Mask: 0xFC000000, Bits: 0xF0000000},
		ExtraWord: []Pattern{
			{Mask: 1, Bits: 1}, // more address registers
		},
	},
}

// gfx12Memory has their replacements.
var gfx12Memory = []Encoding{
	{
		Name: "smem", Prefix: "s_load", Size: 8, Opcode: Field{Low: 13, Width: 8},
		Pattern: Pattern{Mask: 0xFC000000, Bits: 0xF4000000},
	},
	{
		Name: "flat", Prefix: "flat_", Size: 12, Opcode: Field{Low: 14, Width: 8},
		Pattern: Pattern{Mask: 0xFF000000, Bits: 0xEC000000},
	},
	{
		Name: "scratch", Prefix: "scratch_", Size: 12, Opcode: Field{Low: 14, Width: 8},
		Pattern: Pattern{Mask: 0xFF000000, Bits: 0xED000000},
	},
	{
		Name: "global", Prefix: "global_", Size: 12, Opcode: Field{Low: 14, Width: 8},
		Pattern: Pattern{Mask: 0xFF000000, Bits: 0xEE000000},
	},
	{
		Name: "vbuffer", Prefix: "buffer_", Size: 12, Opcode: Field{Low: 14, Width: 8},
		Pattern: Pattern{Mask: 0xFC000000, Bits: 0xC4000000},
	},
	{
		Name: "vimage", Prefix: "image_", Size: 12, Opcode: Field{Low: 14, Width: 8},
		Pattern: Pattern{Mask: 0xFC000000, Bits: 0xD0000000},
	},
	{
		Name: "vsample", Prefix: "image_", Size: 12, Opcode: Field{Low: 14, Width: 8},
		Pattern: Pattern{Mask: 0xFC000000, Bits: 0xE4000000},
	},
}
