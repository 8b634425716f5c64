package chrome

import (
	"bytes"
	"math"
	"math/big"
	"math/bits"
	"slices"

	"github.com/traceconvert/trace-convert/sources/internal/jsonscan"
)

// readTime reads microseconds as nanoseconds.
func readTime(s *jsonscan.Scanner) (ns int64, ok bool) {
	const nsDecimals, maxNanoseconds = 3, math.MaxInt64 / 2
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
// hold Unix time to the nanosecond.
func nanoseconds(text []byte) (ns int64, ok bool) {
	const maxDigits = 16
	digits, negative := bytes.CutPrefix(text, []byte("-"))
	whole, fraction, _ := bytes.Cut(digits, []byte("."))
	if slices.ContainsFunc(digits, func(c byte) bool { return c|0x20 == 'e' }) {
		exact, ok := new(big.Float).SetPrec(128).SetString(string(text))
		if !ok || exact.MantExp(nil) > 53 {
			return 0, false
		}
		return nanoseconds(exact.Append(nil, 'f', 3))
	}
	if len(whole) == 0 || len(whole) > maxDigits {
		return 0, false
	}
	var rounded uint64
	for i := range len(whole) + 4 {
		digit := byte('0')
		if i < len(whole) {
			digit = whole[i]
		} else if i-len(whole) < len(fraction) {
			digit = fraction[i-len(whole)]
		}
		if digit-'0' > 9 {
			return 0, false
		}
		if i < len(whole)+3 {
			rounded = rounded*10 + uint64(digit-'0')
		} else if digit >= '5' {
			rounded++
		}
	}
	if negative {
		return -int64(rounded), rounded <= math.MaxInt64/2
	}
	return int64(rounded), rounded <= math.MaxInt64/2
}
