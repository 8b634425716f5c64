package sqlite

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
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

// A filter is a condition on one column. The zero value keeps every row.
type filter struct{ column, condition string }

// A query is SQL that passes its columns to tc_row, and how to store them.
type query struct {
	sql   string
	types []byte
}

// A field is one column of a row struct.
type field struct {
	names    []string // the first that the table has is read
	required bool
	storage  byte
}

var storageOf = map[reflect.Type]byte{
	reflect.TypeFor[int64]():     intColumn,
	reflect.TypeFor[NullInt]():   nullIntColumn,
	reflect.TypeFor[float64]():   floatColumn,
	reflect.TypeFor[NullFloat](): nullFloatColumn,
	reflect.TypeFor[[]byte]():    textColumn,
}

// fieldsOf lists the columns of a row struct, through any structs within it.
func fieldsOf(row reflect.Type) (fields []field) {
	for f := range row.Fields() {
		if f.Type.Kind() == reflect.Struct {
			fields = append(fields, fieldsOf(f.Type)...)
			continue
		}
		storage, ok := storageOf[f.Type]
		if !ok {
			panic("sqlite: a row cannot hold a " + f.Type.String())
		}
		names, option, _ := strings.Cut(f.Tag.Get("sql"), ",")
		fields = append(fields, field{strings.Split(cmp.Or(names, f.Name), "|"), option == "required", storage})
	}
	return fields
}

// column returns the field's expression in a table that has these columns.
func (f field) column(columns map[string]bool) (sql string, ok bool) {
	for _, name := range f.names {
		if columns[strings.ToLower(name)] {
			return quote(name), true
		}
	}
	return "NULL", !f.required
}

// A MissingColumnError says that a table lacks a column without which its rows
// mean nothing.
type MissingColumnError struct{ Table, Column string }

func (e *MissingColumnError) Error() string {
	return fmt.Sprintf("table %s has no column %s", e.Table, e.Column)
}

// rowQuery returns the query that reads a range of a table's row ids into Row.
func rowQuery[Row any](db *DB, table string, only filter) (query, error) {
	columns, err := db.Columns(table)
	if err != nil {
		return query{}, err
	}
	var q query
	var list []string
	for _, f := range fieldsOf(reflect.TypeFor[Row]()) {
		column, ok := f.column(columns)
		if !ok {
			return query{}, &MissingColumnError{table, f.names[0]}
		}
		list, q.types = append(list, column), append(q.types, f.storage)
	}
	q.sql = fmt.Sprintf("SELECT tc_row(%s) FROM %s NOT INDEXED WHERE _rowid_ BETWEEN ?1 AND ?2", strings.Join(list, ", "), quote(table))
	if only.column != "" {
		column, _ := field{names: []string{only.column}}.column(columns)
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
	for _, f := range fieldsOf(reflect.TypeFor[Row]()) {
		q.types = append(q.types, f.storage)
	}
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
