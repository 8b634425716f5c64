package synth

import (
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	_ "github.com/mattn/go-sqlite3" // the driver
)

// OpenDatabase opens an SQLite file with database/sql.
func OpenDatabase(path, parameters string) (*sql.DB, error) {
	abs, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	db, err := sql.Open("sqlite3", (&url.URL{Scheme: "file", Path: abs, RawQuery: parameters}).String())
	if err == nil {
		db.SetMaxOpenConns(1)
	}
	return db, err
}

// Exec runs SQL on a database, which tests use to damage or extend a generated one.
func Exec(path, statements string) error {
	db, err := OpenDatabase(path, "_sync=0")
	if err != nil {
		return err
	}
	_, err = db.Exec(statements)
	return errors.Join(err, db.Close())
}

// A database is an SQLite file being filled. It keeps its first error.
type database struct {
	db     *sql.DB
	tables []*table
	err    error
}

func createDatabase(path string) *database {
	d := &database{}
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		d.err = err
	}
	if d.err == nil {
		d.db, d.err = OpenDatabase(path, "_journal=OFF&_sync=0")
	}
	d.exec("BEGIN")
	return d
}

func (d *database) exec(statement string) {
	if d.err == nil {
		if _, err := d.db.Exec(statement); err != nil {
			d.err = fmt.Errorf("%.80s: %w", statement, err)
		}
	}
}

// close writes the last rows, and then runs the given statements.
func (d *database) close(statements ...string) error {
	for _, t := range d.tables {
		t.flush()
	}
	for _, s := range append(statements, "COMMIT") {
		d.exec(s)
	}
	if d.db == nil {
		return d.err
	}
	return errors.Join(d.err, d.db.Close())
}

// A table gathers rows as the text of one INSERT, which is several times faster
// than binding each value through database/sql.
type table struct {
	d      *database
	insert string
	values []byte
}

// into returns the way to add rows with these columns to a table.
func (d *database) into(name, columns string) *table {
	t := &table{d: d, insert: fmt.Sprintf("INSERT INTO %s (%s) VALUES ", name, columns)}
	d.tables = append(d.tables, t)
	return t
}

// add appends a row of integers.
func (t *table) add(values ...int64) { t.addWith("", values...) }

// addWith appends a row that begins with SQL literals and goes on with integers.
func (t *table) addWith(literals string, values ...int64) {
	t.values = append(append(t.values, ",("...), literals...)
	for i, v := range values {
		if i > 0 || literals != "" {
			t.values = append(t.values, ',')
		}
		t.values = strconv.AppendInt(t.values, v, 10)
	}
	if t.values = append(t.values, ')'); len(t.values) > 32<<10 {
		t.flush()
	}
}

func (t *table) flush() {
	if len(t.values) > 0 {
		t.d.exec(t.insert + string(t.values[1:]))
		t.values = t.values[:0]
	}
}

// text returns the literal of a string, which may hold any bytes.
func text(s string) string {
	if strings.ContainsRune(s, 0) {
		return fmt.Sprintf("CAST(x'%x' AS TEXT)", s)
	}
	return "'" + strings.ReplaceAll(s, "'", "''") + "'"
}

// A stringTable numbers strings as they come.
type stringTable struct {
	rows *table // of text and id
	ids  map[string]int64
}

func (s *stringTable) id(value string) int64 {
	id, ok := s.ids[value]
	if !ok {
		id = int64(len(s.ids))
		s.ids[value] = id
		s.rows.addWith(text(value), id)
	}
	return id
}
