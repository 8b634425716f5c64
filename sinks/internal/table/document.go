package table

import (
	"bufio"
	"fmt"
	"io"

	"github.com/traceconvert/trace-convert/internal/human"
)

// A Document is all that one command prints.
type Document struct {
	// Fields are facts about the whole, for programs. JSON has them before the tables.
	Fields []Field
	// Summary is text above the tables, and Footer a line below them. Both are for people.
	// Each line of Summary is a statement of its own.
	Summary, Footer string
	Tables          []*Table
	// InCycles says that times count cycles, and not nanoseconds.
	InCycles bool
	// Width is that of the screen. IsTerminal says that the output really is one.
	Width      int
	IsTerminal bool
}

// A Field is a named value outside the tables.
type Field struct {
	Key   string
	Unit  Unit
	Value Value
	// json, if set, stands in place of the value.
	json string
}

// The names of the formats.
const (
	Screen   = "table"
	CSV      = "csv"
	JSON     = "json"
	Markdown = "markdown"
)

// printers has an entry for each format.
var printers = []struct {
	format string
	print  func(textWriter, *Document)
}{
	{format: Screen, print: printScreen},
	{format: CSV, print: printCSV},
	{format: JSON, print: printJSON},
	{format: Markdown, print: printMarkdown},
}

// Formats returns the names of the formats.
func Formats() []string {
	var names []string
	for _, p := range printers {
		names = append(names, p.format)
	}
	return names
}

// Print writes the document in one of the [Formats].
func (d *Document) Print(w io.Writer, format string) error {
	for _, p := range printers {
		if p.format == format {
			buffer := bufio.NewWriterSize(w, 64<<10)
			p.print(textWriter{buffer: buffer}, d)
			return buffer.Flush()
		}
	}
	return fmt.Errorf("unknown format %q", format)
}

// A textWriter writes text to a buffer, which keeps the first error for Flush.
type textWriter struct{ buffer *bufio.Writer }

func (w textWriter) put(texts ...string) {
	for _, text := range texts {
		_, _ = w.buffer.WriteString(text)
	}
}

// heading returns a table's title, and says if rows are left out.
func (t *Table) heading() string {
	if t.Shown < t.Rows {
		return fmt.Sprintf("%s (top %d of %s)", t.Title, t.Shown, human.Count(int64(t.Rows)))
	}
	return t.Title
}

// readableColumns returns the indexes of the columns that people get.
func (t *Table) readableColumns() []int {
	var indexes []int
	for i, c := range t.Columns {
		if !c.DataOnly {
			indexes = append(indexes, i)
		}
	}
	return indexes
}
