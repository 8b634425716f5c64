package codeobject

import (
	"errors"
	"fmt"
	"strings"
)

var errDamagedLines = errors.New("the line table is damaged")

// A lineSpan is a run of addresses that come from one source line.
type lineSpan struct {
	low, high uint64
	position
}

// A position is a line of a file, which is nil if the debug information names none.
type position struct {
	file *sourceFile
	line uint64
}

// A sourceFile is a path in three parts, each relative to the one before unless it is absolute.
type sourceFile struct{ compilationDir, dir, name string }

// path joins the parts without cleaning them, as rocprofv3 and llvm-symbolizer do.
func (f *sourceFile) path() string {
	path := f.name
	for _, dir := range []string{f.dir, f.compilationDir} {
		if dir != "" && !isAbsolute(path) {
			path = strings.TrimSuffix(dir, "/") + "/" + path
		}
	}
	return path
}

// isAbsolute also knows the paths of Windows, where the object may have been compiled.
func isAbsolute(path string) bool {
	return strings.HasPrefix(path, "/") || len(path) > 2 && path[1] == ':' && (path[2] == '\\' || path[2] == '/')
}

// A lineTable is the header of one unit's part of .debug_line, and its program.
//
// dwarf.LineReader would not do. It cleans paths, so that they differ from rocprofv3's, and it
// allocates by the counts that a header claims.
type lineTable struct {
	files []*sourceFile // by their number
	size  int           // in bytes

	program                         cursor
	addressUnit                     uint64
	lineBase, lineRange, opcodeBase int
	operandCounts                   []byte
}

// A lineSections has the sections that line tables are read from.
type lineSections struct {
	lines              []byte
	strings, lineNames stringTable
}

// readLineTable reads the header at an offset of .debug_line.
func readLineTable(sections *lineSections, offset uint64, compilationDir string) (*lineTable, error) {
	section := cursor{data: sections.lines}
	section.take(offset)
	c, offsetSize := section.unit()
	size := len(c.data)
	version := c.fixed(2)
	if !c.failed && (version < 2 || version > 5) {
		return nil, fmt.Errorf("the line table is of DWARF version %d", version)
	}
	if version >= 5 {
		c.take(2) // the sizes of an address and of a segment
	}
	header := cursor{data: c.take(c.fixed(offsetSize))}
	t := &lineTable{size: size, program: c, addressUnit: header.fixed(1)}
	if version >= 4 {
		header.take(1) // operations in an instruction
	}
	header.take(1) // whether a row is a statement by default
	t.lineBase = int(int8(header.fixed(1)))
	t.lineRange = int(header.fixed(1))
	t.opcodeBase = int(header.fixed(1))
	t.operandCounts = header.take(uint64(t.opcodeBase - 1))
	if version >= 5 {
		t.files = readFiles5(&header, sections, offsetSize, compilationDir)
	} else {
		t.files = readFiles4(&header, compilationDir)
	}
	if c.failed || header.failed || t.lineRange == 0 {
		return nil, errDamagedLines
	}
	return t, nil
}

// readFiles4 reads the lists of DWARF 2 to 4, in which folders and files count from 1.
func readFiles4(c *cursor, compilationDir string) []*sourceFile {
	dirs := []string{""}
	for dir := c.text(); dir != ""; dir = c.text() {
		dirs = append(dirs, dir)
	}
	files := []*sourceFile{nil}
	for name := c.text(); name != ""; name = c.text() {
		files = append(files, &sourceFile{compilationDir: compilationDir, dir: element(dirs, c.unsigned()), name: name})
		c.unsigned() // the time
		c.unsigned() // the size
	}
	return files
}

// readFiles5 reads the lists of DWARF 5, in which folder 0 is the compilation's own.
func readFiles5(c *cursor, sections *lineSections, offsetSize uint64, compilationDir string) (files []*sourceFile) {
	dirs := readPathList(c, sections, offsetSize)
	for _, entry := range readPathList(c, sections, offsetSize) {
		file := &sourceFile{dir: element(dirs, entry.dir).name, name: entry.name}
		if entry.dir != 0 {
			file.compilationDir = compilationDir
		}
		files = append(files, file)
	}
	return files
}

