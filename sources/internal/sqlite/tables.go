package sqlite

import (
	"errors"
	"fmt"

	"github.com/traceconvert/trace-convert/convert/event"
)

// A Table is a table's name and what to do with its rows.
type Table struct {
	name string
	only filter
	scan func(*DB, filter) error
}

// Rows describes a table whose rows go to each, as in [Scan].
func Rows[Row any](name string, each func(*Row)) Table {
	return Table{name: name, scan: func(db *DB, only filter) error { return scanWhere(db, name, only, each) }}
}

// Where keeps only the rows whose column meets a condition in SQL, such as "= 1".
func (t Table) Where(column, condition string) Table {
	t.only.column, t.only.condition = column, condition
	return t
}

// Listing reads columns whose names are known only at run time, into the row's array of
// NullFloat. Those for which it has no room are not read.
func (t Table) Listing(columns []string) Table {
	t.only.listed = columns
	return t
}

// SpelledColumns returns a table's columns in their order, as its schema spells them.
func (db *DB) SpelledColumns(table string) (names []string, err error) {
	from := "pragma_table_info(" + literal(table) + ")"
	err = selectAll(db, "name", from, func(r *struct{ Name []byte }) { names = append(names, string(r.Name)) })
	return names, db.tolerate(table, err)
}

// ScanAll scans tables in turn. The rows of a table that lacks a required column
// are counted as a loss of the input. The rows can be trusted only once
// [DB.AccountForRest] has found no zeroed page.
func (db *DB) ScanAll(in *event.Input, tables ...Table) error {
	if db.damage != nil {
		if err := db.checkPages(); err != nil {
			return err
		}
	}
	for _, t := range tables {
		err := t.scan(db, t.only)
		if missing, ok := errors.AsType[*MissingColumnError](err); ok {
			var n int64
			n, err = db.Count(t.name)
			in.Lose(fmt.Sprintf("rows of table %s, which has no column %s", t.name, missing.Column), n)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Names returns the names of tables.
func Names(tables []Table) []string {
	names := make([]string, len(tables))
	for i, t := range tables {
		names[i] = t.name
	}
	return names
}

// A Span is the two columns of time that most tables have.
type Span struct {
	Start NullInt `sql:",required"`
	End   NullInt `sql:",required"`
}

// Emit records e with the span's times. A row without them is a loss: start and
// end are both 0 when the profiler collected none.
func (s Span) Emit(rec *event.Recorder, e event.Event) {
	if s.Start == Null || s.End == Null || s.Start == 0 && s.End == 0 {
		rec.Drop(e.Kind.String() + " records with no timestamps")
		return
	}
	e.Start, e.End = int64(s.Start), int64(s.End)
	rec.Emit(e)
}

// Instant returns the span of a point in time.
func Instant(t NullInt) Span { return Span{Start: t, End: t} }
