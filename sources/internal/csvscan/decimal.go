package csvscan

import (
	"bytes"
	"fmt"
	"math"
	"math/big"
	"math/bits"
	"strconv"
	"strings"

	"github.com/traceconvert/trace-convert/internal/lazy"
)

// powersOfTen are those that fit an int64.
var powersOfTen = [...]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18}

// Scaled returns a cell's decimal number times unit, rounded to a whole number, with no
// floating point between. The value of an empty cell is Absent.
func (r *Row) Scaled(column int, unit int64) int64 {
	word := r.Word(column)
	if len(word) == 0 {
		return Absent
	}
	digits, end := readDigits(word, 0)
	decimals := 0
	if end > 0 && end < len(word) && word[end] == '.' && r.separator == ',' {
		fraction, fractionEnd := readDigits(word, end+1)
		decimals = fractionEnd - end - 1
		digits, end = digits*int64(powersOfTen[min(decimals, len(powersOfTen)-1)])+fraction, fractionEnd
	}
	if end == len(word) && end < len(powersOfTen) {
		divisor := powersOfTen[decimals]
		if high, low := bits.Mul64(uint64(digits), uint64(unit)); high == 0 && low < math.MaxInt64 {
			return int64((low + divisor/2) / divisor)
		}
	}
	return r.formattedScaled(word, unit)
}

var decimalNumber = lazy.Regexp(`^\+?(\d{0,40})(?:\.(\d{0,40}))?(?:[eE]([-+]?\d{1,3}))?$`)

// formattedScaled is Scaled for a number that is long, or that a spreadsheet has written.
func (r *Row) formattedScaled(word []byte, unit int64) int64 {
	text, isClear := r.withDecimalPoint(string(word), unit)
	if !isClear {
		r.refuse(word, "whose decimal point a spreadsheet may have taken for a thousands separator")
		return Absent
	}
	parts := decimalNumber().FindStringSubmatch(text)
	if parts == nil || parts[1]+parts[2] == "" {
		r.Fail("has %q where a number belongs", word)
		return Absent
	}
	exponent, _ := strconv.Atoi(parts[3]) // 0 if there is none
	if exponent > len(parts[2]) && bytes.ContainsRune(word, '+') {
		r.refuse(word, "which a spreadsheet has rounded")
		return Absent
	}
	number, _ := new(big.Rat).SetString(text) // the pattern has checked it
	number.Mul(number, big.NewRat(unit, 1))
	number.Add(number, big.NewRat(1, 2))
	whole := new(big.Int).Quo(number.Num(), number.Denom())
	if !whole.IsInt64() {
		r.Fail("has the number %s, which is too large", word)
		return Absent
	}
	return whole.Int64()
}

// withDecimalPoint returns a number with a point before its decimals, and nothing between its
// thousands. A number in a unit of 1 has no three decimals, so there "1.234" is a whole number.
func (r *Row) withDecimalPoint(word string, unit int64) (text string, isClear bool) {
	isMark := func(c rune) bool { return strings.ContainsRune(",. '’\u00a0\u202f", c) }
	withoutMarks := func(s string) string { return strings.Join(strings.FieldsFunc(s, isMark), "") }
	last := strings.LastIndexAny(word, ".,")
	isGrouped := groupedNumber().MatchString(word) && word[0] != '0'
	switch {
	case isGrouped && last < 0:
		return withoutMarks(word), true
	case last < 0:
		return word, true
	case isGrouped && strings.Count(word, word[last:last+1]) > 1:
		// Profilers write decimals in all larger units, and nvprof writes six zeros in this one.
		return withoutMarks(word), unit == 1 && !strings.HasSuffix(word, ".000.000")
	case isGrouped && last <= len("999") && (unit == 1 || word[last] == r.separator):
		return withoutMarks(word), unit == 1
	case groupedNumber().MatchString(word[:last]):
		return withoutMarks(word[:last]) + "." + word[last+1:], true
	}
	return word[:last] + "." + word[last+1:], true
}

// refuse ends the reading at a number that a spreadsheet has spoilt. This is no fault.Broken:
// the rows before it may be spoilt as well.
func (r *Row) refuse(word []byte, why string) {
	r.faultyRows = 0
	r.err = fmt.Errorf("line %d has the number %s, %s; convert the file that %s wrote", r.line, word, why, r.writer)
}
