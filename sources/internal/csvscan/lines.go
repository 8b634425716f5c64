package csvscan

import (
	"bytes"
)

const (
	// maxRecordLines is the number of line breaks that one record may hold.
	maxRecordLines = 1000
	// An open record is split anew whenever a line may end it. To keep that from taking
	// quadratic time, any quote is reason enough only at first, and the tries are limited.
	easyTries, maxTries = 8, 40
)

// An openRecord is the lines so far of a record that has a line break in a cell.
type openRecord struct {
	text      []byte
	firstLine int64 // 0 if no record is open
	// firstWidth is the number of cells in the first line, or 0 if it ends within quotes.
	firstWidth  int
	filledLines int64
	tries       int
}

func (o *openRecord) copyFrom(other openRecord) {
	buffer := o.text[:0]
	*o = other
	o.text = buffer
	if other.firstLine != 0 {
		o.text = append(o.text, other.text...)
	}
}

func (r *Row) openRecordWith(line []byte, cells int) {
	r.open = openRecord{text: append(r.open.text[:0], line...), firstLine: r.line, firstWidth: cells, filledLines: 1}
}

// continueRecord adds a line to the open record, and splits that if it is now whole.
func (r *Row) continueRecord(line []byte) (record []byte, whole bool) {
	open := &r.open
	open.text = append(open.text, '\n')
	open.text = append(open.text, line...)
	if len(line) > 0 {
		open.filledLines++
	}
	if len(open.text) > maxRecord {
		r.err = tooLong(open.firstLine)
		return nil, false
	}
	if r.mayEndRecord(line) {
		open.tries++
		if r.split(open.text) == wholeRecord {
			// The next open record will overwrite this one, so the cells must point to a copy.
			r.copied = append(r.copied[:r.copiedEnd], open.text...)
			record = r.copied[r.copiedEnd:]
			r.copiedEnd, open.firstLine = len(r.copied), 0
			return record, r.split(record) == wholeRecord
		}
	}
	if r.line > open.firstLine+maxRecordLines || open.tries == maxTries {
		r.failOpenRecord()
	}
	return nil, false
}

func (r *Row) mayEndRecord(line []byte) bool {
	if r.open.tries < easyTries || r.freeText == Absent {
		return bytes.IndexByte(line, '"') >= 0
	}
	_, found := r.findFreeTextEnd(line)
	return found
}

// startsNextRecord reports whether a line is a record of its own, so that the open one is
// damaged. Within quotes, a line is one only if it has quotes of its own around its free text.
func (r *Row) startsNextRecord(line []byte) bool {
	if r.freeText == Absent || !r.splitCells(line, doubledQuotes) || !r.fitsHeader() {
		return false
	}
	endsText := bytes.HasSuffix(r.cells[r.freeText].text, []byte{'"'})
	_, isQuoted := r.findFreeText(line)
	return isQuoted || r.open.firstWidth > 0 && !endsText
}

// failOpenRecord gives the open record up. Any of its lines may have been a row.
func (r *Row) failOpenRecord() {
	what := "has a quote that never closes, as if the file is cut short"
	if r.open.firstWidth > 0 {
		what = r.widthFault(r.open.firstWidth)
	}
	r.failAt(r.open.firstLine, r.open.filledLines, what)
	r.open.firstLine = 0
}
