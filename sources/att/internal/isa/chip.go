package isa

// A Chip is a model of GPU, numbered as in the low byte of a code object's e_flags.
type Chip uint8

// A chipModel says what is known of a Chip.
type chipModel struct {
	name string
	set  *instructionSet
}

var chipModels = [256]chipModel{
	0x30: {name: "gfx908", set: &gfx908},
	0x3f: {name: "gfx90a", set: &gfx90a},
	0x40: {name: "gfx940", set: &gfx942},
	0x4b: {name: "gfx941", set: &gfx942},
	0x4c: {name: "gfx942", set: &gfx942},
	0x5f: {name: "gfx9-4-generic", set: &gfx942},
	0x4f: {name: "gfx950", set: &gfx950},
	0x41: {name: "gfx1100", set: &gfx1100},
	0x46: {name: "gfx1101", set: &gfx1100},
	0x47: {name: "gfx1102", set: &gfx1100},
	0x44: {name: "gfx1103", set: &gfx1100},
	0x54: {name: "gfx11-generic", set: &gfx1100},
	0x43: {name: "gfx1150", set: &gfx1150},
	0x4a: {name: "gfx1151", set: &gfx1150},
	0x55: {name: "gfx1152", set: &gfx1150},
	0x58: {name: "gfx1153", set: &gfx1150},
	0x48: {name: "gfx1200", set: &gfx1200},
	0x4e: {name: "gfx1201", set: &gfx1200},
	0x59: {name: "gfx12-generic", set: &gfx1200},
}

// ChipOf returns the chip that a code object with these e_flags is for, and whether Decode
// knows its instructions. It does not know those of gfx10 and MI400.
func ChipOf(flags uint32) (Chip, bool) {
	chip := Chip(flags & 0xff)
	return chip, chipModels[chip].set != nil
}

// Name returns LLVM's name for the chip, such as "gfx942", or "" if it is unknown.
func (c Chip) Name() string { return chipModels[c].name }

// Generation returns 9, 11 or 12, or 0 if the chip is unknown.
func (c Chip) Generation() int {
	if set := chipModels[c].set; set != nil {
		return set.generation
	}
	return 0
}
