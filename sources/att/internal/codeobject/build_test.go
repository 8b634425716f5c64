package codeobject

import (
	"bytes"
	"cmp"
	"compress/zlib"
	"debug/elf"
	"encoding/binary"
	"maps"
	"slices"
)

// Instructions of gfx942.
const (
	sNop     = 0xBF800000
	sEndpgm  = 0xBF810000
	sMov     = 0xBE800081 // s_mov_b32 s0, 1
	sMovLong = 0xBE8000FF // s_mov_b32 s0, the next word
	sLoop    = 0xBF85FFFD // s_cbranch_scc1 65533
)

const (
	gfx942, gfx1030 = 0x4c, 0x36
	textAddress     = 0x1000
	textIndex       = 1
)

// A testObject describes an ELF file whose section 1 is .text.
type testObject struct {
	flags      uint32
	kind       elf.Type
	code       []uint32
	symbols    []testSymbol
	symbolKind elf.SectionType
	debug      map[string][]byte
	compressed bool
}

type testSymbol struct {
	name          string
	kind          elf.SymType
	address, size uint64
}

// pack joins numbers of fixed size, byte slices and strings, which get their zero byte.
func pack(values ...any) (data []byte) {
	for _, value := range values {
		if text, isText := value.(string); isText {
			value = []byte(text + "\x00")
		}
		var err error
		if data, err = binary.Append(data, le, value); err != nil {
			panic(err)
		}
	}
	return data
}

func withLength(data []byte) []byte { return pack(uint32(len(data)), data) }

func (o testObject) bytes() []byte {
	const headerSize = 64
	sections, names, body := []elf.Section64{{}}, []byte{0}, []byte(nil)
	add := func(name string, s elf.Section64, data []byte) {
		s.Name, s.Off, s.Size = uint32(len(names)), uint64(headerSize+len(body)), uint64(len(data))
		sections, names, body = append(sections, s), pack(names, name), append(body, data...)
	}
	add(".text", elf.Section64{Type: uint32(elf.SHT_PROGBITS), Flags: uint64(elf.SHF_EXECINSTR), Addr: textAddress}, pack(o.code))
	symbols, symbolNames := pack(elf.Sym64{}), []byte{0}
	for _, s := range o.symbols {
		symbols = pack(symbols, elf.Sym64{Name: uint32(len(symbolNames)), Info: elf.ST_INFO(elf.STB_GLOBAL, s.kind), Shndx: textIndex, Value: s.address, Size: s.size})
		symbolNames = pack(symbolNames, s.name)
	}
	add(".strtab", elf.Section64{Type: uint32(elf.SHT_STRTAB)}, symbolNames)
	add(".symtab", elf.Section64{Type: uint32(cmp.Or(o.symbolKind, elf.SHT_SYMTAB)), Link: textIndex + 1}, symbols)
	for _, name := range slices.Sorted(maps.Keys(o.debug)) {
		s, data := elf.Section64{Type: uint32(elf.SHT_PROGBITS)}, o.debug[name]
		if o.compressed {
			s.Flags, data = uint64(elf.SHF_COMPRESSED), deflate(data, uint64(len(data)))
		}
		add(".debug_"+name, s, data)
	}
	add(".shstrtab", elf.Section64{Type: uint32(elf.SHT_STRTAB)}, pack(names, ".shstrtab"))
	header := elf.Header64{
		Type: uint16(cmp.Or(o.kind, elf.ET_DYN)), Machine: uint16(elf.EM_AMDGPU), Flags: cmp.Or(o.flags, gfx942),
		Shoff: uint64(headerSize + len(body)), Shnum: uint16(len(sections)), Shstrndx: uint16(len(sections) - 1),
	}
	copy(header.Ident[:], elf.ELFMAG+"\x02\x01\x01")
	return pack(header, body, sections)
}

func deflate(data []byte, claimedSize uint64) []byte {
	packed := bytes.NewBuffer(pack(elf.Chdr64{Type: uint32(elf.COMPRESS_ZLIB), Size: claimedSize}))
	w := zlib.NewWriter(packed)
	_, _ = w.Write(data)
	_ = w.Close()
	return packed.Bytes()
}

