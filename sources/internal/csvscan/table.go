// Package csvscan reads the CSV files of profilers, as they are written or as a
// spreadsheet saves them again, without allocating for each row.
//
// encoding/csv does not serve: profilers do not escape the quotes in a name, and
// parsing sets the pace of a conversion.
//
// [Open] finds the header. [Table.Next] then reads a row at a time, and [ReadRows]
// reads all that remain on all cores. Both give the same rows and the same errors.
package csvscan

import (
	"io"
	"slices"
	"strings"
)

// Absent is the index of a column that the header lacks, and the integer in an empty cell.
const Absent = -1

// separators are those that a header is tried with, in this order.
const separators = ",;\t|"

// A Dialect describes the files of one profiler.
type Dialect struct {
	// Writer names the profiler in messages.
	Writer string
	// HeaderWithin is the number of lines that are searched for the header.
	HeaderWithin int64
	// FreeText names the columns whose text may hold anything, quotes included. The first
	// that a file has is its only one.
	FreeText []string
	// IsHeader reports whether a line with these column names is the header.
	IsHeader func(*Header) bool
}

// A Header holds the names of a table's columns, in lower case and with an
// underscore for each space.
type Header struct {
	columns   map[string]int
	width     int // up to the last column that has a name
	freeText  int // the column, or Absent
	separator byte
	salvage   bool
	text      string
	writer    string
}

// Column returns the index of the first of these columns that exists, or Absent.
func (h *Header) Column(names ...string) int {
	for _, name := range names {
		if i, ok := h.columns[name]; ok {
			return i
		}
	}
	return Absent
}

// Has reports whether all of these columns exist.
func (h *Header) Has(names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return h.Column(name) == Absent })
}

// A Table is a file that is being read. Its Row is the current one.
type Table struct {
	Row
	chunks chunkReader
	buffer []byte
}

// Open reads up to the header, which may be below a title. If it finds none, the
// table has no columns and no rows.
func Open(r io.Reader, dialect *Dialect) *Table {
	return open(r, dialect, firstChunkSize, chunkSize)
}

func open(r io.Reader, dialect *Dialect, firstSize, size int) *Table {
	t := &Table{chunks: newChunkReader(r, firstSize, size)}
	var lineWithNUL int64
	for t.line < dialect.HeaderWithin && t.err == nil {
		line, ok := t.nextLine()
		if t.holdsNULs(line) {
			lineWithNUL = t.line
		}
		switch {
		case ok && t.tryHeader(line, dialect):
			if lineWithNUL > 0 {
				t.failAt(lineWithNUL, 1, nulFault)
			}
			if !t.hasBreak {
				t.failAt(t.line, 0, "is the header and has no end, as if the file is cut short")
			}
			return t
		case !ok && t.end != nil:
			t.finishFile()
			return t.withoutHeader()
		case !ok:
			t.nextChunk()
		}
	}
	return t.withoutHeader()
}

func (t *Table) withoutHeader() *Table {
	t.Header, t.unread, t.end = &Header{}, nil, io.EOF
	return t
}

// tryHeader reports whether a line is the header, and makes it the table's if so.
func (t *Table) tryHeader(line []byte, dialect *Dialect) bool {
	text := string(line)
	for _, separator := range []byte(separators) {
		t.Header = &Header{columns: map[string]int{}, separator: separator, text: text, writer: dialect.Writer}
		t.splitCells(line, doubledQuotes)
		for i := range t.cells {
			if name := strings.ToLower(string(t.Word(i))); name != "" {
				t.columns[strings.ReplaceAll(name, " ", "_")] = i
				t.width = i + 1
			}
		}
		if dialect.IsHeader(t.Header) {
			t.freeText = t.Column(dialect.FreeText...)
			return true
		}
	}
	return false
}

// Salvage makes the table drop a row that has a fault, and go on with the next.
func (t *Table) Salvage() { t.salvage = true }

// Damage returns what has been repaired and dropped so far.
func (t *Table) Damage() Damage { return t.damage }

// Next moves to the next row, and reports whether there is one. It passes over empty
// rows and repeats of the header. The cells of earlier rows become invalid.
func (t *Table) Next() bool {
	for !t.nextRow() {
		if t.err != nil || t.end != nil {
			return false
		}
		t.nextChunk()
	}
	return true
}

func (t *Table) nextChunk() {
	c := t.chunks.next(t.buffer)
	t.buffer = c.text
	t.begin(c)
}
