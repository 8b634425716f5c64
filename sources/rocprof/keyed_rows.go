package rocprof

import (
	"cmp"
	"math"
	"unsafe"

	"github.com/traceconvert/trace-convert/internal/spill"
)

// noKey is the next key of a keyedRows that has no more rows.
const noKey = math.MaxInt64

// keyedRows sorts one side of a join: rows of type T, each with a key and a tail of
// bytes. Rows with equal keys keep their order. All rows are added before the first is
// taken. T must hold no pointers, and be less than 500 bytes long.
//
// Profilers write rows almost in the order of their keys, and a row differs little
// from the one before. So the rows that come in order are not sorted at all, and only
// their differences are stored, in a fraction of the bytes. The others go through a
// sorter, and the two sequences are merged as they are read.
type keyedRows[T any] struct {
	inOrder, late packedRows[T]
	block         []byte // rows for inOrder that are not yet in its sorter
	blocks        int64

	head    *packedRows[T] // the sequence that has the next row; nil until reading starts
	headKey int64
	taken   bool // that row has been taken
	// tail belongs to the row that was taken last.
	tail []byte
}

// packedRows is a sequence of packed rows in a sorter. A record of the sorter holds one or more.
type packedRows[T any] struct {
	sorter  *spill.Sorter[int64]
	current keyedRow[T]
	tail    []byte
	unread  []byte
}

type keyedRow[T any] struct {
	row T
	key int64
}

func newKeyedRows[T any](budget *spill.Budget) *keyedRows[T] {
	byKey := func(key *int64) spill.Key { return spill.Key{Hi: spill.Signed(*key)} }
	r := &keyedRows[T]{taken: true}
	r.inOrder.sorter, r.late.sorter = spill.New(budget, byKey), spill.New(budget, byKey)
	return r
}

func (r *keyedRows[T]) add(key int64, row *T, tail []byte) {
	const blockSize = 16 << 10
	next := keyedRow[T]{row: *row, key: min(key, noKey-1)}
	if next.key >= r.inOrder.current.key {
		r.block = appendPacked(r.block, r.inOrder.current.words(), next.words(), tail)
		if len(r.block) >= blockSize {
			r.storeBlock()
		}
		return
	}
	var zero keyedRow[T]
	end := len(r.block)
	r.block = appendPacked(r.block, zero.words(), next.words(), tail)
	r.late.store(next.key, r.block[end:])
	r.block = r.block[:end]
}

func (r *keyedRows[T]) storeBlock() {
	if len(r.block) > 0 {
		r.inOrder.store(r.blocks, r.block)
		r.blocks++
		r.block = r.block[:0]
	}
}

// nextKey returns the lowest key that is left, or noKey.
func (r *keyedRows[T]) nextKey() int64 {
	if r.taken {
		r.advance()
	}
	return r.headKey
}

// take returns the next row if it has this key, and otherwise nil. The row must not
// be changed, and is valid until the next call.
func (r *keyedRows[T]) take(key int64) *T {
	if r.nextKey() != key {
		return nil
	}
	r.taken, r.tail = true, r.head.tail
	return &r.head.current.row
}

func (r *keyedRows[T]) advance() {
	if r.head == nil {
		r.storeBlock()
		r.block, r.inOrder.current = nil, keyedRow[T]{}
	}
	if r.head != &r.late {
		r.inOrder.readNext()
	}
	if r.head != &r.inOrder {
		r.late.current = keyedRow[T]{}
		r.late.readNext()
	}
	// Of two rows with one key, the late one was added later.
	r.head = &r.inOrder
	if r.late.current.key < r.inOrder.current.key {
		r.head = &r.late
	}
	r.headKey, r.taken = r.head.current.key, false
}

// close frees the rows, and reports whether any was lost. It may be called again.
func (r *keyedRows[T]) close() error { return cmp.Or(r.inOrder.sorter.Close(), r.late.sorter.Close()) }

func (p *packedRows[T]) store(key int64, packed []byte) {
	slot, tail := p.sorter.Add(len(packed) + packingSlack)
	*slot = key
	copy(tail, packed)
	clear(tail[len(packed):])
}

// readNext applies the next row's differences to the current one.
func (p *packedRows[T]) readNext() {
	if len(p.unread) <= packingSlack {
		var record *int64
		record, p.unread = p.sorter.Next()
		if record == nil {
			p.current.key = noKey
			return
		}
	}
	p.tail, p.unread = unpack(p.unread, p.current.words())
}

// words returns the row's memory as integers.
func (k *keyedRow[T]) words() []int64 {
	return unsafe.Slice((*int64)(unsafe.Pointer(k)), unsafe.Sizeof(*k)/8)
}
