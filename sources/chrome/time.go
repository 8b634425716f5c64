package chrome

import (
	"bytes"
	"errors"
	"math"
	"math/bits"
	"strconv"

	"github.com/traceconvert/trace-convert/sources/internal/jsonscan"
)

const (
	nsDecimals     = 3 // of a microsecond
	maxNanoseconds = math.MaxInt64 / 2
)

// readTime reads microseconds as nanoseconds.
func readTime(s *jsonscan.Scanner) (ns int64, ok bool) {
	digits, decimals, isPlain := s.PlainDecimal()
	switch {
	case !isPlain:
		return nanoseconds(s.Text())
	case decimals > nsDecimals:
		unit := jsonscan.PowersOfTen[decimals-nsDecimals]
		return int64((digits + unit/2) / unit), true
	}
	overflow, exact := bits.Mul64(digits, jsonscan.PowersOfTen[nsDecimals-decimals])
	return int64(exact), overflow == 0 && exact <= maxNanoseconds
}

// nanoseconds parses microseconds. It keeps to integers, since a float64 cannot
// hold Unix time to the nanosecond. An exponent only moves the point, so it costs nothing.
func nanoseconds(text []byte) (ns int64, ok bool) {
	const maxDigits = 19
	text, negative := bytes.CutPrefix(text, []byte("-"))
	mantissa, exponent, ok := cutExponent(text)
	whole, fraction, _ := bytes.Cut(mantissa, []byte("."))
	if !ok || len(whole) == 0 || !isDigits(whole) || !isDigits(fraction) {
		return 0, false
	}
	var room [32]byte
	digits := bytes.TrimLeft(append(append(room[:0], whole...), fraction...), "0")
	length := int64(len(digits)-len(fraction)+nsDecimals) + exponent // of the whole nanoseconds
	switch {
	case len(digits) == 0 || length < 0:
		return 0, true
	case length > maxDigits:
		return 0, false
	}
	var rounded uint64
	for i := range int(length) {
		rounded *= 10
		if i < len(digits) {
			rounded += uint64(digits[i] - '0')
		}
	}
	if int(length) < len(digits) && digits[length] >= '5' {
		rounded++
	}
	if negative {
		return -int64(rounded), rounded <= maxNanoseconds
	}
	return int64(rounded), rounded <= maxNanoseconds
}

// cutExponent splits a number at its e. An exponent beyond 32 bits becomes the nearest within them.
func cutExponent(text []byte) (mantissa []byte, exponent int64, ok bool) {
	at := bytes.IndexAny(text, "eE")
	if at < 0 {
		return text, 0, true
	}
	exponent, err := strconv.ParseInt(string(text[at+1:]), 10, 32)
	return text[:at], exponent, err == nil || errors.Is(err, strconv.ErrRange)
}

func isDigits(text []byte) bool {
	for _, c := range text {
		if c-'0' > 9 {
			return false
		}
	}
	return true
}
