package rocprof

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/traceconvert/trace-convert/internal/fault"
	"github.com/traceconvert/trace-convert/internal/human"
)

// A csvKind is what a file's header says that it holds. Files are read in this order.
type csvKind int

const (
	notCSV csvKind = iota
	agentsCSV
	callsCSV
	countersCSV
	kernelsCSV
	copiesCSV
	allocationsCSV
	scratchCSV
	samplesCSV
	statisticsCSV
)

// csvSignatures has columns that only one kind has together.
var csvSignatures = []struct {
	kind    csvKind
	columns []string
}{
	{countersCSV, []string{"counter_name", "counter_value", "kernel_name"}},
	{kernelsCSV, []string{"kernel_name", "agent_id", "start_timestamp", "end_timestamp"}},
	{callsCSV, []string{"domain", "function", "start_timestamp", "end_timestamp"}},
	{copiesCSV, []string{"direction", "source_agent_id", "start_timestamp", "end_timestamp"}},
	{scratchCSV, []string{"alloc_flags", "operation", "start_timestamp", "end_timestamp"}},
	{allocationsCSV, []string{"allocation_size", "operation", "start_timestamp", "end_timestamp"}},
	{samplesCSV, []string{"sample_timestamp", "instruction"}},
	{agentsCSV, []string{"node_id", "agent_type"}},
	{statisticsCSV, []string{"calls", "totaldurationns"}},
}

// A csvTable reads a file as rocprofv3 writes it or as a spreadsheet saves it.
// encoding/csv is no help: rocprofv3 does not escape the quotes in a name.
type csvTable struct {
	r         *bufio.Reader
	kind      csvKind
	separator byte
	columns   map[string]int // in lower case
	width     int
	header    string

	line   int64
	record []byte
	ended  bool // the record has its line break
	text   []byte
	cells  [][]byte
	err    error
}

const maxRecord = 64 << 20

// newCSVTable finds the header, which may be below a title.
func newCSVTable(r io.Reader) *csvTable {
	const maxTitleLines = 20
	t := &csvTable{r: bufio.NewReaderSize(r, 64<<10)}
	for t.kind == notCSV && t.line < maxTitleLines {
		if t.record = t.record[:0]; !t.readLine() {
			break
		}
		for _, t.separator = range []byte(",;\t|") {
			if t.splitWith(true); t.identify() {
				break
			}
		}
	}
	return t
}

func (t *csvTable) identify() bool {
	t.columns, t.width, t.header = map[string]int{}, 0, string(t.record)
	for i, cell := range t.cells {
		if name := strings.ReplaceAll(strings.ToLower(strings.TrimSpace(string(cell))), " ", "_"); name != "" {
			t.columns[name], t.width = i, i+1
		}
	}
	for _, signature := range csvSignatures {
		if !slices.ContainsFunc(signature.columns, func(name string) bool { return t.column(name) == absent }) {
			t.kind = signature.kind
			return true
		}
	}
	return false
}

// column returns the index of the first of these columns that exists, or absent.
func (t *csvTable) column(names ...string) int {
	for _, name := range names {
		if i, ok := t.columns[name]; ok {
			return i
		}
	}
	return absent
}

// readLine appends the next line to the record.
func (t *csvTable) readLine() bool {
	start := len(t.record)
	for {
		part, err := t.r.ReadSlice('\n')
		if cr := bytes.IndexByte(part, '\r'); t.line == 0 && cr >= 0 && cr < len(part)-2 { // lines end in CR alone
			t.r = bufio.NewReader(carriageReturns{io.MultiReader(bytes.NewReader(bytes.Clone(part)), t.r)})
			continue
		}
		t.record = append(t.record, part...)
		switch {
		case len(t.record) > maxRecord:
			t.fail("is over %d MiB long", maxRecord>>20)
			return false
		case errors.Is(err, bufio.ErrBufferFull):
			continue
		case err != nil && !errors.Is(err, io.EOF):
			t.err = err
			return false
		case len(t.record) == start:
			return false
		}
		t.line++
		t.record, t.ended = bytes.TrimRight(t.record, "\r\n"), err == nil
		return true
	}
}

type carriageReturns struct{ io.Reader }

func (r carriageReturns) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	copy(p, bytes.ReplaceAll(p[:n], []byte{'\r'}, []byte{'\n'}))
	return n, err
}

// split cuts the record into cells, and reports whether its last quote is closed.
// Two quotes in a cell are one, unless the row only has the right width when they
// are taken as they stand.
func (t *csvTable) split() (closed bool) {
	if closed = t.splitWith(true); closed && len(t.cells) >= t.width {
		return true
	}
	return t.splitWith(false) && len(t.cells) == t.width || t.splitWith(true)
}

func (t *csvTable) splitWith(doubled bool) (closed bool) {
	t.cells, t.text = t.cells[:0], slices.Grow(t.text[:0], len(t.record))
	for rest := t.record; ; rest = rest[1:] {
		cell := bytes.TrimLeft(rest, " ")
		if len(cell) > 0 && cell[0] == '"' {
			if cell, rest, closed = t.quoted(cell[1:], doubled); !closed {
				return false
			}
		} else {
			end := bytes.IndexByte(cell, t.separator)
			if end < 0 {
				end = len(cell)
			}
			cell, rest = cell[:end], cell[end:]
		}
		if t.cells = append(t.cells, cell); len(rest) == 0 {
			return true
		}
	}
}

// quoted reads up to the quote that stands before a separator or the end.
func (t *csvTable) quoted(s []byte, doubled bool) (cell, rest []byte, closed bool) {
	for start := len(t.text); ; {
		quote := bytes.IndexByte(s, '"')
		if quote < 0 {
			return nil, nil, false
		}
		t.text, s = append(t.text, s[:quote]...), s[quote+1:]
		if after := bytes.TrimLeft(s, " "); len(after) == 0 || after[0] == t.separator {
			return t.text[start:], after, true
		}
		if t.text = append(t.text, '"'); doubled && s[0] == '"' {
			s = s[1:]
		}
	}
}

// next reads the next row. It passes over empty rows and repeats of the header.
func (t *csvTable) next() bool {
	for t.err == nil {
		if t.record = t.record[:0]; !t.readLine() {
			return false
		}
		for first := t.line; !t.split(); {
			const maxLines = 1000
			if t.record = append(t.record, '\n'); t.line > first+maxLines || !t.readLine() {
				t.line = first
				t.fail("has a quote that never closes, as if the file is cut short")
				return false
			}
		}
		switch {
		case string(t.record) == t.header || !slices.ContainsFunc(t.cells, isFilled):
		case len(t.cells) < t.width || slices.ContainsFunc(t.cells[t.width:], isFilled):
			t.fail("has %s where the header has %d; is the file cut short or edited?", human.Plural(int64(len(t.cells)), "cell"), t.width)
		default:
			return true
		}
	}
	return false
}

func isFilled(cell []byte) bool { return len(bytes.TrimSpace(cell)) > 0 }

func (t *csvTable) fail(format string, args ...any) {
	if t.err == nil {
		t.err = fault.Brokenf("line %d %s", t.line, fmt.Sprintf(format, args...))
	}
}
