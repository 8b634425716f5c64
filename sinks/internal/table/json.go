package table

import (
	"bufio"
	"cmp"
	"fmt"
	"strings"

	"github.com/traceconvert/trace-convert/internal/human"
	"github.com/traceconvert/trace-convert/sinks/internal/jsontext"
)

// printJSON prints a row on each line, so that a saved file compares well in a repository.
func printJSON(w textWriter, d *Document) {
	w.put("{")
	for _, f := range d.Fields {
		w.put(`"`, f.Key, `":`, cmp.Or(f.json, jsonCell(f.Value, f.Unit)), ",")
	}
	w.put(`"reports":{`)
	for n, t := range d.Tables {
		w.put(commaBefore(n), "\n", `"`, t.Key, `":`)
		printJSONRows(w, t)
	}
	w.put("\n}}\n")
}

func printJSONRows(w textWriter, t *Table) {
	w.put("[")
	for row := range t.Shown {
		w.put(commaBefore(row), "\n{")
		for i, c := range t.Columns {
			w.put(commaBefore(i), `"`, c.Key, `":`, jsonCell(t.Cell(row, i), c.Unit))
		}
		w.put("}")
	}
	w.put("\n]")
}

// ListField returns the field whose value is an array of texts.
func ListField(key string, texts []string) Field {
	var cells []string
	for _, text := range texts {
		cells = append(cells, jsonCell(String(text), Text))
	}
	return Field{Key: key, json: "[" + strings.Join(cells, ",") + "]"}
}

// RowsField returns the field whose value is the array of a small table's rows.
func RowsField(key string, t *Table) Field {
	var text strings.Builder
	buffer := bufio.NewWriter(&text)
	printJSONRows(textWriter{buffer: buffer}, t)
	_ = buffer.Flush() // a strings.Builder does not fail
	return Field{Key: key, json: text.String()}
}

func jsonCell(v Value, u Unit) string {
	if v.IsEmpty() {
		return "null"
	}
	if !u.isText() {
		return v.exact(u)
	}
	// JSON allows some control characters as they are, and a terminal would obey them.
	escaped := jsontext.Escape(v.text)
	var b strings.Builder
	b.Grow(len(escaped) + 2)
	b.WriteByte('"')
	for _, r := range escaped {
		if r > '~' && human.IsControl(r) {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	b.WriteByte('"')
	return b.String()
}