// A pathEntry is a folder, or a file and the number of its folder.
type pathEntry struct {
	name string
	dir  uint64
}

func readPathList(c *cursor, sections *lineSections, offsetSize uint64) (entries []pathEntry) {
	const contentPath, contentDir = 1, 2
	type column struct{ content, form uint64 }
	columns := make([]column, c.fixed(1))
	for i := range columns {
		columns[i].content = c.unsigned()
		columns[i].form = c.unsigned()
	}
	// Each column takes at least a byte, so a count that is too large ends in failure.
	for count := c.unsigned(); count > 0 && len(columns) > 0 && !c.failed; count-- {
		var entry pathEntry
		for _, column := range columns {
			text, number := readForm(c, column.form, sections, offsetSize)
			switch column.content {
			case contentPath:
				entry.name = text
			case contentDir:
				entry.dir = number
			}
		}
		entries = append(entries, entry)
	}
	return entries
}

// readForm reads a value of one of the forms that a line table's header may use.
func readForm(c *cursor, form uint64, sections *lineSections, offsetSize uint64) (text string, number uint64) {
	const data2, data4, data8, inline, block, data1, strp, udata, data16, lineStrp = 0x05, 0x06, 0x07, 0x08, 0x09, 0x0b, 0x0e, 0x0f, 0x1e, 0x1f
	switch form {
	case inline:
		text = c.text()
	case strp:
		text = sections.strings.at(c.fixed(offsetSize))
	case lineStrp:
		text = sections.lineNames.at(c.fixed(offsetSize))
	case udata:
		number = c.unsigned()
	case data1:
		number = c.fixed(1)
	case data2:
		number = c.fixed(2)
	case data4:
		number = c.fixed(4)
	case data8:
		number = c.fixed(8)
	case data16:
		c.take(16)
	case block:
		c.take(c.unsigned())
	default:
		c.fail()
	}
	return text, number
}

// The opcodes of a line program that move its address, line or file.
const (
	opExtended       = 0
	opCopy           = 1
	opAdvancePC      = 2
	opAdvanceLine    = 3
	opSetFile        = 4
	opConstAddPC     = 8
	opFixedAdvancePC = 9

	extendedEndSequence = 1
	extendedSetAddress  = 2
)

// A lineState holds the registers of a line program.
type lineState struct{ address, file, line uint64 }

// appendSpans runs the table's program.
func (t *lineTable) appendSpans(spans []lineSpan) ([]lineSpan, error) {
	start := lineState{file: 1, line: 1}
	state, c := start, t.program
	var last lineState // the row before, if isOpen
	isOpen := false
	addRow := func() {
		if isOpen && state.address > last.address {
			spans = append(spans, lineSpan{low: last.address, high: state.address, position: position{file: element(t.files, last.file), line: last.line}})
		}
		last, isOpen = state, true
	}
	for len(c.data) > 0 {
		switch op := int(c.fixed(1)); {
		case op >= t.opcodeBase:
			state.address += uint64((op-t.opcodeBase)/t.lineRange) * t.addressUnit
			state.line += uint64(t.lineBase + (op-t.opcodeBase)%t.lineRange)
			addRow()
		case op == opExtended:
			operands := cursor{data: c.take(c.unsigned())}
			switch operands.fixed(1) {
			case extendedEndSequence:
				addRow()
				state, isOpen = start, false
			case extendedSetAddress:
				state.address = operands.fixed(uint64(min(len(operands.data), 8)))
			}
		case op == opCopy:
			addRow()
		case op == opAdvancePC:
			state.address += c.unsigned() * t.addressUnit
		case op == opAdvanceLine:
			state.line += uint64(c.signed())
		case op == opSetFile:
			state.file = c.unsigned()
		case op == opConstAddPC:
			state.address += uint64((255-t.opcodeBase)/t.lineRange) * t.addressUnit
		case op == opFixedAdvancePC:
			state.address += c.fixed(2)
		default:
			for range t.operandCounts[op-1] {
				c.unsigned()
			}
		}
	}
	if c.failed {
		return nil, errDamagedLines
	}
	return spans, nil
}

// element returns list[i], or the zero value if there is none.
func element[T any](list []T, i uint64) (value T) {
	if i < uint64(len(list)) {
		value = list[i]
	}
	return value
}
