package csvscan

import (
	"bytes"
)

// A writer that never escapes can put `","` into its one column of free text. The other
// cells are plain, so they can be counted from both ends of the row, and what lies between
// them is the text.

// splitAroundFreeText cuts a record into cells in that way, and reports whether it could.
func (r *Row) splitAroundFreeText(record []byte) bool {
	start, isQuoted := r.findFreeText(record)
	if !isQuoted {
		return false
	}
	text := record[start+1:]
	end, found := r.findFreeTextEnd(text)
	if !found {
		return false
	}
	// With the text left out, the record splits as any other does.
	r.copied = append(r.copied[:r.copiedEnd], record[:start+1]...)
	r.copied = append(r.copied, text[end:]...)
	plain := r.copied[r.copiedEnd:]
	r.copiedEnd = len(r.copied)
	if !r.splitCells(plain, literalQuotes) || len(r.cells) != r.width {
		return false
	}
	r.cells[r.freeText] = cell{text: text[:end]}
	return true
}

// findFreeText returns where a record's free text begins, if it does so with a quote.
func (r *Row) findFreeText(record []byte) (start int, isQuoted bool) {
	if r.freeText == Absent {
		return 0, false
	}
	rest := record
	for range r.freeText {
		_, after, closed := r.cutText(rest, literalQuotes)
		if !closed || len(after) == 0 {
			return 0, false
		}
		rest = after[1:]
	}
	return len(record) - len(rest), len(rest) > 0 && rest[0] == '"'
}

// findFreeTextEnd returns the position of the quote that the rest of a record's cells follow.
func (r *Row) findFreeTextEnd(text []byte) (end int, found bool) {
	for range r.width - r.freeText - 1 {
		separator := bytes.LastIndexByte(text, r.separator)
		if separator < 0 || bytes.IndexByte(text[separator:], '\n') >= 0 {
			return 0, false
		}
		text = text[:separator]
	}
	return len(text) - 1, bytes.HasSuffix(text, []byte{'"'})
}