// testAbbreviations are 1, a unit with its folder and line table; 2, a function; 3, an inlined call
// with an address, a length, a file and a line; and 4, one with a list of ranges, a file and a line.
var testAbbreviations = []byte{
	1, 0x11, 1, 0x1b, 0x08, 0x10, 0x17, 0, 0,
	2, 0x2e, 1, 0, 0,
	3, 0x1d, 1, 0x11, 0x01, 0x12, 0x0b, 0x58, 0x0b, 0x59, 0x0b, 0, 0,
	4, 0x1d, 1, 0x55, 0x17, 0x58, 0x0b, 0x59, 0x0b, 0, 0,
	0,
}

// testUnit returns a unit of .debug_info with one function that has these children.
func testUnit(version uint16, children []byte) []byte {
	header := pack(version, uint32(0), byte(8))
	if version == 5 {
		header = pack(version, []byte{1, 8}, uint32(0))
	}
	return withLength(pack(header, byte(1), "/home", uint32(0), byte(2), children, []byte{0, 0}))
}

// inlinedSources is what the debug information of inlinedKernel says of its instructions.
var inlinedSources = []string{
	"/home/k.hip:10",
	"/home/inc/../h.h:3 -> /home/k.hip:11",
	"/abs/deep.h:300 -> /home/inc/../h.h:4 -> /home/k.hip:11",
	"/home/k.hip:0",
	"/home/inc/../h.h:5 -> /home/k.hip:11",
	"",
}

// inlinedKernel has an inlined call in two pieces, with another call inside it.
func inlinedKernel(version uint16) testObject {
	const at = uint64(textAddress)
	calls := pack(byte(4), uint32(0), []byte{1, 11}, byte(3), at+8, []byte{4, 2, 4}, []byte{0, 0})
	debug := map[string][]byte{"abbrev": testAbbreviations, "info": testUnit(version, calls)}

	settings := []byte{4, 1, 1, 0xfb, 14, 13, 0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1}
	header := pack(version)
	if version == 5 {
		debug["rnglists"] = pack(byte(6), at+4, at+12, byte(6), at+16, at+20, byte(0))
		debug["line_str"] = pack("/home", "inc/..", "/abs")
		header = pack(header, []byte{8, 0}, withLength(pack(settings,
			[]byte{1, 1, 0x1f, 3}, []uint32{0, 6, 13},
			[]byte{2, 1, 0x08, 2, 0x0f, 4}, "k.hip", byte(0), "k.hip", byte(0), "h.h", byte(1), "deep.h", byte(2))))
	} else {
		debug["ranges"] = pack([]uint64{at + 4, at + 12, at + 16, at + 20, 0, 0})
		header = pack(header, withLength(pack(settings, "inc/..", "/abs", "",
			"k.hip", []byte{0, 0, 0}, "h.h", []byte{1, 0, 0}, "deep.h", []byte{2, 0, 0}, "")))
	}
	const setColumn, nextWordLessFour = 5, 13 + 14 + 1
	debug["line"] = withLength(pack(header,
		[]byte{opExtended, 9, extendedSetAddress}, at,
		[]byte{opAdvanceLine, 8, opCopy, opAdvanceLine, 1, setColumn, 7, opCopy}, // of two rows at one address the last counts
		[]byte{opSetFile, 2, opAdvanceLine, 0x7d, nextWordLessFour},
		[]byte{opSetFile, 3, opAdvanceLine, 0xa9, 0x02, opAdvancePC, 1, opCopy},
		[]byte{opSetFile, 1, opAdvanceLine, 0xd4, 0x7d, opFixedAdvancePC, 4, 0, opCopy},
		[]byte{opSetFile, 2, opAdvanceLine, 9, nextWordLessFour},
		[]byte{opAdvancePC, 1, opExtended, 1, extendedEndSequence}))
	return testObject{
		code: []uint32{sMov, sMov, sMov, sMov, sMov, sEndpgm}, debug: debug,
		symbols: []testSymbol{{name: "k", kind: elf.STT_FUNC, address: at, size: 24}},
	}
}
