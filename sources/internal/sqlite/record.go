package sqlite

import (
	"encoding/binary"
	"math"
	"slices"
	"unsafe"

	"github.com/traceconvert/trace-convert/internal/lazy"
)

// A recordFormat says which values of a table's records go where in a row.
type recordFormat struct {
	columnCount int
	integers    []placedColumn
	others      []placedColumn
	rowIDs      []slot // filled from the column that is the row id, and has NULL in the record
	absent      []slot
}

// realType matches the declared types of columns whose integers SQLite turns into reals.
var realType = lazy.Regexp(`(?i)real|floa|doub`)

// newRecordFormat reports false for a table whose records do not hold its values as they read.
func newRecordFormat[Row any](db *DB, table string, listed []string) (f recordFormat, ok bool) {
	type declaration struct {
		Type            []byte
		Hidden, IsRowID int64
	}
	var isReal, isRowID []bool
	hasHidden := false
	list := "type, hidden, pk AND NOT EXISTS (SELECT 1 FROM pragma_index_list(" + literal(table) + ") WHERE origin = 'pk')"
	err := selectAll(db, list, "pragma_table_xinfo("+literal(table)+")", func(d *declaration) {
		isReal = append(isReal, realType().Match(d.Type))
		isRowID = append(isRowID, d.IsRowID != 0)
		hasHidden = hasHidden || d.Hidden != 0
	})
	if err != nil || hasHidden {
		return f, false
	}
	columns, err := db.columnNames(table)
	if err != nil || len(columns) != len(isReal) || slices.Contains(columns, "_rowid_") {
		return f, false
	}
	placed, err := placeColumns[Row](table, columns, listed)
	if err != nil {
		return f, false
	}
	f.columnCount = len(columns)
	for _, c := range placed {
		switch isInteger := c.storage == intColumn || c.storage == nullIntColumn; {
		case c.position < 0:
			f.absent = append(f.absent, c.slot)
		case isRowID[c.position] && isInteger:
			f.rowIDs = append(f.rowIDs, c.slot)
		case isRowID[c.position] || isReal[c.position] && c.storage != floatColumn && c.storage != nullFloatColumn:
			return f, false
		case isInteger:
			f.integers = append(f.integers, c)
		default:
			f.others = append(f.others, c)
		}
	}
	return f, true
}

// A record is a header, which has its own length and a serial type for each column, and then
// the values. The serial types from firstBlob on are blobs and texts, and state their length.
const (
	serialNull = 0
	serialReal = 7
	firstBlob  = 12
)

// serialLengths has the length of a value for the serial types that take one byte. That of the
// two reserved ones fits no record.
var serialLengths = func() (lengths [0x80]int32) {
	copy(lengths[:], []int32{0, 1, 2, 3, 4, 6, 8, 8, 0, 0, 1 << 20, 1 << 20})
	for serial := int32(firstBlob); serial < 0x80; serial++ {
		lengths[serial] = (serial - firstBlob) / 2
	}
	return lengths
}()

// recordSlack is the capacity that must follow a record, as numbers are loaded eight bytes at a time.
const recordSlack = 8

// A recordDecoder turns records into rows.
type recordDecoder struct {
	*recordFormat
	text []byte // what the rows' texts refer to

	// These describe the record at hand.
	header       []byte
	recordLength int
	values       []storedValue // by column
}

// A storedValue is the type of a value and its place in a record.
type storedValue struct{ serial, offset int32 }

// reset begins a chunk. The texts of earlier rows are no longer valid.
func (d *recordDecoder) reset(f *recordFormat) {
	d.recordFormat, d.header = f, d.header[:0]
	d.values = slices.Grow(d.values[:0], f.columnCount)[:f.columnCount]
	d.text = slices.Grow(d.text[:0], 1) // an empty text is not nil
}

// wordsOf returns a row's memory, as slots count it.
func wordsOf[Row any](row *Row) []int64 {
	return unsafe.Slice((*int64)(unsafe.Pointer(row)), unsafe.Sizeof(*row)/wordSize)
}

