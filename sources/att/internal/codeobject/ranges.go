package codeobject

import (
	"debug/dwarf"
	"errors"
)

// addressSize is that of AMD's GPUs.
const addressSize = 8

// A rangeReader reads the addresses of the entries of one unit.
//
// Data.Ranges would not do. It does not tell how much it read, so that could not be limited.
type rangeReader struct {
	version   uint64
	lists     []byte // .debug_ranges or .debug_rnglists
	addresses []byte // the unit's part of .debug_addr
	base      uint64
}

// An addressRange runs from low up to high.
type addressRange struct{ low, high uint64 }

func newRangeReader(sections map[string][]byte, version uint64, root *dwarf.Entry) *rangeReader {
	r := &rangeReader{version: version, lists: sections["ranges"]}
	r.base, _ = root.Val(dwarf.AttrLowpc).(uint64)
	if version >= 5 {
		offset, _ := root.Val(dwarf.AttrAddrBase).(int64)
		addresses := cursor{data: sections["addr"]}
		addresses.take(uint64(offset))
		r.lists, r.addresses = sections["rnglists"], addresses.data
	}
	return r
}

// rangesOf also returns the count of bytes that it read.
func (r *rangeReader) rangesOf(entry *dwarf.Entry) (ranges []addressRange, size int, err error) {
	list := cursor{data: r.lists}
	switch offset := entry.Val(dwarf.AttrRanges).(type) {
	case int64:
		list.take(uint64(offset))
	case uint64:
		list.take(offset)
	default:
		return singleRangeOf(entry), 0, nil
	}
	size = len(list.data)
	if r.version >= 5 {
		ranges = r.readList5(&list)
	} else {
		ranges = r.readList4(&list)
	}
	if list.failed {
		return nil, 0, errors.New("a list of address ranges is damaged")
	}
	return ranges, size - len(list.data), nil
}

func singleRangeOf(entry *dwarf.Entry) []addressRange {
	low, _ := entry.Val(dwarf.AttrLowpc).(uint64)
	switch high := entry.Val(dwarf.AttrHighpc).(type) {
	case int64: // a length
		return []addressRange{{low: low, high: low + uint64(high)}}
	case uint64:
		return []addressRange{{low: low, high: high}}
	}
	return nil
}

func (r *rangeReader) readList4(c *cursor) (ranges []addressRange) {
	const setsBase = ^uint64(0)
	for base := r.base; ; {
		low := c.fixed(addressSize)
		high := c.fixed(addressSize)
		switch {
		case low == 0 && high == 0:
			return ranges
		case low == setsBase:
			base = high
		default:
			ranges = append(ranges, addressRange{low: base + low, high: base + high})
		}
	}
}

// The kinds of entry in a range list of DWARF 5.
const (
	rangeEndOfList = iota
	rangeBaseIndex
	rangeStartIndexEndIndex
	rangeStartIndexLength
	rangeOffsetPair
	rangeBase
	rangeStartEnd
	rangeStartLength
)

func (r *rangeReader) readList5(c *cursor) (ranges []addressRange) {
	for base := r.base; ; {
		var span addressRange
		switch c.fixed(1) {
		case rangeEndOfList:
			return ranges
		case rangeBaseIndex:
			base = r.indexedAddress(c)
		case rangeBase:
			base = c.fixed(addressSize)
		case rangeStartIndexEndIndex:
			span.low = r.indexedAddress(c)
			span.high = r.indexedAddress(c)
		case rangeStartIndexLength:
			span.low = r.indexedAddress(c)
			span.high = span.low + c.unsigned()
		case rangeOffsetPair:
			span.low = base + c.unsigned()
			span.high = base + c.unsigned()
		case rangeStartEnd:
			span.low = c.fixed(addressSize)
			span.high = c.fixed(addressSize)
		case rangeStartLength:
			span.low = c.fixed(addressSize)
			span.high = span.low + c.unsigned()
		default:
			c.fail()
		}
		if span.high > span.low {
			ranges = append(ranges, span)
		}
	}
}

// indexedAddress reads an index into the unit's addresses.
func (r *rangeReader) indexedAddress(c *cursor) uint64 {
	index := c.unsigned()
	if index >= uint64(len(r.addresses)/addressSize) {
		c.fail()
		return 0
	}
	return le.Uint64(r.addresses[index*addressSize:])
}
