package sqlite

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/lazy"
)

// An Undrawn is a table that a source knows and does not draw.
type Undrawn struct {
	Table string
	What  string // its rows in plain words, such as "CPU samples"
}

// SkipKnown lists the rows of tables as not drawn, in the given order.
func (db *DB) SkipKnown(in *event.Input, tables []Undrawn) error {
	for _, t := range tables {
		db.scanned[strings.ToLower(t.Table)] = true
		n, err := db.Count(t.Table)
		if err := cmp.Or(err, db.progress(0)); err != nil {
			return err
		}
		in.Skip(t.What, n)
	}
	return nil
}

// IgnoreLookups keeps tables out of [DB.AccountForRest] that only describe the
// machine or give names to numbers. A table with times is never one of them.
func (db *DB) IgnoreLookups(isLookup func(table string) bool) error {
	for _, table := range db.Unscanned() {
		if !isLookup(table) {
			continue
		}
		timed, err := db.isTimed(table)
		if err != nil {
			return err
		}
		db.scanned[strings.ToLower(table)] = !timed
	}
	return nil
}

// AccountForRest counts the rows of every table that was not scanned. A table
// with times is a loss unless known says that it is not drawn on purpose.
// Every source ends with it, since it also fails if rows have been zeroed.
func (db *DB) AccountForRest(in *event.Input, known func(table string) bool) error {
	if err := db.checkPages(); err != nil {
		return err
	}
	for _, table := range db.Unscanned() {
		n, err := db.Count(table)
		if err := cmp.Or(err, db.progress(0)); err != nil {
			return err
		}
		if n == 0 {
			continue
		}
		timed, err := db.isTimed(table)
		if err != nil {
			return err
		}
		if timed && !known(table) {
			in.Lose("rows of the unknown table "+table, n)
		} else {
			in.Skip(table, n)
		}
	}
	return nil
}

// timeColumn matches what profilers call a point in time, in lower case.
var timeColumn = lazy.Regexp(`^(start|started|begin|end|ended)(_?(at|time|ns|ts))?$|^(ts|time|time_?ns)$|timestamp(_?ns)?$`)

func (db *DB) isTimed(table string) (bool, error) {
	columns, err := db.columnNames(table)
	return slices.ContainsFunc(columns, timeColumn().MatchString), err
}

// CheckText counts a flaw if a name has a run of NUL bytes. In a long value, zeros can
// lie between the start of one row and the next, where nothing else notices them.
func CheckText(in *event.Input, text []byte) {
	if bytes.Contains(text, []byte("\x00\x00\x00\x00")) {
		in.Flaw("names with a run of NUL bytes")
	}
}
