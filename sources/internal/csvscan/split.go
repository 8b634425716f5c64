package csvscan

import (
	"bytes"
	"encoding/binary"
	"slices"
)

// A cell is one value of a row, without its quotes.
type cell struct {
	text     []byte
	number   int64
	isNumber bool // text is only digits, and number is their value
}

func (c cell) isFilled() bool {
	return len(c.text) > 0 && (c.text[0]-'!' <= '~'-'!' || len(bytes.TrimSpace(c.text)) > 0)
}

// A quoting says what two quotes in a row stand for within a cell.
type quoting bool

const (
	doubledQuotes quoting = true  // one quote, as in RFC 4180
	literalQuotes quoting = false // themselves
)

// A splitResult says whether some lines make a record.
type splitResult uint8

const (
	wholeRecord splitResult = iota // or an empty row
	unclosedQuote
	wrongWidth
)

// split cuts a record into cells. Two quotes in a cell are one, unless the row only has
// the right width when they are taken as they stand.
func (r *Row) split(record []byte) splitResult {
	r.isRepaired = false
	if r.splitCells(record, doubledQuotes) && r.fitsHeader() {
		return wholeRecord
	}
	if r.splitCells(record, literalQuotes) && len(r.cells) == r.width {
		return wholeRecord
	}
	r.isRepaired = r.splitAroundFreeText(record)
	switch {
	case r.isRepaired:
		return wholeRecord
	case !r.splitCells(record, doubledQuotes):
		return unclosedQuote
	case slices.ContainsFunc(r.cells, cell.isFilled):
		return wrongWidth
	}
	return wholeRecord
}

// fitsHeader reports whether there is a cell for each column, and any others are empty.
func (r *Row) fitsHeader() bool {
	return len(r.cells) >= r.width && !slices.ContainsFunc(r.cells[r.width:], cell.isFilled)
}

func (r *Row) splitCells(record []byte, quotes quoting) (closed bool) {
	r.copied = r.copied[:r.copiedEnd]
	cells, separator := r.cells[:cap(r.cells)], r.separator
	for n, at := 0, 0; ; n++ {
		if n == len(cells) {
			cells = append(cells, cell{})
		}
		// Most cells are digits, whose value is had in the same pass that finds their end.
		c := &cells[n]
		number, end := readDigits(record, at)
		c.isNumber = end > at && (end == len(record) || record[end] == separator)
		if c.isNumber {
			c.text, c.number = record[at:end], number
		} else {
			text, rest, closed := r.cutText(record[at:], quotes)
			if !closed {
				r.cells = cells[:n]
				return false
			}
			c.text, end = text, len(record)-len(rest)
		}
		if end == len(record) {
			r.cells = cells[:n+1]
			return true
		}
		at = end + 1
	}
}

// cutText returns the first cell of s, and the rest from its separator on.
func (r *Row) cutText(s []byte, quotes quoting) (text, rest []byte, closed bool) {
	s = trimLeadingSpaces(s)
	if len(s) > 0 && s[0] == '"' {
		return r.cutQuoted(s[1:], quotes)
	}
	if end := bytes.IndexByte(s, r.separator); end >= 0 {
		return s[:end], s[end:], true
	}
	return s, nil, true
}

// cutQuoted reads up to the quote that stands before a separator or the end.
func (r *Row) cutQuoted(s []byte, quotes quoting) (text, rest []byte, closed bool) {
	start := len(r.copied)
	for {
		quote := bytes.IndexByte(s, '"')
		if quote < 0 {
			return nil, nil, false
		}
		rest = trimLeadingSpaces(s[quote+1:])
		closed = len(rest) == 0 || rest[0] == r.separator
		switch {
		case closed && len(r.copied) == start:
			return s[:quote], rest, true
		case closed:
			r.copied = append(r.copied, s[:quote]...)
			return r.copied[start:], rest, true
		}
		r.copied = append(r.copied, s[:quote+1]...)
		s = s[quote+1:]
		if quotes == doubledQuotes && s[0] == '"' {
			s = s[1:]
		}
	}
}

func trimLeadingSpaces(s []byte) []byte {
	for len(s) > 0 && s[0] == ' ' {
		s = s[1:]
	}
	return s
}

// readDigits returns the value and the end of the digits at a position, up to the 19
// that fit a uint64. It takes eight at a time, since timestamps are long.
func readDigits(s []byte, at int) (value int64, end int) {
	const (
		maxDigits = 19
		ones      = 0x0101010101010101
	)
	limit := min(len(s), at+maxDigits)
	for end = at; end+8 <= limit; end += 8 {
		word := binary.LittleEndian.Uint64(s[end:]) ^ ones*'0'
		if (word|(word+ones*(0x80-10)))&(ones*0x80) != 0 { // some byte is above 9
			break
		}
		// Add the digits up in pairs, fours and eights.
		word = (word*10 + word>>8) & 0x00ff00ff00ff00ff
		word = (word*100 + word>>16) & 0x0000ffff0000ffff
		word = (word*10000 + word>>32) & 0xffffffff
		value = value*1e8 + int64(word)
	}
	for ; end < limit && s[end]-'0' <= 9; end++ {
		value = value*10 + int64(s[end]-'0')
	}
	return value, end
}
