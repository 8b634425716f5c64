// Package table prints reports, for people and for programs.
package table

import (
	"bufio"
	"io"
	"math"
	"strconv"

	"github.com/traceconvert/trace-convert/internal/human"
)

// A Unit says what a column holds, and so how it is written.
type Unit int

// The units.
const (
	Text     Unit = iota
	Name          // text that may be shortened to fit a terminal
	Number        // an integer that counts nothing, such as a pid
	Count         // Int
	Time          // Int, in the trace's unit
	MeanTime      // Float, in the trace's unit
	Percent       // Float
	Share         // a Percent that a terminal shows with a bar
	Change        // a Percent with a sign
	Bytes         // Int
	Rate          // Float, in GB/s
)

// A Value is one cell. The zero value is an empty cell.
type Value struct {
	text   string
	whole  int64
	real   float64
	filled bool
}

// String returns a cell of text.
func String(s string) Value { return Value{text: s, filled: true} }

// Int returns the cell of an integer.
func Int(n int64) Value { return Value{whole: n, real: float64(n), filled: true} }

// Float returns the cell of a number, which is empty unless the number is finite.
func Float(v float64) Value { return Value{real: v, filled: !math.IsNaN(v) && !math.IsInf(v, 0)} }

// Ratio returns the cell of a/b in percent.
func Ratio(a, b int64) Value { return Float(100 * float64(a) / float64(b)) }

// A Column says how to get one cell of a row.
type Column[Row any] struct {
	// Key is the column's name for programs, and Title for people. Without a title
	// only programs get it. A title that ends in ? goes first on a narrow terminal.
	Key, Title string
	Unit       Unit
	Cell       func(Row) Value
}

// Col returns a column.
func Col[Row any](key, title string, unit Unit, cell func(Row) Value) Column[Row] {
	return Column[Row]{key, title, unit, cell}
}

// A Table is one report. Its cells are worked out as they are printed.
type Table struct {
	// Key is the report's name for programs, and Title for people.
	Key, Title string
	// Rows is the number of rows, and Shown the number of them to print.
	Rows, Shown int
	columns     []Column[int]
}

// New returns a table of rows.
func New[Row any](key, title string, rows []Row, columns ...Column[Row]) *Table {
	t := &Table{Key: key, Title: title, Rows: len(rows), Shown: len(rows)}
	for _, c := range columns {
		t.columns = append(t.columns, Col(c.Key, c.Title, c.Unit, func(i int) Value { return c.Cell(rows[i]) }))
	}
	return t
}

// A Document is all that one command prints.
type Document struct {
	// Header is the first members of the JSON object.
	Header string
	// Summary is a line above the tables, for people.
	Summary string
	Tables  []*Table
	// Cycles says that times count cycles.
	Cycles bool
	// Width is that of the terminal. IsTerminal says that there really is one.
	Width      int
	IsTerminal bool
}

// Formats are the ways to print. The first is for terminals.
var Formats = []string{"table", "csv", "json", "markdown"}

// Print writes the document in one of the Formats.
func (d *Document) Print(w io.Writer, format string) error {
	out := bufio.NewWriterSize(w, 64<<10)
	p := printer{d, out}
	switch format {
	case "csv":
		p.csv()
	case "json":
		p.json()
	case "markdown":
		p.markdown()
	default:
		p.screen()
	}
	return out.Flush()
}

type printer struct {
	*Document
	out *bufio.Writer
}

// put writes. The writer keeps its first error for Flush.
func (p printer) put(texts ...string) {
	for _, text := range texts {
		_, _ = p.out.WriteString(text)
	}
}

func (u Unit) isText() bool { return u == Text || u == Name }

// exact returns a filled cell as programs get it.
func (v Value) exact(u Unit) string {
	switch u {
	case Text, Name:
		return v.text
	case MeanTime:
		return strconv.FormatFloat(v.real, 'f', 1, 64)
	case Percent, Share, Change, Rate:
		return strconv.FormatFloat(v.real, 'f', 3, 64)
	}
	return strconv.FormatInt(v.whole, 10)
}

// readable returns a cell as people get it.
func (d *Document) readable(v Value, u Unit) string {
	switch isTime := u == Time || u == MeanTime; {
	case !v.filled:
		return ""
	case u.isText():
		return human.Printable(v.text)
	case u == Count || isTime && d.Cycles:
		return human.Count(int64(math.Round(v.real)))
	case isTime:
		return human.Nanoseconds(v.real)
	case u == Change && v.real > 0:
		return "+" + strconv.FormatFloat(v.real, 'f', 1, 64) + "%"
	case u == Percent || u == Share || u == Change:
		return strconv.FormatFloat(v.real, 'f', 1, 64) + "%"
	case u == Bytes:
		return human.Bytes(v.whole)
	case u == Rate:
		return human.Bytes(int64(min(v.real, 1e9)*1e9)) + "/s"
	}
	return v.exact(u)
}
