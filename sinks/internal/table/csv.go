package table

import (
	"strings"

	"github.com/traceconvert/trace-convert/internal/human"
)

// printCSV prints one table bare, and each of several below a line with its key.
func printCSV(w textWriter, d *Document) {
	for n, t := range d.Tables {
		if n > 0 {
			w.put("\n")
		}
		if len(d.Tables) > 1 {
			w.put("# ", t.Key, "\n")
		}
		for i, c := range t.Columns {
			w.put(commaBefore(i), c.Key)
		}
		w.put("\n")
		for row := range t.Shown {
			for i, c := range t.Columns {
				w.put(commaBefore(i), csvCell(t.Cell(row, i), c.Unit, d.IsTerminal))
			}
			w.put("\n")
		}
	}
}

// commaBefore returns what separates the item with this index from the one before.
func commaBefore(index int) string {
	if index == 0 {
		return ""
	}
	return ","
}

func csvCell(v Value, u Unit, isTerminal bool) string {
	if v.IsEmpty() {
		return ""
	}
	if !u.isText() {
		return v.exact(u)
	}
	text := v.text
	if isTerminal {
		text = human.Printable(text)
	}
	if startsLikeFormula(text) {
		text = "'" + text
	}
	if strings.ContainsAny(text, "\",;\t\r\n") || strings.HasPrefix(text, "#") || strings.TrimSpace(text) != text {
		return `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
	}
	return text
}

// startsLikeFormula reports whether a spreadsheet would run the text.
func startsLikeFormula(text string) bool {
	text = strings.TrimLeft(text, " \n")
	return text != "" && strings.ContainsAny(text[:1], "=+-@\t\r")
}
