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

// A Row is the record that is being read. The first fault, in the file or in a cell
// that is asked for, ends the reading and is kept for [Row.Err], unless the table is
// being salvaged.
type Row struct {
	*Header
	cells []cell
	err   error
	// faultyRows is the number of rows that err spoils, or 0 if it ends the file.
	faultyRows int64
	isRepaired bool
	damage     Damage

	unread   []byte // the rest of the chunk
	end      error  // as in chunk
	hasNULs  bool   // somewhere in the chunk
	line     int64  // the number of the last line read
	hasBreak bool   // that line ends in a line break

	open openRecord
	// copied holds the text of cells that cannot point into the chunk. It lasts as long.
	copied    []byte
	copiedEnd int // its length before this record
}

// Err returns the first fault. Those that leave the earlier rows sound are a [fault.Broken].
func (r *Row) Err() error { return r.err }

// Fail notes a fault of the current row. The text continues "line 12 ".
func (r *Row) Fail(format string, args ...any) { r.failAt(r.line, 1, fmt.Sprintf(format, args...)) }

func (r *Row) failAt(line, rows int64, what string) {
	if r.err == nil {
		r.err, r.faultyRows = fault.Brokenf("line %d %s", line, what), rows
	}
}

// canContinue reports whether there is no fault. In salvaging, it first counts and
// clears one that spoils only some rows.
func (r *Row) canContinue() bool {
	if r.err != nil && r.salvage && r.faultyRows > 0 {
		r.damage.add(Damage{Dropped: r.faultyRows, FirstFault: r.err})
		r.err, r.faultyRows = nil, 0
	}
	return r.err == nil
}

func tooLong(line int64) error {
	return fault.Brokenf("line %d is over %d MiB long", line, maxRecord>>20)
}

const nulFault = "has NUL bytes, as if a block of the file is lost"

func (r *Row) widthFault(cells int) string {
	return fmt.Sprintf("has %s where the header has %d; is the file cut short or edited?", human.Plural(int64(cells), "cell"), r.width)
}

// MayBeCut reports whether the file ends with this cell and no line break.
func (r *Row) MayBeCut(column int) bool { return !r.hasBreak && column == r.width-1 }

// LacksLastCell reports whether the file ends where this row's last cell should begin.
func (r *Row) LacksLastCell() bool {
	return !r.hasBreak && len(r.cells) == r.width && len(r.cells[r.width-1].text) == 0
}

// begin starts on a chunk. An open record stays open.
func (r *Row) begin(c chunk) {
	r.unread, r.line, r.end = c.text, c.linesBefore, c.end
	r.hasNULs = bytes.IndexByte(c.text, 0) >= 0
	r.copied, r.copiedEnd = r.copied[:0], 0
}

// holdsNULs reports whether a line has a run of NULs. A lone one may only end a C string.
func (r *Row) holdsNULs(line []byte) bool { return r.hasNULs && bytes.Contains(line, []byte{0, 0}) }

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
	for r.canContinue() {
		line, ok := r.nextLine()
		if !ok {
			r.finishFile()
			return false
		}
		record, whole := r.addLine(line)
		if whole && string(record) != r.text && slices.ContainsFunc(r.cells, cell.isFilled) {
			if r.isRepaired {
				r.damage.Repaired++
			}
			return true
		}
	}
	return false
}

// addLine takes a line as a record, or as the next line of the open one. If that
// makes a whole record it is split into cells.
func (r *Row) addLine(line []byte) (record []byte, whole bool) {
	r.copiedEnd = len(r.copied)
	if r.open.firstLine != 0 {
		if !r.holdsNULs(line) && !r.startsNextRecord(line) {
			return r.continueRecord(line)
		}
		r.failOpenRecord()
		if !r.canContinue() {
			return nil, false
		}
	}
	if r.holdsNULs(line) {
		r.Fail(nulFault)
		return nil, false
	}
	switch r.split(line) {
	case wholeRecord:
		return line, true
	case unclosedQuote:
		r.openRecordWith(line, 0)
	case wrongWidth:
		cells := len(r.cells)
		if _, isQuoted := r.findFreeText(line); isQuoted { // what seems to close the text may be part of it
			r.openRecordWith(line, cells)
		} else {
			r.Fail("%s", r.widthFault(cells))
		}
	}
	return nil, false
}

// finishFile notes what is wrong with the way that the file ends, if this is its last chunk.
func (r *Row) finishFile() {
	switch {
	case r.end == nil:
	case !errors.Is(r.end, io.EOF):
		r.err = r.end
	case r.open.firstLine != 0:
		r.failOpenRecord()
		r.canContinue()
	}
}
