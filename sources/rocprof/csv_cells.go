package rocprof

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/traceconvert/trace-convert/sources/internal/jsonscan"
)

func (t *csvTable) cell(column int) []byte {
	if column == absent {
		return nil
	}
	return t.cells[column]
}

func (t *csvTable) word(column int) []byte { return bytes.TrimSpace(t.cell(column)) }

// integer returns a cell's value, or absent if it is empty or there is no such column.
func (t *csvTable) integer(column int) int64 {
	cell := t.word(column)
	if len(cell) == 0 {
		return absent
	}
	if v, ok := jsonscan.ParseInt(cell); ok && (cell[0] == '0' || !bytes.ContainsAny(cell, "eE.")) {
		return v
	}
	if bytes.Contains(bytes.ToLower(cell), []byte("e+")) {
		t.err = fmt.Errorf("line %d has the number %s, which a spreadsheet has rounded; convert the file that rocprofv3 wrote", t.line, cell)
		return absent
	}
	v, ok := wholeNumber(string(cell))
	if !ok {
		t.fail("has %q where a whole number belongs", cell)
	}
	return v
}

var groupedNumber = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\d{1,3}(?:[,. '’\x{a0}\x{202f}]\d{3})+$`)
})

// wholeNumber reads an integer that a spreadsheet has formatted, with separators
// between the thousands or with zeros after the point.
func wholeNumber(cell string) (int64, bool) {
	if i := strings.LastIndexAny(cell, ".,"); i > 0 && len(cell)-i != len(".000") && strings.Trim(cell[i+1:], "0") == "" {
		cell = cell[:i]
	}
	if groupedNumber().MatchString(cell) {
		cell = strings.Join(strings.FieldsFunc(cell, func(r rune) bool { return r < '0' || r > '9' }), "")
	}
	v, err := strconv.ParseUint(cell, 10, 64)
	return int64(v), err == nil
}

// float returns a cell's value, which may have a decimal comma.
func (t *csvTable) float(column int) float64 {
	cell := string(t.word(column))
	if t.separator != ',' && strings.Count(cell, ",") == 1 {
		cell = strings.ReplaceAll(strings.ReplaceAll(cell, ".", ""), ",", ".")
	}
	v, err := strconv.ParseFloat(strings.Replace(cell, "-nan", "nan", 1), 64)
	if err != nil {
		t.fail("has %q where a number belongs", cell)
	}
	return v
}
