package sqlite

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
)

// A NullInt is an integer column that may hold no integer.
type NullInt int64

// Null is the NullInt of a column that is absent, NULL or of another type.
const Null NullInt = math.MinInt64

// Or returns the integer, or fallback if there is none.
func (n NullInt) Or(fallback int64) int64 {
	if n == Null {
		return fallback
	}
	return int64(n)
}

// A NullFloat is a real column that may be NULL. SQLite itself stores no NaN.
type NullFloat float64

// Valid reports whether there is a number.
func (f NullFloat) Valid() bool { return !math.IsNaN(float64(f)) }

// A filter narrows a scan. The zero value keeps every row.
type filter struct {
	column, condition string // a condition on one column
	// listed are the columns that fill a row's array, as in [Table.Listing].
	listed []string
}

// wordSize is the unit in which a slot counts.
const wordSize = 8

// A field is one column of a row struct.
type field struct {
	names    []string // the first that the table has is read; none for an array's element
	required bool
	slot
}

var storageOf = map[reflect.Type]storage{
	reflect.TypeFor[int64]():     intColumn,
	reflect.TypeFor[NullInt]():   nullIntColumn,
	reflect.TypeFor[float64]():   floatColumn,
	reflect.TypeFor[NullFloat](): nullFloatColumn,
	reflect.TypeFor[[]byte]():    textColumn,
}

// fieldsOf lists the columns of a row struct, through any structs within it.
func fieldsOf[Row any]() []field { return appendFields(nil, reflect.TypeFor[Row](), 0) }

func appendFields(fields []field, row reflect.Type, offset uintptr) []field {
	for f := range row.Fields() {
		if f.Type.Kind() == reflect.Struct {
			fields = appendFields(fields, f.Type, offset+f.Offset)
			continue
		}
		if f.Type.Kind() == reflect.Array && f.Type.Elem() == reflect.TypeFor[NullFloat]() {
			for i := range f.Type.Len() {
				fields = append(fields, field{slot: slot{storage: nullFloatColumn, word: int32((offset+f.Offset)/wordSize) + int32(i)}})
			}
			continue
		}
		storage, ok := storageOf[f.Type]
		if !ok {
			panic("sqlite: a row cannot hold a " + f.Type.String())
		}
		names, option, _ := strings.Cut(f.Tag.Get("sql"), ",")
		fields = append(fields, field{
			names:    strings.Split(cmp.Or(names, f.Name), "|"),
			required: option == "required",
			slot:     slot{storage: storage, word: int32((offset + f.Offset) / wordSize)},
		})
	}
	return fields
}

// findColumn returns the position among columns of the first of names that is there, or -1.
func findColumn(columns []string, names ...string) int {
	for _, name := range names {
		if i := slices.Index(columns, strings.ToLower(name)); i >= 0 {
			return i
		}
	}
	return -1
}

// A MissingColumnError says that a table lacks a column without which its rows
// mean nothing.
type MissingColumnError struct{ Table, Column string }

func (e *MissingColumnError) Error() string {
	return fmt.Sprintf("table %s has no column %s", e.Table, e.Column)
}

// A placedColumn is a field of a row struct, with the table's column that fills it.
type placedColumn struct {
	position int // -1 if the table lacks it
	slot
}

// placeColumns finds each field of Row among a table's columns.
func placeColumns[Row any](table string, columns, listed []string) ([]placedColumn, error) {
	var placed []placedColumn
	for _, f := range fieldsOf[Row]() {
		if f.names == nil && len(listed) > 0 {
			f.names, listed = listed[:1], listed[1:]
		}
		position := findColumn(columns, f.names...)
		if position < 0 && f.required {
			return nil, &MissingColumnError{Table: table, Column: f.names[0]}
		}
		placed = append(placed, placedColumn{position: position, slot: f.slot})
	}
	return placed, nil
}

// rowQuery returns the query that reads a range of a table's row ids into Row.
func rowQuery[Row any](db *DB, table string, only filter) (query, error) {
	columns, err := db.columnNames(table)
	if err != nil {
		return query{}, err
	}
	placed, err := placeColumns[Row](table, columns, only.listed)
	if err != nil {
		return query{}, err
	}
	// With the last column first, SQLite parses a record's header in one go, and not
	// a step for each column. The absent ones come last, and cost it nothing.
	slices.SortStableFunc(placed, func(a, b placedColumn) int { return b.position - a.position })
	var q query
	var arguments []string
	for _, c := range placed {
		q.slots = append(q.slots, c.slot)
		if c.position >= 0 {
			arguments = append(arguments, quote(columns[c.position]))
		}
	}
	q.selected = len(arguments)
	q.sql = fmt.Sprintf("SELECT tc_row(%s) FROM %s NOT INDEXED WHERE _rowid_ BETWEEN ?1 AND ?2", strings.Join(arguments, ", "), quote(table))
	if only.column != "" {
		column := "NULL"
		if findColumn(columns, only.column) >= 0 {
			column = quote(only.column)
		}
		q.sql += " AND " + column + " " + only.condition
	}
	return q, nil
}

// selectAll runs a query with a small result. list has an expression for each
// field of Row.
func selectAll[Row any](db *DB, list, from string, each func(*Row)) error {
	return selectFrom(db, list, from, 0, each)
}

// selectFrom is selectAll with a value for the parameter ?1.
func selectFrom[Row any](db *DB, list, from string, parameter int64, each func(*Row)) error {
	const rowLimit = 1 << 20
	q := query{sql: "SELECT tc_row(" + list + ") FROM " + from}
	for _, f := range fieldsOf[Row]() {
		q.slots = append(q.slots, f.slot)
	}
	q.selected = len(q.slots)
	c, err := db.take()
	if err != nil {
		return err
	}
	defer db.give(c)
	rows, err := read[Row](c, q, parameter, 0, rowLimit)
	for i := range rows {
		each(&rows[i])
	}
	return err
}
