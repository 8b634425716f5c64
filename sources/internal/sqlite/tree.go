package sqlite

import (
	"encoding/binary"
	"math"
	"os"
	"slices"
	"strings"
)

// This file and record.go are the fast path of a scan. SQLite's virtual machine takes a quarter
// of a conversion's time to hand over values that lie in the file almost as we want them. So
// the chunks of a large table are decoded straight from its pages. Only what is plain is taken:
// a chunk with an overflowing row, a value to convert or any damage is left to SQLite whole.

// A tree is the pages of one table, and how its records become rows.
type tree struct {
	file       *os.File
	pageSize   int
	usableSize int // what extensions leave of a page
	root       int64
	format     recordFormat
	sound      pageSet // the database's
}

// openTree returns the tree of a table, or nil if only SQLite can read it into Row.
func openTree[Row any](db *DB, table string, only filter) *tree {
	const reservedBytes, textEncoding, utf8 = 20, 56, 1 // in the header
	root := slices.IndexFunc(db.roots, func(r tableRoot) bool { return strings.EqualFold(r.table, table) })
	if root < 0 || only.column != "" {
		return nil
	}
	format, ok := newRecordFormat[Row](db, table, only.listed)
	if !ok {
		return nil
	}
	file, err := os.Open(db.path)
	if err != nil {
		return nil
	}
	t := &tree{file: file, root: db.roots[root].page, format: format, sound: db.sound}
	var header [headerSize]byte
	_, err = file.ReadAt(header[:], 0)
	t.pageSize = int(pageSize(header[:]))
	t.usableSize = t.pageSize - int(header[reservedBytes])
	if err != nil || t.pageSize < minPageSize || binary.BigEndian.Uint32(header[textEncoding:]) != utf8 {
		t.close()
		return nil
	}
	return t
}

func (t *tree) close() {
	if t != nil {
		_ = t.file.Close() // it was only read
	}
}

// A subtree is a page, and the row ids that its parent allows it.
type subtree struct {
	page int64
	ids  rowIDRange
}

// A treeReader reads chunks from a tree, and reuses its memory for each.
type treeReader[Row any] struct {
	*tree
	wanted  rowIDRange
	rows    []Row
	decoder recordDecoder
	levels  [maxDepth]struct {
		pages    []byte
		children []subtree
	}
}

// read sets r.rows to the rows with these ids, and reports whether all of them were plain.
func (r *treeReader[Row]) read(t *tree, wanted rowIDRange) bool {
	r.tree, r.wanted, r.rows = t, wanted, r.rows[:0]
	r.decoder.reset(&t.format)
	return r.readSubtrees([]subtree{{page: t.root, ids: rowIDRange{First: minRowID, Last: math.MaxInt64}}}, 0)
}

// readSubtrees reads the children of one page. Neighbours in the file take one call of the system.
func (r *treeReader[Row]) readSubtrees(list []subtree, depth int) bool {
	const mostBytes = 64 << 10
	if depth == maxDepth {
		return false
	}
	level := &r.levels[depth]
	for len(list) > 0 {
		n := 1
		for n < len(list) && n*r.pageSize < mostBytes && list[n].page == list[0].page+int64(n) {
			n++
		}
		level.pages = slices.Grow(level.pages[:0], n*r.pageSize+recordSlack)[:n*r.pageSize]
		if _, err := r.file.ReadAt(level.pages, (list[0].page-1)*int64(r.pageSize)); err != nil {
			return false
		}
		for i, s := range list[:n] {
			if !r.readPage(newPage(s.page, level.pages[i*r.pageSize:][:r.usableSize]), s.ids, depth) {
				return false
			}
			r.sound.add(s.page)
		}
		list = list[n:]
	}
	return true
}

func (r *treeReader[Row]) readPage(p page, ids rowIDRange, depth int) bool {
	switch {
	case len(p.cellOffsets()) == 0 || p.hasZeroedCells():
		return false
	case p.isLeaf():
		return r.readLeaf(p, ids)
	case p.isInterior():
		return r.readInterior(p, ids, depth)
	}
	return false
}

// readInterior reads the children that hold wanted rows. A cell is a child's page and its last id.
func (r *treeReader[Row]) readInterior(p page, ids rowIDRange, depth int) bool {
	children := r.levels[depth].children[:0]
	for offsets := p.cellOffsets(); len(offsets) >= 2; offsets = offsets[2:] {
		cell := p.cell(offsets)
		last, _ := varint(cell[4:])
		if last < ids.First || last >= ids.Last {
			return false
		}
		child := subtree{page: int64(binary.BigEndian.Uint32(cell)), ids: rowIDRange{First: ids.First, Last: last}}
		if child.ids.overlaps(r.wanted) {
			children = append(children, child)
		}
		ids.First = last + 1
	}
	if ids.overlaps(r.wanted) {
		children = append(children, subtree{page: p.lastChild(), ids: ids})
	}
	r.levels[depth].children = children
	return r.readSubtrees(children, depth+1)
}

// readLeaf adds a page's wanted rows. A cell is a record's length, its row id and the record.
func (r *treeReader[Row]) readLeaf(p page, ids rowIDRange) bool {
	longestWhole := uint64(r.usableSize - 35) // a longer record overflows into other pages
	for offsets := p.cellOffsets(); len(offsets) >= 2; offsets = offsets[2:] {
		cell := p.bytes[binary.BigEndian.Uint16(offsets):]
		length, n := varint(cell)
		id, m := varint(cell[n:])
		record := cell[n+m:]
		if id < ids.First || id > ids.Last || id == math.MaxInt64 || uint64(length) > min(longestWhole, uint64(len(record))) {
			return false
		}
		ids.First = id + 1
		if id < r.wanted.First || id > r.wanted.Last {
			continue
		}
		var blank Row
		r.rows = append(r.rows, blank)
		if !r.decoder.decode(record[:length], id, wordsOf(&r.rows[len(r.rows)-1])) {
			return false
		}
	}
	return true
}
