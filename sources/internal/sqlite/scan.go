package sqlite

import (
	"cmp"
	"math"
	"strings"

	"github.com/traceconvert/trace-convert/internal/parallel"
)

// chunkRows is the number of row ids that are read in one go.
const chunkRows = 4096

const minRowID = math.MinInt64

// Scan calls each with every row of a table, in row id order, one at a time.
// A table that does not exist has no rows. The row is valid during the call only.
//
// Each field of Row is an int64, NullInt, float64, NullFloat or []byte, or a struct of such
// fields. It is read from the column of its name, in any letter case. The tag
// `sql:"a|b,required"` gives other names, of which the first that exists is
// read. A column that is not required may be absent, and then reads as NULL:
// zero, Null or no bytes.
func Scan[Row any](db *DB, table string, each func(*Row)) error {
	return scanWhere(db, table, filter{}, each)
}

func scanWhere[Row any](db *DB, table string, only filter, each func(*Row)) error {
	db.scanned[strings.ToLower(table)] = true
	if !db.Has(table) {
		return nil
	}
	if db.damage != nil {
		return db.tolerate(table, salvage(db, table, only, each))
	}
	return db.tolerate(table, scan(db, table, only, each))
}

func scan[Row any](db *DB, table string, only filter, each func(*Row)) error {
	ids, err := db.allRowIDs(table)
	if err != nil || ids.isEmpty() {
		return err
	}
	q, err := rowQuery[Row](db, table, only)
	if err != nil {
		return err
	}
	s := scanner[Row]{db: db, query: q, each: each}
	if chunkEnd(ids.First) < ids.Last {
		s.tree = openTree[Row](db, table, only)
		defer s.tree.close()
		return s.scanInParallel(table, ids)
	}
	whole := chunk[Row]{first: ids.First}
	defer s.release(&whole)
	s.read(&whole)
	return s.deliver(&whole)
}

func chunkEnd(first int64) int64 { return min(first, math.MaxInt64-chunkRows+1) + chunkRows - 1 }

// A rowIDRange is the first and the last id of some rows.
type rowIDRange struct{ First, Last int64 }

func (r rowIDRange) isEmpty() bool { return r.First > r.Last }

func (r rowIDRange) overlaps(other rowIDRange) bool {
	return r.First <= other.Last && other.First <= r.Last
}

// allRowIDs returns the range of a table's row ids.
func (db *DB) allRowIDs(table string) (rowIDRange, error) {
	if ids, ok := db.bounds[table]; ok {
		return ids, nil
	}
	ids, err := db.rowIDs(table, minRowID)
	if err == nil {
		db.bounds[table] = ids
	}
	return ids, err
}

// rowIDs returns the range of a table's row ids that are at least from.
func (db *DB) rowIDs(table string, from int64) (rowIDRange, error) {
	ids := rowIDRange{First: math.MaxInt64, Last: math.MinInt64}
	rows := "(SELECT _rowid_ AS id FROM " + quote(table) + " NOT INDEXED WHERE _rowid_ >= ?1 ORDER BY _rowid_"
	err := selectFrom(db, "a.id, b.id", rows+" LIMIT 1) a, "+rows+" DESC LIMIT 1) b", from, func(r *rowIDRange) { ids = *r })
	return ids, err
}

// A chunk is a range of row ids, read from the file's pages or through a connection of its own.
type chunk[Row any] struct {
	pages treeReader[Row]
	conn  *conn
	first int64
	rows  []Row
	err   error
}

// A scanner reads the chunks of one table, and gives their rows to each.
type scanner[Row any] struct {
	db    *DB
	query query
	tree  *tree // nil if all chunks are left to SQLite
	each  func(*Row)
}

// scanInParallel reads chunks on all cores, and delivers them in order.
func (s scanner[Row]) scanInParallel(table string, ids rowIDRange) (err error) {
	used := map[*chunk[Row]]bool{}
	defer func() {
		for c := range used {
			s.release(c)
		}
	}()
	chunks := parallel.NewOrdered(s.read, s.deliver)
	defer func() { err = cmp.Or(chunks.Close(), err) }()
	for first := ids.First; first <= ids.Last; {
		err := chunks.Submit(func(c *chunk[Row]) {
			used[c] = true
			c.first = first
		})
		if err != nil || chunkEnd(first) >= ids.Last {
			return err
		}
		// Row ids can have gaps of any size, so ask where the next one is.
		from := chunkEnd(first) + 1
		rest, err := s.db.rowIDs(table, from)
		if err != nil {
			return err
		}
		if rest.First < from {
			return errDamaged
		}
		first = rest.First
	}
	return nil
}

func (s scanner[Row]) read(c *chunk[Row]) {
	if s.tree != nil && c.pages.read(s.tree, rowIDRange{First: c.first, Last: chunkEnd(c.first)}) {
		c.rows, c.err = c.pages.rows, nil
		return
	}
	if c.conn == nil {
		c.conn, c.err = s.db.take()
		if c.err != nil {
			return
		}
	}
	c.rows = nil // the collector must not see C's memory move
	c.rows, c.err = read[Row](c.conn, s.query, c.first, chunkEnd(c.first), chunkRows)
}

func (s scanner[Row]) deliver(c *chunk[Row]) error {
	if c.err != nil {
		return c.err
	}
	for i := range c.rows {
		s.each(&c.rows[i])
	}
	return s.db.progress(len(c.rows))
}

func (s scanner[Row]) release(c *chunk[Row]) {
	if c.conn != nil {
		s.db.give(c.conn)
	}
	c.conn, c.rows = nil, nil
}
