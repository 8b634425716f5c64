package table

import (
	"regexp"
	"strings"
	"sync"

	"github.com/mattn/go-runewidth"
)

var namespaces = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:\w+::)+`) })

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
		name = collapse(name, '(', ')', 1)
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
		return runewidth.TruncateLeft(name, excess+1, "…")
	}
	return runewidth.Truncate(name, width, "…")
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
				b.WriteRune('…')
			}
		}
	}
	return b.String()
}
