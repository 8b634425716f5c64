package encoding

// These encodings are the same in every generation.
var (
	sopp = Encoding{
		Name: "sopp", Prefix: "s_nop", Size: 4, Opcode: Field{Low: 16, Width: 7},
		Pattern: Pattern{Mask: 0xFF800000, Bits: 0xBF800000},
	}
	sopc = Encoding{
		Name: "sopc", Prefix: "s_", Size: 4, Opcode: Field{Low: 16, Width: 7},
		Pattern: Pattern{Mask: 0xFF800000, Bits: 0xBF000000},
		ExtraWord: []Pattern{
			{Mask: scalarSource, Bits: literal},
			{Mask: scalarSource << 8, Bits: literal << 8},
		},
	}
	sop1 = Encoding{
		Name: "sop1", Prefix: "s_", Size: 4, Opcode: Field{Low: 8, Width: 8},
		Pattern: Pattern{Mask: 0xFF800000, Bits: 0xBE800000},
		ExtraWord: []Pattern{
			{Mask: scalarSource, Bits: literal},
		},
	}
	vop1 = Encoding{
		Name: "vop1", Prefix: "v_", Size: 4, Opcode: Field{Low: 9, Width: 8},
		Pattern: Pattern{Mask: 0xFE000000, Bits: 0x7E000000},
		ExtraWord: []Pattern{
			{Mask: vectorSource, Bits: literal},
		},
	}
	vopc = Encoding{
		Name: "vopc", Prefix: "v_", Size: 4, Opcode: Field{Low: 17, Width: 8},
		Pattern: Pattern{Mask: 0xFE000000, Bits: 0x7C000000},
		ExtraWord: []Pattern{
			{Mask: vectorSource, Bits: literal},
		},
	}
)
