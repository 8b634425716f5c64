// Package sqlite scans the tables of a profiler's database into structs.
//
// nvprof, Nsight Systems and rocpd are all tables of timed rows. A source
// describes a table by a struct, whose fields name the columns, and a function
// that makes an event of a row.
package sqlite

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/traceconvert/trace-convert/internal/fault"
	_ "github.com/traceconvert/trace-convert/sources/internal/sqlite/needscgo" // fails first, and clearly
)

// A DB is a database that is open for reading. Nothing is written to its file,
// and no file is created beside it.
type DB struct {
	path, uri string
	roots     []tableRoot
	tables    []string
	exists    map[string]bool // by the name in lower case, as is scanned

	// These are remembered because, for a small table, preparing a query costs more than its rows.
	columns map[string][]string
	bounds  map[string]rowIDRange

	// Progress, if set, is called after each chunk of a scan with the rows read
	// and expected so far. Its error ends the scan.
	Progress func(done, total int64) error
	done     int64
	expected int64
	scanned  map[string]bool

	damage *damage // nil unless salvaging
	// zeroed has the rows of each partly zeroed page, by table. It is nil until checkPages.
	zeroed map[string][]rowIDRange
	sound  pageSet // pages in which scans have found no zeroed rows

	mu   sync.Mutex
	idle []*conn
}

// A tableRoot is the page at which a table's tree begins.
type tableRoot struct {
	table string
	page  int64
}

// Open opens the database at path. It ignores any journal beside the file.
func Open(path string) (*DB, error) {
	err := checkLength(path)
	if fault.IsBroken(err) {
		return nil, fault.Salvageable(err)
	} else if err != nil {
		return nil, err
	}
	return open(path, nil)
}

func open(path string, found *damage) (*DB, error) {
	uri, err := fileURI(path)
	if err != nil {
		return nil, err
	}
	db := &DB{
		path:    path,
		roots:   []tableRoot{{table: "sqlite_master", page: 1}},
		uri:     uri + "?immutable=1",
		damage:  found,
		exists:  map[string]bool{},
		columns: map[string][]string{},
		bounds:  map[string]rowIDRange{},
		scanned: map[string]bool{},
		sound:   newPageSet(path),
	}
	// A view or a virtual table is a program, which need never end.
	const tables = `sqlite_master WHERE type = 'table' AND rootpage > 0 AND name NOT LIKE 'sqlite\_%' ESCAPE '\'`
	type tableRow struct {
		Name     []byte
		RootPage int64
	}
	err = selectAll(db, "name, rootpage", tables, func(r *tableRow) {
		db.roots = append(db.roots, tableRoot{table: string(r.Name), page: r.RootPage})
		db.tables = append(db.tables, string(r.Name))
		db.exists[strings.ToLower(string(r.Name))] = true
	})
	if len(db.tables) > 0 {
		err = db.tolerate("sqlite_master", err)
	}
	if err != nil {
		db.Close()
		return nil, err
	}
	slices.Sort(db.tables)
	return db, nil
}

// Recover applies the journal or write-ahead log beside the database at path.
// It changes these files, so they must be copies.
func Recover(path string) error {
	uri, err := fileURI(path)
	if err != nil {
		return err
	}
	c, err := connect(uri, true)
	if err != nil {
		return err
	}
	defer c.close()
	return c.exec("SELECT count(*) FROM sqlite_master; PRAGMA journal_mode = DELETE")
}

func fileURI(path string) (string, error) {
	abs, err := filepath.Abs(path)
	if filepath.VolumeName(abs) != "" && !os.IsPathSeparator(abs[0]) {
		abs = "/" + abs // or a drive letter would be taken for a host
	}
	return (&url.URL{Scheme: "file", Path: filepath.ToSlash(abs)}).String(), err
}

// Close closes the database.
func (db *DB) Close() {
	for _, c := range db.idle {
		c.close()
	}
	db.idle = nil
}

// Tables returns the names of the real tables, sorted.
func (db *DB) Tables() []string { return db.tables }

// Has reports whether the database has a real table of this name.
func (db *DB) Has(table string) bool { return db.exists[strings.ToLower(table)] }

// Unscanned returns the tables that no scan has been asked for.
func (db *DB) Unscanned() []string {
	return slices.DeleteFunc(slices.Clone(db.tables), func(t string) bool { return db.scanned[strings.ToLower(t)] })
}

// Columns returns the set of a table's stored columns, in lower case.
func (db *DB) Columns(table string) (map[string]bool, error) {
	names, err := db.columnNames(table)
	columns := map[string]bool{}
	for _, name := range names {
		columns[name] = true
	}
	return columns, err
}

// columnNames returns a table's stored columns in their order, in lower case.
func (db *DB) columnNames(table string) ([]string, error) {
	names, ok := db.columns[table]
	if ok {
		return names, nil
	}
	from := "pragma_table_info(" + literal(table) + ")"
	err := selectAll(db, "name", from, func(r *struct{ Name []byte }) { names = append(names, strings.ToLower(string(r.Name))) })
	if err == nil {
		db.columns[table] = names
	}
	return names, db.tolerate(table, err)
}

// Count returns the number of rows in a table, or 0 if there is no such table.
func (db *DB) Count(table string) (n int64, err error) {
	if db.Has(table) {
		from := "(SELECT count(*) AS n FROM " + quote(table) + ")"
		err = selectAll(db, "n", from, func(r *struct{ N int64 }) { n = r.N })
	}
	return n, db.tolerate(table, err)
}

// Expect adds the rows of tables to the total that Progress is given.
func (db *DB) Expect(tables ...string) {
	for _, table := range tables {
		if !db.Has(table) {
			continue
		}
		// A fault here is the scan's to report.
		if ids, err := db.allRowIDs(table); err == nil && !ids.isEmpty() {
			db.expected += min(max(ids.Last-ids.First+1, 0), 1<<40)
		}
	}
}

// progress reports that more rows are read. Its error ends the work.
func (db *DB) progress(rows int) error {
	if db.Progress == nil {
		return nil
	}
	db.done += int64(rows)
	return db.Progress(db.done, db.expected)
}

func quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

func literal(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
