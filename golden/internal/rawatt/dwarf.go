package rawatt

import (
	"debug/dwarf"
	"encoding/binary"
	"slices"
)

const dwarfVersion = 4

// The codes of the abbreviations.
const (
	unitCode = iota + 1
	functionCode
	inlinedCallCode
)

// The numbers of the files in the line table.
const (
	kernelFileNumber = iota + 1
	headerFileNumber
)

// abbreviations returns the section .debug_abbrev. Every number in it fits one byte.
func abbreviations() []byte {
	const (
		address, data4, text, data1, offset = 0x01, 0x06, 0x08, 0x0b, 0x17
		noChildren, hasChildren             = 0, 1
	)
	nameAndRange := []byte{byte(dwarf.AttrName), text, byte(dwarf.AttrLowpc), address, byte(dwarf.AttrHighpc), data4}
	return slices.Concat(
		[]byte{unitCode, byte(dwarf.TagCompileUnit), hasChildren}, nameAndRange,
		[]byte{byte(dwarf.AttrCompDir), text, byte(dwarf.AttrStmtList), offset, 0, 0},
		[]byte{functionCode, byte(dwarf.TagSubprogram), hasChildren}, nameAndRange, []byte{0, 0},
		[]byte{inlinedCallCode, byte(dwarf.TagInlinedSubroutine), noChildren}, nameAndRange,
		[]byte{byte(dwarf.AttrCallFile), data1, byte(dwarf.AttrCallLine), data1, 0, 0},
		[]byte{0})
}

// appendEntry appends what every entry begins with: its code, a name and a range of addresses.
func appendEntry(b []byte, code byte, name string, address, size uint64) []byte {
	b = append(append(b, code), name+"\x00"...)
	return appendFixed(appendFixed(b, address), uint32(size))
}

func withLength(content []byte) []byte {
	return append(appendFixed(nil, uint32(len(content))), content...)
}

// debugInfo returns the section .debug_info.
func (p *program) debugInfo() []byte {
	const addressSize, endOfChildren = 8, 0
	b := []byte{dwarfVersion, 0, 0, 0, 0, 0, addressSize}
	b = appendEntry(b, unitCode, kernelFile, textAddress, uint64(len(p.text())))
	b = append(b, sourceFolder+"\x00"...)
	b = appendFixed(b, uint32(0)) // the offset of the line table
	for _, f := range p.functions() {
		b = appendEntry(b, functionCode, f.name, f.address(), f.size())
		for _, in := range f.code {
			if in.isInlined {
				b = appendEntry(b, inlinedCallCode, "multiply", in.address, in.size())
				b = append(b, kernelFileNumber, inlinedAtLine)
			}
		}
		b = append(b, endOfChildren)
	}
	return withLength(append(b, endOfChildren))
}

// lineTable returns the section .debug_line, with a sequence for each function.
func (p *program) lineTable() []byte {
	const (
		extended, addRow, advanceAddress, advanceLine, setFile = 0, 1, 2, 3, 4
		endSequence, setAddress                                = 1, 2
	)
	header := slices.Concat(
		[]byte{1, 1, 1, 0xfb, 14, 13},              // the usual units, line base, line range and opcode base
		[]byte{0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1}, // the operands of the standard opcodes
		[]byte{0}, // no folders but the unit's
		[]byte(kernelFile+"\x00\x00\x00\x00"+headerFile+"\x00\x00\x00\x00\x00"))
	b := append([]byte{dwarfVersion, 0}, withLength(header)...)
	for _, f := range p.functions() {
		b = binary.LittleEndian.AppendUint64(append(b, extended, 9, setAddress), f.address())
		line := 1
		for _, in := range f.code {
			file := byte(kernelFileNumber)
			if in.isInlined {
				file = headerFileNumber
			}
			// Lines are less than 64 apart, so a step is one byte of signed LEB128.
			b = append(b, setFile, file, advanceLine, byte(in.line-line)&0x7f, addRow, advanceAddress, byte(in.size()))
			line = in.line
		}
		b = append(b, extended, 1, endSequence)
	}
	return withLength(b)
}
