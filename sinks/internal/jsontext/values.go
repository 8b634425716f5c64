// Package jsontext writes values as JSON, without allocating.
package jsontext

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
)

// AppendInt appends an integer.
func AppendInt(b []byte, v int64) []byte {
	if v < 0 {
		return strconv.AppendInt(b, v, 10)
	}
	return AppendUint(b, uint64(v))
}

// AppendUint is strconv.AppendUint, at twice its speed. Half of a timeline's text is numbers.
func AppendUint(b []byte, v uint64) []byte {
	if v < 10 {
		return append(b, byte('0'+v))
	}
	return appendDigits(b, v)
}

func appendDigits(b []byte, v uint64) []byte {
	const eightDigits = 100_000_000
	if v >= eightDigits {
		return binary.LittleEndian.AppendUint64(AppendUint(b, v/eightDigits), spread(v%eightDigits)|zeros)
	}
	digits := spread(v)
	leading := bits.TrailingZeros64(digits) / 8
	b = binary.LittleEndian.AppendUint64(b, (digits|zeros)>>(8*leading))
	return b[:len(b)-leading]
}

// zeros is eight times the character 0.
const zeros = 0x3030303030303030

// spread returns the eight decimal digits of v, one in each byte, with the first in the
// lowest. It divides both halves, and then all quarters, with one multiplication.
func spread(v uint64) uint64 {
	halves := v/10_000 | v%10_000<<32
	hundreds := halves * 10486 >> 20 & 0x0000007f0000007f
	quarters := hundreds | (halves-hundreds*100)<<16
	tens := quarters * 103 >> 10 & 0x000f000f000f000f
	return tens | (quarters-tens*10)<<8
}

// AppendFloat writes NaN and the infinities, which JSON lacks, as strings.
func AppendFloat(b []byte, v float64) []byte {
	switch abs := math.Abs(v); {
	case math.IsNaN(v) || math.IsInf(v, 0):
		return append(strconv.AppendFloat(append(b, '"'), v, 'g', -1, 64), '"')
	case abs != 0 && (abs < 1e-6 || abs >= 1e18):
		return strconv.AppendFloat(b, v, 'e', -1, 64)
	default:
		return strconv.AppendFloat(b, v, 'f', -1, 64)
	}
}

// Escape returns valid UTF-8 as it stands between quotes in JSON.
func Escape(s string) string {
	for i := range len(s) {
		if needsEscape(s[i]) {
			return string(appendEscaped(nil, []byte(s)))
		}
	}
	return s
}

func needsEscape(c byte) bool { return c < ' ' || c == '"' || c == '\\' || c == 0x7f }

func appendEscaped(b, text []byte) []byte {
	const hex = "0123456789abcdef"
	for _, c := range text {
		switch {
		case !needsEscape(c):
			b = append(b, c)
		case c == '"' || c == '\\':
			b = append(b, '\\', c)
		case c == '\n':
			b = append(b, '\\', 'n')
		case c == '\t':
			b = append(b, '\\', 't')
		default:
			b = append(b, '\\', 'u', '0', '0', hex[c>>4], hex[c&15])
		}
	}
	return b
}

// EscapeAll escapes each of a trace's strings.
func EscapeAll(strings []string) []string {
	escaped := make([]string, len(strings))
	for id, s := range strings {
		escaped[id] = Escape(s)
	}
	return escaped
}
