package codeobject

import (
	"cmp"
	"debug/elf"
	"errors"
	"fmt"
	"slices"
	"sync"
)

// maxFunctionSize bounds the memory that one function takes. The largest kernels have a megabyte or two.
const maxFunctionSize = 16 << 20

// An extent is the place of one function.
type extent struct {
	name         string
	address, end uint64
	offset       uint64 // in the file
	// mayBePadded is set if no symbol gives the end, which is then the start of what follows.
	mayBePadded bool

	once     sync.Once
	function *Function
}

// A symbol is the start of a function.
type symbol struct {
	name          string
	address, size uint64
}

// findExtents divides all executable sections into functions, also where there are no
// symbols, as in stripped and hand-made objects.
func findExtents(f *elfFile) ([]extent, error) {
	symbols, err := readSymbols(f)
	if err != nil {
		return nil, err
	}
	var code []int
	for i, s := range f.sections {
		if elf.SectionType(s.Type) == elf.SHT_PROGBITS && elf.SectionFlag(s.Flags)&elf.SHF_EXECINSTR != 0 && s.Addr+s.Size > s.Addr {
			code = append(code, i)
		}
	}
	slices.SortStableFunc(code, func(a, b int) int { return cmp.Compare(f.sections[a].Addr, f.sections[b].Addr) })

	var extents []extent
	for _, i := range code {
		s := f.sections[i]
		if err := f.holds(s.Off, s.Size); err != nil {
			return nil, err
		}
		if len(extents) > 0 && s.Addr < extents[len(extents)-1].end {
			return nil, errors.New("the code object has several sections of code at one address; link it first")
		}
		extents = appendExtents(extents, s, symbols[i])
	}
	if len(extents) == 0 {
		return nil, errors.New("the code object holds no code")
	}
	for i := range extents {
		e := &extents[i]
		if e.end-e.address > maxFunctionSize {
			return nil, fmt.Errorf("the function at %#x has more than %d MiB of code", e.address, maxFunctionSize>>20)
		}
		if e.name == "" {
			e.name = fmt.Sprintf("unnamed_%#x", e.address)
		}
	}
	return extents, nil
}

// appendExtents covers one section, given the symbols in it.
func appendExtents(extents []extent, s elf.Section64, symbols []symbol) []extent {
	covered, sectionEnd := s.Addr, s.Addr+s.Size
	coverTo := func(end uint64, name string, mayBePadded bool) {
		if end > covered {
			extents = append(extents, extent{name: name, address: covered, end: end, offset: s.Off + covered - s.Addr, mayBePadded: mayBePadded})
			covered = end
		}
	}
	// Of the symbols at one address, the first of the largest stays.
	slices.SortStableFunc(symbols, func(a, b symbol) int { return cmp.Or(cmp.Compare(a.address, b.address), cmp.Compare(b.size, a.size)) })
	symbols = slices.CompactFunc(symbols, func(a, b symbol) bool { return a.address == b.address })
	for i, sym := range symbols {
		next := sectionEnd
		if i+1 < len(symbols) {
			next = symbols[i+1].address
		}
		coverTo(sym.address, "", true)
		if sym.size == 0 {
			coverTo(next, sym.name, true)
		} else {
			coverTo(sym.address+min(sym.size, next-sym.address), sym.name, false)
		}
	}
	coverTo(sectionEnd, "", true)
	return extents
}

// readSymbols returns the functions by the index of their section.
func readSymbols(f *elfFile) (map[int][]symbol, error) {
	functions := map[int][]symbol{}
	for _, kind := range []elf.SectionType{elf.SHT_DYNSYM, elf.SHT_SYMTAB} {
		i := slices.IndexFunc(f.sections, func(s elf.Section64) bool { return elf.SectionType(s.Type) == kind })
		if i < 0 {
			continue
		}
		if err := readSymbolTable(f, f.sections[i], functions); err != nil {
			return nil, err
		}
	}
	return functions, nil
}

func readSymbolTable(f *elfFile, table elf.Section64, functions map[int][]symbol) error {
	if int(table.Link) >= len(f.sections) {
		return errors.New("the code object is damaged: its symbols have no names")
	}
	entries, err := f.contents(table)
	if err != nil {
		return err
	}
	text, err := f.contents(f.sections[table.Link])
	if err != nil {
		return err
	}
	names := newStringTable(text)
	for ; len(entries) >= elf.Sym64Size; entries = entries[elf.Sym64Size:] {
		info, index := entries[4], int(le.Uint16(entries[6:]))
		// The labels inside a hand-written kernel have no type.
		if index >= len(f.sections) || elf.ST_TYPE(info) != elf.STT_FUNC {
			continue
		}
		sym := symbol{name: names.at(uint64(le.Uint32(entries))), address: le.Uint64(entries[8:]), size: le.Uint64(entries[16:])}
		s := f.sections[index]
		if f.isUnlinked {
			sym.address += s.Addr
		}
		if sym.address-s.Addr < s.Size {
			functions[index] = append(functions[index], sym)
		}
	}
	return nil
}

// trimPadding takes off the end of code what assemblers and linkers fill gaps with.
func trimPadding(code []byte) []byte {
	const zero, nop, codeEnd = 0, 0xBF800000, 0xBF9F0000
	code = code[:len(code)&^3]
	for len(code) > 0 {
		if word := le.Uint32(code[len(code)-4:]); word != zero && word != nop && word != codeEnd {
			break
		}
		code = code[:len(code)-4]
	}
	return code
}
