package table

import (
	"strings"
	"unicode/utf8"

	"github.com/mattn/go-runewidth"

	"github.com/traceconvert/trace-convert/internal/lazy"
)

const ellipsis = "…"

var (
	namespaces = lazy.Regexp(`(?:\w+::)+`)
	nonDigits  = lazy.Regexp(`\D+`)
)

// Shorten fits each of the column's names into a width. Names that differ still differ
// afterwards, unless they are code.
func (c Column) Shorten(names []string, width int) []string {
	if c.IsCode {
		short := make([]string, len(names))
		for i, name := range names {
			short[i] = runewidth.Truncate(name, width, ellipsis)
		}
		return short
	}
	fit := shorten
	if c.KeepsNumbers {
		fit = shortenAroundNumbers
	}
	return shortenDistinctly(names, width, fit)
}

// shortenAroundNumbers fits a name into a width by cutting the text between its numbers, the
// longest first. A name with too many numbers for that is shortened as any other.
func shortenAroundNumbers(name string, width int) string {
	// Each stretch keeps its last character, which is often the bracket or sign before a number.
	const leastStretch = 2
	short := name
	for limit := width; limit >= leastStretch && runewidth.StringWidth(short) > width; limit-- {
		short = nonDigits().ReplaceAllStringFunc(name, func(stretch string) string {
			if runewidth.StringWidth(stretch) <= limit {
				return stretch
			}
			_, size := utf8.DecodeLastRuneInString(stretch)
			last := stretch[len(stretch)-size:]
			return runewidth.Truncate(stretch, limit-runewidth.StringWidth(last), ellipsis) + last
		})
	}
	if runewidth.StringWidth(short) > width {
		return shorten(name, width)
	}
	return short
}

// shorten fits a name into a width. Of a C++ name it gives up the return type, the
// parameters, the namespaces and then ever more of the template arguments.
func shorten(name string, width int) string {
	fits := func() bool { return runewidth.StringWidth(name) <= width }
	if fits() {
		return name
	}
	name = strings.TrimPrefix(name, "void ")
	name = strings.ReplaceAll(name, "(anonymous namespace)::", "")
	if fits() {
		return name
	}
	if strings.HasSuffix(name, ")") {
		name = withoutReturnType(collapse(name, '(', ')', 1))
	}
	if fits() {
		return name
	}
	name = namespaces().ReplaceAllString(name, "")
	const deepest = 4
	for depth := deepest; depth > 1 && !fits(); depth-- {
		name = collapse(name, '<', '>', depth)
	}
	// A path differs from others at its end.
	excess := runewidth.StringWidth(name) - width
	if excess > 0 && strings.Count(name, "/") > 1 {
		return runewidth.TruncateLeft(name, excess+1, ellipsis)
	}
	return runewidth.Truncate(name, width, ellipsis)
}

// withoutReturnType drops a return type with template arguments, such as std::enable_if<…>::type.
func withoutReturnType(name string) string {
	level := 0
	for i, r := range name {
		switch {
		case r == '<':
			level++
		case r == '>':
			level--
		case r == ' ' && level == 0:
			if strings.Contains(name[:i], "<") && isAlphanumericAt(name, i+1) {
				return name[i+1:]
			}
			return name
		}
	}
	return name
}

// collapse replaces what is within brackets at a depth by an ellipsis.
func collapse(name string, opening, closing rune, depth int) string {
	var b strings.Builder
	level := 0
	for _, r := range name {
		if r == closing {
			level--
		}
		if level < depth {
			b.WriteRune(r)
		}
		if r == opening {
			level++
			if level == depth {
				b.WriteString(ellipsis)
			}
		}
	}
	return b.String()
}
