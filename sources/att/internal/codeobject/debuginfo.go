package codeobject

import (
	"cmp"
	"debug/dwarf"
	"errors"
	"fmt"
	"slices"
)

// debugInfo is what an object's DWARF says of its addresses.
type debugInfo struct {
	lines []lineSpan // by address
	calls []callSpan // by address, and the outer before the inner
}

// An inlinedCall is the place of a call that was inlined, within another such call or else nil.
type inlinedCall struct {
	position
	caller *inlinedCall
}

// A callSpan is a run of addresses that belong to an inlined call.
type callSpan struct {
	low, high uint64
	call      *inlinedCall
}

var errTooMuchWork = errors.New("the debug information is damaged: it describes far more than its size allows")

// A dwarfReader gathers a debugInfo.
type dwarfReader struct {
	debugInfo
	sections     map[string][]byte
	lineSections lineSections
	// budget is what may still be read, roughly in bytes. The parts of DWARF refer to each other,
	// so a small file can have one large part read any number of times.
	budget int
}

// readDebugInfo returns an empty debugInfo for an object that has none.
func readDebugInfo(f *elfFile) (info *debugInfo, err error) {
	r := &dwarfReader{sections: map[string][]byte{}}
	size := 0
	for _, name := range []string{"line", "info", "abbrev", "str", "line_str", "str_offsets", "addr", "ranges", "rnglists"} {
		if r.sections[name], err = f.named(".debug_" + name); err != nil {
			return nil, err
		}
		if len(r.sections["line"]) == 0 {
			return &debugInfo{}, nil
		}
		size += len(r.sections[name])
	}
	if f.isUnlinked {
		return nil, errors.New("the object is not linked, so its debug information has no addresses yet")
	}
	const budgetPerByte, leastBudget = 256, 16 << 20
	r.budget = leastBudget + size*budgetPerByte
	r.lineSections = lineSections{lines: r.sections["line"], strings: newStringTable(r.sections["str"]), lineNames: newStringTable(r.sections["line_str"])}

	// Package dwarf does not promise to withstand damaged input.
	defer func() {
		if cause := recover(); cause != nil {
			info, err = nil, fmt.Errorf("the debug information is damaged: %v", cause)
		}
	}()
	if err := r.readUnits(); err != nil {
		return nil, err
	}
	slices.SortStableFunc(r.lines, func(a, b lineSpan) int { return cmp.Compare(a.low, b.low) })
	slices.SortStableFunc(r.calls, func(a, b callSpan) int { return cmp.Compare(a.low, b.low) })
	return &debugInfo{lines: r.lines, calls: r.calls}, nil
}

func (r *dwarfReader) spend(amount int) error {
	r.budget -= amount
	if r.budget < 0 {
		return errTooMuchWork
	}
	return nil
}

// A unit is one compilation unit of .debug_info.
type unit struct {
	data          []byte
	version       uint64
	abbreviations uint64 // where they begin in .debug_abbrev
}

func splitUnits(section []byte) (units []unit, err error) {
	for c := (cursor{data: section}); len(c.data) > 0; {
		rest := c.data
		header, offsetSize := c.unit()
		if len(header.data) == 0 && !header.failed {
			continue // padding
		}
		version := header.fixed(2)
		if version >= 5 {
			header.take(2) // the unit's type and the size of an address
		}
		units = append(units, unit{data: rest[:len(rest)-len(c.data)], version: version, abbreviations: header.fixed(offsetSize)})
		if header.failed {
			return nil, errors.New("the debug information is cut short")
		}
	}
	return units, nil
}

// readUnits gives package dwarf one unit at a time, with only that unit's abbreviations. Given all,
// it would parse and keep a table for each before anything could be charged to the budget.
func (r *dwarfReader) readUnits() error {
	units, err := splitUnits(r.sections["info"])
	if err != nil {
		return err
	}
	abbreviations := r.sections["abbrev"]
	size := uint64(len(abbreviations))
	starts := []uint64{size}
	for _, u := range units {
		starts = append(starts, min(u.abbreviations, size))
	}
	slices.Sort(starts)
	for _, u := range units {
		if u.abbreviations >= size {
			return errors.New("the debug information is damaged: a unit has no abbreviations")
		}
		next, _ := slices.BinarySearch(starts, u.abbreviations+1)
		if err := r.spend(int(starts[next] - u.abbreviations)); err != nil {
			return err
		}
		if err := checkAbbreviations(abbreviations[u.abbreviations:starts[next]]); err != nil {
			return err
		}
		data, err := dwarf.New(abbreviations[:starts[next]], nil, nil, u.data, nil, nil, nil, r.sections["str"])
		if err != nil {
			return err
		}
		for _, name := range []string{"line_str", "str_offsets", "addr", "rnglists"} {
			if err := data.AddSection(".debug_"+name, r.sections[name]); err != nil {
				return err
			}
		}
		if err := r.readUnit(data.Reader(), u.version); err != nil {
			return err
		}
	}
	return nil
}

