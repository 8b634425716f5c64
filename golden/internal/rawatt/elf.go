package rawatt

import (
	"debug/elf"
	"encoding/binary"
)

// chips holds the low byte of a code object's flags, and its chip's name, by generation.
var chips = map[int]struct {
	flags uint32
	name  string
}{
	9:  {flags: 0x4c, name: "gfx942"},
	11: {flags: 0x41, name: "gfx1100"},
	12: {flags: 0x4e, name: "gfx1201"},
}

// The sizes of ELF's records.
const (
	fileHeaderSize    = 64
	programHeaderSize = 56
	sectionHeaderSize = 64
	symbolSize        = 24
)

// The indexes of the sections that others refer to.
const (
	textSection   = 1
	stringSection = 2
)

// A section is a section of the code object, before it has a place in the file.
type section struct {
	name    string
	header  elf.Section64
	content []byte
}

// A stringTable is the content of an ELF string table.
type stringTable []byte

func (t *stringTable) add(name string) (offset uint32) {
	offset = uint32(len(*t))
	*t = append(append(*t, name...), 0)
	return offset
}

// appendFixed appends a value of fixed size.
func appendFixed[T any](b []byte, value T) []byte {
	b, err := binary.Append(b, binary.LittleEndian, value)
	if err != nil {
		panic(err)
	}
	return b
}

// text returns the machine code, with s_nop between the functions.
func (p *program) text() (text []byte) {
	const nop = 0xbf800000
	for _, f := range p.functions() {
		for textAddress+uint64(len(text)) < f.address() {
			text = binary.LittleEndian.AppendUint32(text, nop)
		}
		for _, in := range f.code {
			text = appendFixed(text, in.words)
		}
	}
	return text
}

// symbols returns the symbol table: a label inside the kernel, as hand-written code has
// them, and then the functions.
func (p *program) symbols(names *stringTable) []byte {
	symbols := []elf.Sym64{{}, {
		Name: names.add("label_loop"), Info: elf.ST_INFO(elf.STB_LOCAL, elf.STT_NOTYPE), Shndx: textSection, Value: p.kernel.code[p.loopStart].address,
	}}
	for _, f := range p.functions() {
		symbols = append(symbols, elf.Sym64{
			Name: names.add(f.symbol), Info: elf.ST_INFO(elf.STB_GLOBAL, elf.STT_FUNC), Shndx: textSection, Value: f.address(), Size: f.size(),
		})
	}
	return appendFixed(nil, symbols)
}

// CodeObject returns the ELF file of the program that the traces of a generation run.
func CodeObject(generation int) []byte {
	const firstGlobalSymbol = 2
	p := newProgram(generation)
	names := stringTable{0}
	text, symbols := p.text(), p.symbols(&names)
	plain := elf.Section64{Type: uint32(elf.SHT_PROGBITS)}
	sections := []section{
		{},
		textSection:   {name: ".text", content: text, header: elf.Section64{Type: uint32(elf.SHT_PROGBITS), Flags: uint64(elf.SHF_ALLOC | elf.SHF_EXECINSTR), Addr: textAddress}},
		stringSection: {name: ".strtab", header: elf.Section64{Type: uint32(elf.SHT_STRTAB)}},
		{name: ".symtab", content: symbols, header: elf.Section64{Type: uint32(elf.SHT_SYMTAB), Link: stringSection, Info: firstGlobalSymbol, Entsize: symbolSize}},
		{name: ".debug_abbrev", content: abbreviations(), header: plain},
		{name: ".debug_info", content: p.debugInfo(), header: plain},
		{name: ".debug_line", content: p.lineTable(), header: plain},
	}
	for i := 1; i < len(sections); i++ {
		sections[i].header.Name = names.add(sections[i].name)
	}
	sections[stringSection].content = names

	file := make([]byte, textAddress) // so that the code's offset is its address
	headers := []elf.Section64{{}}
	for _, s := range sections[1:] {
		s.header.Off, s.header.Size, s.header.Addralign = uint64(len(file)), uint64(len(s.content)), 1
		headers = append(headers, s.header)
		file = append(file, s.content...)
		file = append(file, make([]byte, -len(file)&7)...)
	}
	copy(file, fileHeaders(chips[generation].flags, len(text), len(file), len(headers)))
	return appendFixed(file, headers)
}

// fileHeaders returns the file's header and that of its one segment.
func fileHeaders(flags uint32, textSize, sectionsOffset, sections int) []byte {
	const hsaABI, abiVersion = 64, 3
	header := appendFixed(nil, elf.Header64{
		Ident: [elf.EI_NIDENT]byte{0x7f, 'E', 'L', 'F', byte(elf.ELFCLASS64), byte(elf.ELFDATA2LSB), byte(elf.EV_CURRENT), hsaABI, abiVersion},
		Type:  uint16(elf.ET_DYN), Machine: uint16(elf.EM_AMDGPU), Version: uint32(elf.EV_CURRENT), Flags: flags, Ehsize: fileHeaderSize,
		Phoff: fileHeaderSize, Phentsize: programHeaderSize, Phnum: 1,
		Shoff: uint64(sectionsOffset), Shentsize: sectionHeaderSize, Shnum: uint16(sections), Shstrndx: stringSection,
	})
	return appendFixed(header, elf.Prog64{
		Type: uint32(elf.PT_LOAD), Flags: uint32(elf.PF_R | elf.PF_X), Off: textAddress, Vaddr: textAddress, Paddr: textAddress,
		Filesz: uint64(textSize), Memsz: uint64(textSize), Align: textAddress,
	})
}
