package sqlite

import (
	"encoding/binary"
	"errors"
	"io"
	"math"
	"os"
	"strings"

	"github.com/traceconvert/trace-convert/internal/fault"
)

// SQLite notices a page whose header is zeroed, but not zeros further in, as a lost disk
// sector leaves them. It reads such rows as NULLs, and since their ids are 0, its searches
// pass over sound rows too. PRAGMA quick_check would tell, but parses every row. So we look
// at the first bytes of each row ourselves, which are never zero.

// cell returns the page from a cell on, or nil if that cell is zeroed or out of bounds. A leaf's
// cell begins with its length, and an interior page's with the number of a child.
func (p page) cell(offset []byte) []byte {
	at := int(binary.BigEndian.Uint16(offset))
	if at == 0 || at+4 > len(p.bytes) {
		return nil
	}
	cell := p.bytes[at:]
	if p.isLeaf() && cell[0] == 0 || binary.BigEndian.Uint32(cell) == 0 {
		return nil
	}
	return cell
}

// hasZeroedCells reports whether this is a page of a table, and has lost cells.
func (p page) hasZeroedCells() bool {
	if !p.isLeaf() && !p.isInterior() {
		return false
	}
	for offsets := p.cellOffsets(); len(offsets) >= 2; offsets = offsets[2:] {
		if p.cell(offsets) == nil {
			return true
		}
	}
	// Where the cells begin is 0 only in an empty page of the largest size.
	return binary.BigEndian.Uint16(p.header[5:]) == 0 && len(p.bytes) < 1<<16
}

// A pageChecker finds the tables that have pages with zeroed cells.
type pageChecker struct {
	db       *DB
	file     *os.File
	pageSize int64
	visited  map[int64]bool
}

// checkPages looks for zeroed rows, the first time that it is called. Salvaging must know them
// before it scans. Otherwise the check comes last, when few pages are left that no scan has seen.
func (db *DB) checkPages() error {
	if db.zeroed != nil {
		return nil
	}
	db.zeroed = map[string][]rowIDRange{}
	file, err := os.Open(db.path)
	if err != nil {
		return fault.Cause(err)
	}
	defer file.Close()
	var header [headerSize]byte
	if _, err := file.ReadAt(header[:], 0); err != nil {
		return fault.Cause(err)
	}
	c := pageChecker{db: db, file: file, pageSize: pageSize(header[:]), visited: map[int64]bool{}}
	// Reading straight through is far cheaper than following the trees, but also meets unused pages.
	if found, err := c.anyZeroed(); err != nil || !found {
		return err
	}
	for _, root := range db.roots {
		if err := c.walk(root.table, root.page, rowIDRange{First: minRowID, Last: math.MaxInt64}, 0); err != nil {
			return err
		}
	}
	return nil
}

func (c *pageChecker) anyZeroed() (bool, error) {
	if c.pageSize < minPageSize {
		return false, errDamaged
	}
	block := make([]byte, 128<<10)
	for number := int64(1); ; {
		for c.db.sound.has(number) {
			number++
		}
		size := c.pageSize
		for size < int64(len(block)) && !c.db.sound.has(number+size/c.pageSize) {
			size += c.pageSize
		}
		n, err := c.file.ReadAt(block[:min(size, int64(len(block)))], (number-1)*c.pageSize)
		for rest := block[:n]; int64(len(rest)) >= c.pageSize; rest = rest[c.pageSize:] {
			if newPage(number, rest[:c.pageSize]).hasZeroedCells() {
				return true, nil
			}
			number++
		}
		if errors.Is(err, io.EOF) {
			return false, nil
		} else if err != nil {
			return false, fault.Cause(err)
		}
		if err := c.db.progress(0); err != nil {
			return false, err
		}
	}
}

// walk checks a page that holds the given row ids, and those under it. What SQLite
// notices by itself is left to it.
func (c *pageChecker) walk(table string, number int64, ids rowIDRange, depth int) error {
	if number < 1 || number > math.MaxUint32 || c.visited[number] || depth > maxDepth {
		return nil
	}
	c.visited[number] = true
	bytes := make([]byte, c.pageSize)
	if _, err := c.file.ReadAt(bytes, (number-1)*c.pageSize); errors.Is(err, io.EOF) {
		return nil
	} else if err != nil {
		return fault.Cause(err)
	}
	p := newPage(number, bytes)
	if p.hasZeroedCells() {
		if p.isLeaf() {
			key := strings.ToLower(table)
			c.db.zeroed[key] = append(c.db.zeroed[key], ids)
		}
		if err := c.db.tolerate(table, errDamaged); err != nil {
			return err
		}
	}
	if !p.isInterior() {
		return nil
	}
	for offsets := p.cellOffsets(); len(offsets) >= 2; offsets = offsets[2:] {
		cell := p.cell(offsets)
		if cell == nil {
			continue
		}
		last, _ := varint(cell[4:])
		if err := c.walk(table, int64(binary.BigEndian.Uint32(cell)), rowIDRange{First: ids.First, Last: last}, depth+1); err != nil {
			return err
		}
		ids.First = last + 1
	}
	if err := c.walk(table, p.lastChild(), ids, depth+1); err != nil {
		return err
	}
	return c.db.progress(0)
}
