// Package human formats numbers and text for people.
package human

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
)

// Count returns n with its thousands separated: "1,234,567".
func Count(n int64) string {
	s := strconv.FormatInt(n, 10)
	for i := len(s) - 3; i > 0 && s[i-1] != '-'; i -= 3 {
		s = s[:i] + "," + s[i:]
	}
	return s
}

// Plural returns a count and its noun: "1 event", "2 events".
func Plural(n int64, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return Count(n) + " " + noun + "s"
}

// Bytes returns a size to three digits, in powers of 1000: "3.26 MB".
func Bytes(n int64) string { return scaled(float64(n), "B", "kB", "MB", "GB", "TB") }

// Nanoseconds returns a time to three digits: "12.3 ms".
func Nanoseconds(ns float64) string { return scaled(ns, "ns", "µs", "ms", "s") }

// scaled returns v to three digits in the largest unit that suits it. Each unit is
// 1000 of the one before, and the first has no fractions.
func scaled(v float64, units ...string) string {
	i := 0
	for ; i < len(units)-1 && math.Abs(v) >= 999.5; i++ {
		v /= 1000
	}
	decimals := 0
	switch {
	case i == 0:
	case math.Abs(v) < 9.995:
		decimals = 2
	case math.Abs(v) < 99.95:
		decimals = 1
	}
	return fmt.Sprintf("%.*f %s", decimals, v, units[i])
}

// Printable escapes whatever in s could move a terminal's cursor, change its
// state or reorder its line.
func Printable(s string) string {
	s = strings.ToValidUTF8(s, "\uFFFD")
	if strings.IndexFunc(s, IsControl) < 0 {
		return s
	}
	var b strings.Builder
	for _, r := range s {
		if IsControl(r) {
			quoted := strconv.QuoteRuneToASCII(r)
			b.WriteString(quoted[1 : len(quoted)-1])
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// IsControl reports whether Printable escapes r.
func IsControl(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control)
}

// Command returns a command line as a user would type it into a shell.
func Command(words ...string) string {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-./:=,%+@", r)
	}
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word
		if word == "" || strings.ContainsFunc(word, special) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
