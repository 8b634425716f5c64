package encoding

// gfx9 has the encodings of MI100 to MI350.
var gfx9 = []Encoding{
	sopp,
	sopc,
	sop1,
	{
		Name: "sopk", Prefix: "s_", Size: 4, Opcode: Field{Low: 23, Width: 5},
		Pattern: Pattern{Mask: 0xF0000000, Bits: 0xB0000000},
		ExtraWord: []Pattern{
			{Mask: 0x1F << 23, Bits: 20 << 23}, // s_setreg_imm32_b32
		},
	},
	{
		Name: "sop2", Prefix: "s_", Size: 4, Opcode: Field{Low: 23, Width: 7},
		Pattern: Pattern{Mask: 0xC0000000, Bits: 0x80000000},
		ExtraWord: []Pattern{
			{Mask: scalarSource, Bits: literal},
			{Mask: scalarSource << 8, Bits: literal << 8},
		},
	},
	{
		Name: "vop1_sdwa", Prefix: "v_", Size: 8, Opcode: Field{Low: 9, Width: 8},
		Pattern: Pattern{Mask: 0xFE000000 | vectorSource, Bits: 0x7E000000 | sdwa},
	},
	{
		Name: "vop1_dpp", Prefix: "v_", Size: 8, Opcode: Field{Low: 9, Width: 8},
		Pattern: Pattern{Mask: 0xFE000000 | vectorSource, Bits: 0x7E000000 | dpp},
	},
	vop1,
	{
		Name: "vopc_sdwa", Prefix: "v_", Size: 8, Opcode: Field{Low: 17, Width: 8},
		Pattern: Pattern{Mask: 0xFE000000 | vectorSource, Bits: 0x7C000000 | sdwa},
	},
	{
		Name: "vopc_dpp", Prefix: "v_", Size: 8, Opcode: Field{Low: 17, Width: 8},
		Pattern: Pattern{Mask: 0xFE000000 | vectorSource, Bits: 0x7C000000 | dpp},
	},
	vopc,
	{
		Name: "vop2_sdwa", Prefix: "v_", Size: 8, Opcode: Field{Low: 25, Width: 6},
		Pattern: Pattern{Mask: 0x80000000 | vectorSource, Bits: sdwa},
	},
	{
		Name: "vop2_dpp", Prefix: "v_", Size: 8, Opcode: Field{Low: 25, Width: 6},
		Pattern: Pattern{Mask: 0x80000000 | vectorSource, Bits: dpp},
	},
	{
		Name: "vop2", Prefix: "v_", Size: 4, Opcode: Field{Low: 25, Width: 6},
		Pattern: Pattern{Mask: 0x80000000, Bits: 0x00000000},
		ExtraWord: []Pattern{
			{Mask: vectorSource, Bits: literal},
			{Mask: 0x3F << 25, Bits: 23 << 25}, // v_madmk_f32, v_fmamk_f32
			{Mask: 0x3F << 25, Bits: 24 << 25}, // v_madak_f32, v_fmaak_f32
			{Mask: 0x3F << 25, Bits: 36 << 25}, // v_madmk_f16
			{Mask: 0x3F << 25, Bits: 37 << 25}, // v_madak_f16
		},
	},
	// The last 128 opcodes are those of VOP3P, among them the matrix instructions.
	{
		Name: "vop3", Prefix: "v_", Size: 8, Opcode: Field{Low: 16, Width: 10},
		Pattern: Pattern{Mask: 0xFC000000, Bits: 0xD0000000},
	},
	{
		Name: "vintrp", Prefix: "v_", Size: 4, Opcode: Field{Low: 16, Width: 2},
		Pattern: Pattern{Mask: 0xFC000000, Bits: 0xD4000000},
	},
	{
		Name: "smem", Prefix: "s_load", Size: 8, Opcode: Field{Low: 18, Width: 8},
		Pattern: Pattern{Mask: 0xFC000000, Bits: 0xC0000000},
	},
	{
		Name: "exp", Prefix: "exp", Size: 8,
		Pattern: Pattern{Mask: 0xFC000000, Bits: 0xC4000000},
	},
	{
		Name: "ds", Prefix: "ds_", Size: 8, Opcode: Field{Low: 17, Width: 8},
		Pattern: Pattern{Mask: 0xFC000000, Bits: 0xD8000000},
	},
	{
		Name: "flat", Prefix: "flat_", Size: 8, Opcode: Field{Low: 18, Width: 7},
		Pattern: Pattern{Mask: 0xFC00C000, Bits: 0xDC000000},
	},
	{
		Name: "scratch", Prefix: "scratch_", Size: 8, Opcode: Field{Low: 18, Width: 7},
		Pattern: Pattern{Mask: 0xFC00C000, Bits: 0xDC004000},
	},
	{
		Name: "global", Prefix: "global_", Size: 8, Opcode: Field{Low: 18, Width: 7},
		Pattern: Pattern{Mask: 0xFC00C000, Bits: 0xDC008000},
	},
	{
		Name: "mubuf", Prefix: "buffer_", Size: 8, Opcode: Field{Low: 18, Width: 7},
		Pattern: Pattern{Mask: 0xFC000000, Bits: 0xE0000000},
	},
	{
		Name: "mtbuf", Prefix: "tbuffer_", Size: 8, Opcode: Field{Low: 15, Width: 4},
		Pattern: Pattern{Mask: 0xFC000000, Bits: 0xE8000000},
	},
	{
		Name: "mimg", Prefix: "image_", Size: 8, Opcode: Field{Low: 18, Width: 7},
		Pattern: Pattern{Mask: 0xFC000000, Bits: 0xF0000000},
	},
}
