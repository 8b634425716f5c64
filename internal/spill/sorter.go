// Package spill sorts more records than fit in memory.
//
// Records are gathered into small runs. Each run is sorted in the background,
// and kept in memory while the budget lasts, or else written to a temporary
// file. Reading merges the runs.
package spill

import (
	"cmp"
	"unsafe"
)

// A Key orders records, by Hi and then by Lo.
type Key struct{ Hi, Lo uint64 }

// Signed maps an int64 to a uint64 of the same order.
func Signed(v int64) uint64 { return uint64(v) ^ 1<<63 }

func (k Key) compare(o Key) int { return cmp.Or(cmp.Compare(k.Hi, o.Hi), cmp.Compare(k.Lo, o.Lo)) }

// A Sorter sorts records, each a value of type T and a tail of bytes. Records
// with equal keys keep the order in which they were added.
//
// T must hold no pointers, because values are stored as their bytes.
//
// Call Add for every record, then Next until it returns nil, then Close, whose
// error tells whether every record came back.
type Sorter[T any] struct {
	budget *Budget
	key    func(*T) Key

	filling []byte
	sealed  chan error // the result of the run being sealed, if one is
	err     error

	// These belong to the sealing goroutine while there is one.
	runs  []run
	file  file
	index radixIndex

	merge *merge[T]
}

// New returns an empty sorter. key runs on other goroutines, so it must depend
// on nothing but the value.
func New[T any](budget *Budget, key func(*T) Key) *Sorter[T] {
	return &Sorter[T]{budget: budget, key: key, file: file{dir: budget.dir}}
}

// A stored record is a header and its tail, padded so that the next is aligned.
type header[T any] struct {
	tailLen uint64
	value   T
}

func recordSize[T any](tailLen int) int { return (int(unsafe.Sizeof(header[T]{})) + tailLen + 7) &^ 7 }

func headerAt[T any](buf []byte) *header[T] {
	return (*header[T])(unsafe.Pointer(unsafe.SliceData(buf)))
}

// Add makes room for a record and returns it for the caller to fill, before the
// next call. It holds stale bytes until then. The tail is aligned to 8 bytes.
func (s *Sorter[T]) Add(tailLen int) (value *T, tail []byte) {
	size := recordSize[T](tailLen)
	if len(s.filling)+size > cap(s.filling) {
		s.seal()
		s.filling = s.budget.buffer(size)
	}
	at := len(s.filling)
	s.filling = s.filling[:at+size]
	record := s.filling[at:]
	h := headerAt[T](record)
	h.tailLen = uint64(tailLen)
	return &h.value, record[unsafe.Sizeof(*h):][:tailLen]
}

// Put adds a record that has no tail.
func (s *Sorter[T]) Put(value T) {
	slot, _ := s.Add(0)
	*slot = value
}

// seal hands the filled buffer to a goroutine that makes a run of it.
func (s *Sorter[T]) seal() {
	s.wait()
	buf := s.filling
	s.filling = nil
	if len(buf) == 0 || s.err != nil {
		s.budget.recycle(buf)
		return
	}
	sealed := make(chan error, 1)
	s.sealed = sealed
	go func() { sealed <- s.store(s.sort(buf)) }()
}

func (s *Sorter[T]) wait() {
	if s.sealed != nil {
		s.err = <-s.sealed
		s.sealed = nil
	}
}

// sort returns the records of buf in order, in buf itself if they already are.
func (s *Sorter[T]) sort(buf []byte) []byte {
	s.index.reset()
	for at := 0; at < len(buf); {
		h := headerAt[T](buf[at:])
		s.index.add(s.key(&h.value), at)
		at += recordSize[T](int(h.tailLen))
	}
	if s.index.sorted {
		return buf
	}
	out := s.budget.buffer(len(buf))
	for _, entry := range s.index.sort() {
		record := buf[entry.offset:]
		out = append(out, record[:recordSize[T](int(headerAt[T](record).tailLen))]...)
	}
	s.budget.recycle(buf)
	return out
}

// A run is a sorted sequence of records, in memory or in the file.
type run struct {
	first        Key
	data         []byte
	offset, size int64
}

func (s *Sorter[T]) store(buf []byte) (err error) {
	r := run{first: s.key(&headerAt[T](buf).value)}
	if cap(buf) == s.budget.runSize && s.budget.reserve() {
		r.data = buf
	} else {
		r.size = int64(len(buf))
		r.offset, err = s.file.append(buf)
		s.budget.recycle(buf)
	}
	s.runs = append(s.runs, r)
	return err
}

// Next returns the next record in order, or nil after the last or after an
// error. The record is valid, and may be changed, until the next call.
func (s *Sorter[T]) Next() (value *T, tail []byte) {
	if s.merge == nil {
		s.seal()
		s.wait()
		s.merge, s.runs, s.index = newMerge(s), nil, radixIndex{}
	}
	if s.err != nil {
		return nil, nil
	}
	return s.merge.next()
}

// Err returns the first failure to write or read the temporary file.
func (s *Sorter[T]) Err() error { return s.err }

// Close removes the temporary file and returns Err. It may be called again.
func (s *Sorter[T]) Close() error {
	s.wait()
	s.file.close()
	return s.err
}