// decode fills a zero row as chunk.c would, and reports whether the record is plain.
func (d *recordDecoder) decode(record []byte, id int64, row []int64) bool {
	if !d.readHeader(record) {
		return false
	}
	record = record[:len(record)+recordSlack]
	if !d.storeIntegers(record, row) {
		return false
	}
	for _, c := range d.others {
		var isPlain bool
		if v := d.values[c.position]; c.storage == textColumn {
			isPlain = d.storeText(record, v, &row[c.word])
		} else {
			isPlain = storeReal(record, v, c.storage, &row[c.word])
		}
		if !isPlain {
			return false
		}
	}
	for _, s := range d.rowIDs {
		row[s.word] = id
	}
	for _, s := range d.absent {
		row[s.word] = nullWords[s.storage]
	}
	return true
}

// readHeader finds the record's values, and reports whether it has one for each column and nothing else.
func (d *recordDecoder) readHeader(record []byte) bool {
	if len(record) == 0 || record[0] >= 0x80 || int(record[0]) > len(record) {
		return false
	}
	header := record[:record[0]]
	if string(header) == string(d.header) { // neighbours often have values of the same lengths
		return len(header) > 0 && len(record) == d.recordLength
	}
	at, offset := 1, len(header)
	values := d.values
	for i := range values {
		if at >= len(header) {
			return false
		}
		serial := int32(header[at])
		at++
		if serial < 0x80 {
			values[i] = storedValue{serial: serial, offset: int32(offset)}
			offset += int(serialLengths[serial])
			continue
		}
		long, n := varint(header[at-1:])
		at += n - 1
		if n > 3 || long < 0x80 || header[at-1] >= 0x80 {
			return false
		}
		values[i] = storedValue{serial: int32(long), offset: int32(offset)}
		offset += int(long-firstBlob) / 2
	}
	d.header, d.recordLength = append(d.header[:0], header...), offset
	return at == len(header) && offset == len(record)
}

// An integerForm says how the eight bytes at a value become an integer. A branch for each
// length could not be predicted.
type integerForm struct {
	shift          uint8
	mask, constant int8
	isInteger      bool
}

// integerForms is by serial type, up to firstBlob. The types of 0 and 1 have no bytes.
var integerForms = [16]integerForm{
	1: {isInteger: true, mask: -1, shift: 56},
	2: {isInteger: true, mask: -1, shift: 48},
	3: {isInteger: true, mask: -1, shift: 40},
	4: {isInteger: true, mask: -1, shift: 32},
	5: {isInteger: true, mask: -1, shift: 16},
	6: {isInteger: true, mask: -1},
	8: {isInteger: true},
	9: {isInteger: true, constant: 1},
}

func (v storedValue) integerForm() *integerForm { return &integerForms[min(v.serial, firstBlob)&15] }

func (f *integerForm) at(record []byte, offset int32) int64 {
	word := binary.BigEndian.Uint64(record[offset : offset+8])
	return int64(word)>>(f.shift&63)&int64(f.mask) | int64(f.constant)
}

// nullWords has what stands for NULL in the first word of each storage.
var nullWords = [textColumn + 1]int64{nullIntColumn: int64(Null), nullFloatColumn: int64(math.Float64bits(math.NaN()))}

// The functions that store values report false for one that SQLite would have to convert.

func (d *recordDecoder) storeIntegers(record []byte, row []int64) bool {
	values := d.values
	for _, c := range d.integers {
		v := values[c.position]
		switch form := v.integerForm(); {
		case form.isInteger:
			row[c.word] = form.at(record, v.offset)
		case c.storage == nullIntColumn:
			row[c.word] = int64(Null)
		case v.serial != serialNull:
			return false
		}
	}
	return true
}

func (d *recordDecoder) storeText(record []byte, v storedValue, words *int64) bool {
	from := len(d.text)
	d.text = append(d.text, record[v.offset:][:max(v.serial-firstBlob, 0)/2]...)
	*(*[]byte)(unsafe.Pointer(words)) = slices.Clip(d.text[from:])
	return v.serial >= firstBlob || v.serial == serialNull
}

func storeReal(record []byte, v storedValue, as storage, word *int64) bool {
	switch form := v.integerForm(); {
	case form.isInteger:
		*word = int64(math.Float64bits(float64(form.at(record, v.offset))))
		return true
	case v.serial == serialReal:
		bits := binary.BigEndian.Uint64(record[v.offset:])
		*word = int64(bits)
		return !math.IsNaN(math.Float64frombits(bits))
	}
	*word = nullWords[as]
	return v.serial == serialNull
}
