package csvscan

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/traceconvert/trace-convert/internal/fault"
	"github.com/traceconvert/trace-convert/internal/human"
)

// maxRecordLines is the number of line breaks that one record may hold.
const maxRecordLines = 1000

// A Row is the record that is being read. The first fault, in the file or in a cell
// that is asked for, ends the reading and is kept for [Row.Err].
type Row struct {
	*Header
	cells []cell
	err   error

	unread   []byte // the rest of the chunk
	end      error  // as in chunk
	line     int64  // the number of the last line read
	hasBreak bool   // that line ends in a line break

	open openRecord
	// copied holds the text of cells that cannot point into the chunk. It lasts as long.
	copied    []byte
	copiedEnd int // its length before this record
}

// An openRecord is the lines so far of a record whose last quote is not yet closed.
type openRecord struct {
	text      []byte
	firstLine int64 // 0 if no record is open
}

// Err returns the first fault. Those that leave the earlier rows sound are a [fault.Broken].
func (r *Row) Err() error { return r.err }

// Fail notes a fault of the current row. The text continues "line 12 ".
func (r *Row) Fail(format string, args ...any) { r.failAt(r.line, fmt.Sprintf(format, args...)) }

func (r *Row) failAt(line int64, what string) {
	if r.err == nil {
		r.err = fault.Brokenf("line %d %s", line, what)
	}
}

func tooLong(line int64) error {
	return fault.Brokenf("line %d is over %d MiB long", line, maxRecord>>20)
}

// MayBeCut reports whether the file ends with this cell and no line break.
func (r *Row) MayBeCut(column int) bool { return !r.hasBreak && column == r.width-1 }

// begin starts on a chunk. An open record stays open.
func (r *Row) begin(c chunk) {
	r.unread, r.line, r.end = c.text, c.linesBefore, c.end
	r.copied, r.copiedEnd = r.copied[:0], 0
}

// nextLine returns the chunk's next line, without its break.
func (r *Row) nextLine() (line []byte, ok bool) {
	if len(r.unread) == 0 {
		return nil, false
	}
	end := bytes.IndexByte(r.unread, '\n')
	r.hasBreak = end >= 0
	if r.hasBreak {
		line, r.unread = r.unread[:end], r.unread[end+1:]
	} else {
		line, r.unread = r.unread, nil
	}
	r.line++
	for len(line) > 0 && line[len(line)-1] == '\r' {
		line = line[:len(line)-1]
	}
	return line, true
}

// nextRow moves to the chunk's next row, and reports whether there is one.
func (r *Row) nextRow() bool {
	for r.err == nil {
		line, ok := r.nextLine()
		if !ok {
			r.finishFile()
			return false
		}
		record, whole := r.addLine(line)
		switch {
		case !whole || string(record) == r.text || !slices.ContainsFunc(r.cells, cell.isFilled):
		case len(r.cells) < r.width || slices.ContainsFunc(r.cells[r.width:], cell.isFilled):
			r.Fail("has %s where the header has %d; is the file cut short or edited?", human.Plural(int64(len(r.cells)), "cell"), r.width)
		default:
			return true
		}
	}
	return false
}

// addLine takes a line as a record, or as the next line of the open one. If that
// makes a whole record it is split into cells.
func (r *Row) addLine(line []byte) (record []byte, whole bool) {
	r.copiedEnd = len(r.copied)
	if r.open.firstLine == 0 {
		if r.split(line) {
			return line, true
		}
		r.open = openRecord{text: append(r.open.text[:0], line...), firstLine: r.line}
		return nil, false
	}
	if len(line) > 0 {
		r.open.text = append(r.open.text, '\n')
		r.open.text = append(r.open.text, line...)
	}
	switch {
	case len(r.open.text) > maxRecord:
		r.err = tooLong(r.open.firstLine)
	case r.split(r.open.text):
		// The next open record will overwrite this one, so the cells must point to a copy.
		r.copied = append(r.copied[:r.copiedEnd], r.open.text...)
		record = r.copied[r.copiedEnd:]
		r.copiedEnd, r.open.firstLine = len(r.copied), 0
		return record, r.split(record)
	case r.line > r.open.firstLine+maxRecordLines:
		r.failUnclosed()
	}
	return nil, false
}

func (r *Row) failUnclosed() {
	r.failAt(r.open.firstLine, "has a quote that never closes, as if the file is cut short")
}

// finishFile notes what is wrong with the way that the file ends, if this is its last chunk.
func (r *Row) finishFile() {
	switch {
	case r.end == nil:
	case !errors.Is(r.end, io.EOF):
		r.err = r.end
	case r.open.firstLine != 0:
		r.failUnclosed()
	}
}