// checkAbbreviations limits the attributes of an entry. Each can be a copy of the longest string,
// and all are made before the entry can be charged to the budget.
func checkAbbreviations(table []byte) error {
	const maxAttributes, formImplicitConst = 64, 0x21
	for c := (cursor{data: table}); uint32(c.unsigned()) != 0; {
		c.unsigned() // the tag
		c.take(1)    // whether it has children
		for count := 0; ; count++ {
			attribute := c.unsigned()
			form := c.unsigned()
			if attribute == 0 && form == 0 {
				break
			}
			if count == maxAttributes {
				return errTooMuchWork
			}
			if uint32(form) == formImplicitConst {
				c.signed()
			}
		}
	}
	return nil
}

func (r *dwarfReader) readUnit(entries *dwarf.Reader, version uint64) error {
	root, err := r.next(entries)
	if err != nil || root == nil {
		return err
	}
	offset, hasLines := root.Val(dwarf.AttrStmtList).(int64)
	if !hasLines || root.Tag != dwarf.TagCompileUnit && root.Tag != dwarf.TagSkeletonUnit {
		return nil
	}
	compilationDir, _ := root.Val(dwarf.AttrCompDir).(string)
	files, err := r.readLines(uint64(offset), compilationDir)
	if err != nil {
		return err
	}
	ranges := newRangeReader(r.sections, version, root)
	// For each entry whose children are being read, the innermost call that they are in.
	enclosing := []*inlinedCall{nil}
	for len(enclosing) > 0 {
		entry, err := r.next(entries)
		if err != nil || entry == nil {
			return err
		}
		call := enclosing[len(enclosing)-1]
		switch entry.Tag {
		case 0:
			enclosing = enclosing[:len(enclosing)-1]
		case dwarf.TagSubprogram:
			call = nil
		case dwarf.TagInlinedSubroutine:
			file, _ := entry.Val(dwarf.AttrCallFile).(int64)
			line, _ := entry.Val(dwarf.AttrCallLine).(int64)
			call = &inlinedCall{position: position{file: element(files, uint64(file)), line: uint64(line)}, caller: call}
			if err := r.addCall(ranges, entry, call); err != nil {
				return err
			}
		}
		if entry.Children {
			enclosing = append(enclosing, call)
		}
	}
	return nil
}

// keptCost is the charge for an item that stays in memory. It allows four for each byte of the sections.
const keptCost = 64

func (r *dwarfReader) next(entries *dwarf.Reader) (*dwarf.Entry, error) {
	entry, err := entries.Next()
	if err != nil || entry == nil {
		return nil, err
	}
	const fieldCost = 16
	cost := (1 + len(entry.Field)) * fieldCost
	for _, field := range entry.Field {
		if text, isText := field.Val.(string); isText {
			cost += len(text)
		}
	}
	return entry, r.spend(cost)
}

// readLines adds the spans of a line table, and returns its files.
func (r *dwarfReader) readLines(offset uint64, compilationDir string) ([]*sourceFile, error) {
	table, err := readLineTable(&r.lineSections, offset, compilationDir)
	if err != nil {
		return nil, err
	}
	if err := r.spend(table.size * keptCost); err != nil {
		return nil, err
	}
	r.lines, err = table.appendSpans(r.lines)
	return table.files, err
}

func (r *dwarfReader) addCall(reader *rangeReader, entry *dwarf.Entry, call *inlinedCall) error {
	ranges, size, err := reader.rangesOf(entry)
	if err != nil {
		return err
	}
	for _, span := range ranges {
		r.calls = append(r.calls, callSpan{low: span.low, high: span.high, call: call})
	}
	return r.spend(size + len(ranges)*keptCost)
}
