package objdump

import (
	"cmp"
	"debug/elf"
	"encoding/binary"
)

// A Target is what the header of a code object says of its chip.
type Target struct {
	Flags      uint32
	ABIVersion byte
}

// wrap returns an ELF file that holds nothing but code at address.
//
// llvm-objdump is given this and not the user's file. It would print that file's labels in place
// of the operands of branches, read megabytes for one function, and refuse a hand-made header.
func wrap(target Target, code []byte, address uint64) []byte {
	const (
		headerSize, sectionSize = 64, 64
		abiHSA, abiVersion4     = 64, 2
		names                   = "\x00.text\x00.shstrtab\x00"
		textName, namesName     = 1, 7
		codeOffset              = headerSize + 3*sectionSize
	)
	header := elf.Header64{
		Type: uint16(elf.ET_DYN), Machine: uint16(elf.EM_AMDGPU), Version: uint32(elf.EV_CURRENT), Flags: target.Flags,
		Ehsize: headerSize, Shoff: headerSize, Shentsize: sectionSize, Shnum: 3, Shstrndx: 2,
	}
	copy(header.Ident[:], elf.ELFMAG)
	header.Ident[elf.EI_CLASS] = byte(elf.ELFCLASS64)
	header.Ident[elf.EI_DATA] = byte(elf.ELFDATA2LSB)
	header.Ident[elf.EI_VERSION] = byte(elf.EV_CURRENT)
	header.Ident[elf.EI_OSABI] = abiHSA
	header.Ident[elf.EI_ABIVERSION] = cmp.Or(target.ABIVersion, abiVersion4)
	sections := []elf.Section64{
		{},
		{Name: textName, Type: uint32(elf.SHT_PROGBITS), Flags: uint64(elf.SHF_ALLOC | elf.SHF_EXECINSTR), Addr: address, Off: codeOffset, Size: uint64(len(code))},
		{Name: namesName, Type: uint32(elf.SHT_STRTAB), Off: codeOffset + uint64(len(code)), Size: uint64(len(names))},
	}
	file, _ := binary.Append(nil, binary.LittleEndian, header) // both are of fixed size
	file, _ = binary.Append(file, binary.LittleEndian, sections)
	return append(append(file, code...), names...)
}
