package table

import (
	"fmt"
	"strings"

	"github.com/traceconvert/trace-convert/internal/human"
	"github.com/traceconvert/trace-convert/sinks/internal/jsontext"
)

// csv prints one table bare, and each of several below a line with its name.
func (p printer) csv() {
	for n, t := range p.Tables {
		if n > 0 {
			p.put("\n")
		}
		if len(p.Tables) > 1 {
			p.put("# ", t.Key, "\n")
		}
		p.line(t, ",", "\n", func(c *Column[int]) string { return c.Key })
		for row := range t.Shown {
			p.line(t, ",", "\n", func(c *Column[int]) string { return p.csvCell(c.Cell(row), c.Unit) })
		}
	}
}

func (p printer) line(t *Table, separator, end string, cell func(*Column[int]) string) {
	for i := range t.columns {
		if i > 0 {
			p.put(separator)
		}
		p.put(cell(&t.columns[i]))
	}
	p.put(end)
}

func (p printer) csvCell(v Value, u Unit) string {
	if !v.filled {
		return ""
	}
	if !u.isText() {
		return v.exact(u)
	}
	text := v.text
	if p.IsTerminal {
		text = human.Printable(text)
	}
	// A spreadsheet would run a cell that starts like a formula.
	if start := strings.TrimLeft(text, " \n"); start != "" && strings.ContainsAny(start[:1], "=+-@\t\r") {
		text = "'" + text
	}
	if strings.ContainsAny(text, "\",;\t\r\n") || strings.HasPrefix(text, "#") || strings.TrimSpace(text) != text {
		return `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
	}
	return text
}

// json prints a row on each line, so that a saved file compares well in a repository.
func (p printer) json() {
	p.put("{", p.Header, `,"reports":{`)
	for n, t := range p.Tables {
		p.put(comma(n), "\n\"", t.Key, `":[`)
		for row := range t.Shown {
			p.put(comma(row), "\n{")
			p.line(t, ",", "}", func(c *Column[int]) string { return `"` + c.Key + `":` + jsonCell(c.Cell(row), c.Unit) })
		}
		p.put("\n]")
	}
	p.put("\n}}\n")
}

func comma(n int) string { return ","[:min(n, 1)] }

func jsonCell(v Value, u Unit) string {
	if !v.filled {
		return "null"
	}
	if !u.isText() {
		return v.exact(u)
	}
	// JSON allows some control characters as they are, and a terminal would obey them.
	var b strings.Builder
	for _, r := range jsontext.Escape(v.text) {
		if r > '~' && human.IsControl(r) {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return `"` + b.String() + `"`
}
