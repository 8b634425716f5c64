// Package jsontext writes values as JSON, without allocating.
package jsontext

import (
	"math"
	"strconv"
)

// AppendInt appends an integer.
func AppendInt(b []byte, v int64) []byte {
	if v < 0 {
		return strconv.AppendInt(b, v, 10)
	}
	return AppendUint(b, uint64(v))
}

// AppendUint is strconv.AppendUint with a short cut for one digit, which most
// arguments are.
func AppendUint(b []byte, v uint64) []byte {
	if v < 10 {
		return append(b, byte('0'+v))
	}
	return strconv.AppendUint(b, v, 10)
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
