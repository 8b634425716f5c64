package sqlite

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/fault"
)

// Salvage is Open for a database that may be cut short or damaged. Its scans give every
// row that SQLite can still reach, and [DB.Account] says what they could not.
func Salvage(path string) (*DB, error) {
	cut := checkLength(path)
	if cut != nil && !fault.IsBroken(cut) {
		return nil, cut
	}
	return open(path, &damage{cut: cut})
}

// A damage lists the faults that salvaging has found.
type damage struct {
	cut    error    // nil unless the file is cut short
	tables []string // those that have lost rows
}

// tolerate notes a table's fault when salvaging, and otherwise returns it for the user.
func (db *DB) tolerate(table string, err error) error {
	if _, isSQLError := errors.AsType[sqlError](err); db.damage != nil && (isSQLError || errors.Is(err, errDamaged)) {
		if !slices.Contains(db.damage.tables, table) {
			db.damage.tables = append(db.damage.tables, table)
		}
		return nil
	}
	if errors.Is(err, errDamaged) {
		return fault.Salvageable(fmt.Errorf("%w, in table %s", err, table))
	}
	return err
}

// Account adds to an input what salvaging could not read.
func (db *DB) Account(in *event.Input) {
	const mostNamed = 8
	d := db.damage
	if d == nil || d.cut == nil && len(d.tables) == 0 {
		return
	}
	lost := "no table that we read has lost rows"
	if n := len(d.tables); n > mostNamed {
		lost = fmt.Sprintf("rows are lost from %s and %d more", strings.Join(d.tables[:mostNamed], ", "), n-mostNamed)
	} else if n > 0 {
		lost = "rows are lost from " + strings.Join(d.tables, ", ")
	}
	in.Warn("%v; %s, and all that is readable is kept", cmp.Or(d.cut, errDamaged), lost)
	in.Lose("unreadable parts of tables", int64(len(d.tables)))
}

// salvage is scan for a table whose tree may have lost branches. It reads up to each
// gap, and then searches for the first row behind it.
func salvage[Row any](db *DB, table string, only filter, each func(*Row)) error {
	q, err := rowQuery[Row](db, table, only)
	if err != nil {
		return err
	}
	q.sql += " AND +_rowid_ >= ?1" // a zeroed row has the id 0, wherever it is
	s := scanner[Row]{db: db, query: q, each: each}
	var c chunk[Row]
	defer s.release(&c)
	for from := int64(minRowID); ; {
		first, found := db.nextReadable(table, from)
		if !found {
			return nil
		}
		c.first = first
		s.read(&c)
		zeroed := db.zeroedWithin(table, rowIDRange{First: first, Last: chunkEnd(first)})
		switch {
		case c.err == nil && len(zeroed) == 0:
			err = s.deliver(&c)
		case c.conn != nil:
			err = s.readSingly(table, &c, zeroed)
		default:
			err = c.err
		}
		if err != nil || chunkEnd(first) == math.MaxInt64 {
			return err
		}
		from = chunkEnd(first) + 1
	}
}

// zeroedWithin returns the rows of the partly zeroed pages that hold any of ids.
func (db *DB) zeroedWithin(table string, ids rowIDRange) (zeroed []rowIDRange) {
	for _, z := range db.zeroed[strings.ToLower(table)] {
		if z.overlaps(ids) {
			zeroed = append(zeroed, z)
		}
	}
	return zeroed
}

// readSingly delivers each row of a damaged chunk that can be read by itself. It takes none
// from a partly zeroed page, where a row that looks whole may have lost some of its values.
func (s scanner[Row]) readSingly(table string, c *chunk[Row], zeroed []rowIDRange) error {
	c.rows = nil
	for i := range chunkEnd(c.first) - c.first + 1 {
		if slices.ContainsFunc(zeroed, rowIDRange{First: c.first + i, Last: c.first + i}.overlaps) {
			continue
		}
		rows, err := read[Row](c.conn, s.query, c.first+i, c.first+i, 1)
		if len(rows) > 0 {
			s.each(&rows[0])
		}
		if err := s.db.tolerate(table, err); err != nil {
			return err
		}
	}
	return s.db.progress(0)
}

// firstRowID returns the first row id that is at least from, if there is one.
func (db *DB) firstRowID(table string, from int64) (id int64, found bool, err error) {
	rows := "(SELECT _rowid_ AS id FROM " + quote(table) + " NOT INDEXED WHERE _rowid_ >= ?1 ORDER BY _rowid_ LIMIT 1)"
	err = selectFrom(db, "id", rows, from, func(r *struct{ ID int64 }) { id, found = r.ID, true })
	if found && id < from {
		err = errDamaged
	}
	return id, found && err == nil, err
}

// nextReadable is firstRowID across a gap. Its steps grow with the gap, since the table's
// last row id may be lost too.
func (db *DB) nextReadable(table string, from int64) (id int64, found bool) {
	id, found, err := db.firstRowID(table, from)
	if err == nil {
		return id, found
	}
	_ = db.tolerate(table, err)
	from = max(from, 0)
	for lost := from; lost < math.MaxInt64/2; {
		probe := lost + 1 + (lost-from)/16
		if _, _, err := db.firstRowID(table, probe); err != nil {
			lost = probe
			continue
		}
		behind := sort.Search(int(probe-lost), func(i int) bool {
			_, _, err := db.firstRowID(table, lost+1+int64(i))
			return err == nil
		})
		id, found, _ = db.firstRowID(table, lost+1+int64(behind))
		return id, found
	}
	return 0, false
}

// WholePages returns how much of a database of this size lies in whole pages. SQLite
// would fill the rest of a cut page with zeros, and so make up values.
func WholePages(header []byte, size int64) int64 {
	if len(header) < headerSize || pageSize(header) == 0 || size < pageSize(header) {
		return size
	}
	return size - size%pageSize(header)
}
