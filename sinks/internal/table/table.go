// Package table holds reports as typed tables, prints them for people and for
// programs, and reads saved ones back. It knows nothing of traces.
package table

import (
	"cmp"
	"slices"
)

// A Column describes one column of a table.
type Column struct {
	// Key is the column's name for programs, and Title its name for people.
	Key, Title string
	Unit       Unit
	// Optional columns are dropped, from the right, when a terminal is too narrow.
	Optional bool
	// DataOnly columns are in CSV and JSON, but not on the screen or in Markdown.
	DataOnly bool
	// KeepsNumbers says that a name which is shortened gives up its words before its numbers.
	// A range's numbers say which layer or which size of batch it is.
	KeepsNumbers bool
	// IsCode says that a name is a line of code. It gets more room, and is only ever cut at its end.
	IsCode bool
}

// A Table is the rows and columns of one report.
type Table struct {
	// Key is the report's name for programs, and Title its name for people.
	Key, Title string
	Columns    []Column
	// Rows is the number of rows, and Shown the number of them to print.
	Rows, Shown int
	// NameWidth, if positive, is the room for a name in Markdown.
	NameWidth int
	// Spread returns the spread of a row. It is nil if the rows have none.
	Spread func(row int) Spread

	// cells has a function for each column. A cell is worked out when it is asked
	// for, so that a row which is not shown costs no median.
	cells []func(row int) Value
}

// Cell returns the value in a row and a column, both counted from 0.
func (t *Table) Cell(row, column int) Value { return t.cells[column](row) }

// Get returns a row's value in the column that has c's key. It is empty if there
// is no such column.
func (t *Table) Get(row int, c Column) Value {
	column := t.indexOf(c)
	if column < 0 {
		return Value{}
	}
	return t.Cell(row, column)
}

// indexOf returns the place of the column that has c's key, or -1.
func (t *Table) indexOf(c Column) int {
	return slices.IndexFunc(t.Columns, func(other Column) bool { return other.Key == c.Key })
}

// Limit shows only the first rows, if top is positive.
func (t *Table) Limit(top int) {
	if top > 0 {
		t.Shown = min(t.Rows, top)
	}
}

// SortBy puts the rows with the largest numbers in a column first. Equal ones keep their order.
func (t *Table) SortBy(c Column) {
	order := make([]int, t.Rows)
	numbers := make([]float64, t.Rows)
	for row := range order {
		order[row] = row
		numbers[row] = t.Get(row, c).Float()
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(numbers[b], numbers[a]) })
	for i, cell := range t.cells {
		t.cells[i] = func(row int) Value { return cell(order[row]) }
	}
	if spread := t.Spread; spread != nil {
		t.Spread = func(row int) Spread { return spread(order[row]) }
	}
}

// A Builder makes a table of rows of any type, a column at a time.
type Builder[Row any] struct {
	rows  []Row
	table *Table
}

// NewBuilder starts a table that has these rows and no columns.
func NewBuilder[Row any](rows []Row) *Builder[Row] {
	return &Builder[Row]{rows: rows, table: &Table{Rows: len(rows), Shown: len(rows)}}
}

// Add adds a column whose cells may be empty.
func (b *Builder[Row]) Add(c Column, cell func(Row) Value) {
	b.table.Columns = append(b.table.Columns, c)
	b.table.cells = append(b.table.cells, func(row int) Value { return cell(b.rows[row]) })
}

// AddString adds a column of text.
func (b *Builder[Row]) AddString(c Column, cell func(Row) string) {
	b.Add(c, func(row Row) Value { return String(cell(row)) })
}

// AddInt adds a column of integers.
func (b *Builder[Row]) AddInt(c Column, cell func(Row) int64) {
	b.Add(c, func(row Row) Value { return Int(cell(row)) })
}

// AddFloat adds a column of real numbers. Those that are not finite are empty.
func (b *Builder[Row]) AddFloat(c Column, cell func(Row) float64) {
	b.Add(c, func(row Row) Value { return Float(cell(row)) })
}

// Table returns the table with the columns that were added.
func (b *Builder[Row]) Table() *Table { return b.table }
