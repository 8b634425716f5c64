package sqlite

import (
	"encoding/binary"
	"os"
	"sync/atomic"
)

// SQLite's own limits on a page and on a tree of pages.
const (
	minPageSize = 512
	maxDepth    = 20
)

// A page is one page of a database, laid out as https://sqlite.org/fileformat2.html says.
type page struct {
	bytes  []byte
	header []byte // the rest of bytes, from the page's own header on
}

func newPage(number int64, bytes []byte) page {
	if number == 1 {
		return page{bytes: bytes, header: bytes[headerSize:]}
	}
	return page{bytes: bytes, header: bytes}
}

func (p page) isLeaf() bool     { return p.header[0] == 0x0d }
func (p page) isInterior() bool { return p.header[0] == 0x05 }

// cellOffsets returns where the page's cells are, in two bytes each.
func (p page) cellOffsets() []byte {
	offsets := p.header[8:]
	if p.isInterior() {
		offsets = p.header[12:]
	}
	return offsets[:min(2*int(binary.BigEndian.Uint16(p.header[3:])), len(offsets))]
}

// lastChild returns the page that holds the rows behind all cells of an interior page.
func (p page) lastChild() int64 { return int64(binary.BigEndian.Uint32(p.header[8:])) }

// varint decodes SQLite's big-endian integer of up to nine bytes, and returns its length too.
func varint(bytes []byte) (v int64, length int) {
	for i, b := range bytes {
		if i == 8 {
			return v<<8 | int64(b), 9
		}
		v = v<<7 | int64(b&0x7f)
		if b < 0x80 {
			return v, i + 1
		}
	}
	return v, len(bytes)
}

// A pageSet has a bit for each page of a file. Several goroutines may add to it.
type pageSet []atomic.Uint32

// newPageSet returns an empty set. If the file's size is unknown, it stays empty.
func newPageSet(path string) pageSet {
	const mostPages = 1 << 26
	info, err := os.Stat(path)
	if err != nil {
		return nil
	}
	return make(pageSet, min(info.Size()/minPageSize, mostPages)/32+1)
}

func (s pageSet) add(number int64) {
	if number/32 < int64(len(s)) {
		s[number/32].Or(1 << (number % 32))
	}
}

func (s pageSet) has(number int64) bool {
	return number/32 < int64(len(s)) && s[number/32].Load()&(1<<(number%32)) != 0
}
