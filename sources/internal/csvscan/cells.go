package csvscan

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/traceconvert/trace-convert/internal/lazy"
	"github.com/traceconvert/trace-convert/sources/internal/jsonscan"
)

// Text returns a cell as it stands, or nothing if the column is Absent.
func (r *Row) Text(column int) []byte {
	if column == Absent {
		return nil
	}
	return r.cells[column].text
}

// Word returns a cell without the white space around it.
func (r *Row) Word(column int) []byte { return bytes.TrimSpace(r.Text(column)) }

// Int returns a cell's integer, or Absent if it is empty or the column is Absent. One
// above the range of int64 wraps, so that a uint64 survives.
func (r *Row) Int(column int) int64 {
	if column == Absent {
		return Absent
	}
	if c := &r.cells[column]; c.isNumber {
		return c.number
	}
	return r.formattedInt(r.Word(column))
}

// formattedInt is Int for a cell that is more than bare digits.
func (r *Row) formattedInt(word []byte) int64 {
	if len(word) == 0 {
		return Absent
	}
	if v, end := readDigits(word, 0); end == len(word) {
		return v
	}
	if v, ok := jsonscan.ParseInt(word); ok && (word[0] == '0' || !bytes.ContainsAny(word, "eE.")) {
		return v
	}
	if bytes.Contains(bytes.ToLower(word), []byte("e+")) {
		r.refuse(word, "which a spreadsheet has rounded")
		return Absent
	}
	v, ok := spreadsheetInt(string(word))
	if !ok {
		r.Fail("has %q where a whole number belongs", word)
	}
	return v
}

var groupedNumber = lazy.Regexp(`^\d{1,3}(?:[,. '’\x{a0}\x{202f}]\d{3})+$`)

// spreadsheetInt reads an integer with separators between the thousands, or with
// zeros after the point.
func spreadsheetInt(word string) (int64, bool) {
	if i := strings.LastIndexAny(word, ".,"); i > 0 && len(word)-i != len(".000") && strings.Trim(word[i+1:], "0") == "" {
		word = word[:i]
	}
	if groupedNumber().MatchString(word) {
		word = strings.Join(strings.FieldsFunc(word, func(r rune) bool { return r < '0' || r > '9' }), "")
	}
	v, err := strconv.ParseUint(word, 10, 64)
	return int64(v), err == nil
}

// Float returns a cell's number, which may have a decimal comma unless commas separate the cells.
func (r *Row) Float(column int) float64 {
	word := r.Word(column)
	if v, err := strconv.ParseFloat(string(word), 64); err == nil {
		return v
	}
	text := string(word)
	if r.separator != ',' && strings.Count(text, ",") == 1 {
		text = strings.ReplaceAll(strings.ReplaceAll(text, ".", ""), ",", ".")
	}
	v, err := strconv.ParseFloat(strings.Replace(text, "-nan", "nan", 1), 64)
	if err != nil {
		r.Fail("has %q where a number belongs", text)
	}
	return v
}
