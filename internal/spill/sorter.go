// Package spill sorts more records than fit in memory.
//
// Records are gathered into small runs. Each run is sorted in the background,
// and kept in memory while the budget lasts, or else written to a temporary
// file. Reading merges the runs.
package spill

import (
	"cmp"
	"reflect"

	"github.com/traceconvert/trace-convert/internal/parallel"
)

// A Key orders records, by Hi and then by Lo.
type Key struct{ Hi, Lo uint64 }

// Signed maps an int64 to a uint64 of the same order.
func Signed(v int64) uint64 { return uint64(v) ^ 1<<63 }

// Unsigned undoes Signed.
func Unsigned(v uint64) int64 { return int64(v ^ 1<<63) }

func (k Key) compare(o Key) int { return cmp.Or(cmp.Compare(k.Hi, o.Hi), cmp.Compare(k.Lo, o.Lo)) }

// A Sorter sorts records, each a value of type T and a tail of bytes. Records
// with equal keys keep the order in which they were added.
//
// Call Add for every record. Then either drain it with Next, which frees memory as it
// goes, or read it any number of times with [Merge]. Last comes Close, whose error
// tells whether every record came back.
type Sorter[T any] struct {
	budget *Budget
	key    func(*T) Key // nil if T is Key

	filling List[T]
	sealing *parallel.Task // makes a run of the buffer filled before, if there is one
	runs    []run          // belongs to that task while it runs
	err     error

	drain *Reader[T]
}

// New returns an empty sorter. key runs on other goroutines, so it must depend
// on nothing but the value.
//
// New panics if T holds pointers: values are stored as their bytes, where the
// collector cannot see them.
func New[T any](budget *Budget, key func(*T) Key) *Sorter[T] {
	if t := reflect.TypeFor[T](); hasPointers(t) {
		panic("spill: cannot sort values of type " + t.String() + ", which holds pointers")
	}
	return &Sorter[T]{budget: budget, key: key}
}

// NewOfKeys returns an empty sorter whose values are their own keys, which spares a call
// for every record.
func NewOfKeys(budget *Budget) *Sorter[Key] { return &Sorter[Key]{budget: budget} }

// Add makes room for a record and returns it for the caller to fill, before the
// next call. It holds stale bytes until then.
func (s *Sorter[T]) Add(tailLen int) (value *T, tail []byte) {
	s.makeRoom(headSize[T]() + tailLen)
	return s.filling.add(tailLen)
}

func (s *Sorter[T]) makeRoom(size int) {
	if len(s.filling.buf)+size > cap(s.filling.buf) {
		s.startRun(size)
	}
}

func (s *Sorter[T]) startRun(size int) {
	s.seal()
	s.filling.buf = s.budget.buffer(size)
}

// AddAll adds the records of a list.
func (s *Sorter[T]) AddAll(l *List[T]) {
	for rest := l.buf; len(rest) > 0; {
		s.makeRoom(recordSize[T](rest))
		room, n := cap(s.filling.buf)-len(s.filling.buf), len(rest)
		if n > room {
			for n = 0; n+recordSize[T](rest[n:]) <= room; {
				n += recordSize[T](rest[n:])
			}
		}
		s.filling.buf, rest = append(s.filling.buf, rest[:n]...), rest[n:]
	}
}

// Put adds a record that has no tail.
func (s *Sorter[T]) Put(value T) {
	slot, _ := s.Add(0)
	*slot = value
}

// Trim is [List.Trim].
func (s *Sorter[T]) Trim(tail []byte, n int) { s.filling.Trim(tail, n) }

// seal hands the filled buffer to a task that makes a run of it.
func (s *Sorter[T]) seal() {
	s.wait()
	buf := s.filling.buf
	s.filling.buf = nil
	if len(buf) == 0 || s.err != nil {
		s.budget.recycle(buf)
		return
	}
	s.sealing = parallel.Go(func() error { return s.store(s.sort(buf)) })
}

func (s *Sorter[T]) wait() {
	if task := s.sealing; task != nil {
		s.sealing = nil
		s.err = task.Wait()
	}
}

// Flush makes a run of the records at hand, so that a sorter that must wait holds no buffer.
func (s *Sorter[T]) Flush() {
	s.seal()
	s.wait()
}

// sort returns the records of buf in order, in buf itself if they already are.
func (s *Sorter[T]) sort(buf []byte) []byte {
	index := s.budget.takeIndex()
	defer s.budget.returnIndex(index)
	for at := 0; at < len(buf); {
		record := buf[at:]
		size := recordSize[T](record)
		if s.key == nil {
			index.add(*valueAt[Key](record), at, size)
		} else {
			index.add(s.key(valueAt[T](record)), at, size)
		}
		at += size
	}
	if index.sorted {
		return buf
	}
	out := s.budget.buffer(len(buf))
	for _, entry := range index.sort() {
		out = append(out, buf[entry.offset:][:entry.size]...)
	}
	s.budget.recycle(buf)
	return out
}

func (s *Sorter[T]) store(buf []byte) error {
	var first Key
	if s.key == nil {
		first = *valueAt[Key](buf)
	} else {
		first = s.key(valueAt[T](buf))
	}
	r, err := s.budget.store(buf)
	if err != nil {
		return err
	}
	r.first = first
	s.runs = append(s.runs, r)
	return nil
}

// Next returns the next record in order, or nil after the last or after an
// error. The record is valid, and may be changed, until the next call.
func (s *Sorter[T]) Next() (value *T, tail []byte) {
	if s.drain == nil {
		s.drain = Merge(Part[T]{Sorter: s})
		s.drain.frees = true
	}
	value, tail, _ = s.drain.Next()
	return value, tail
}

// Err returns the first failure to write the temporary file, or of Next to read it.
func (s *Sorter[T]) Err() error {
	if s.drain != nil {
		return s.drain.Err()
	}
	return s.err
}

// Close gives the sorter's room back to the budget and returns Err. It may be called again.
func (s *Sorter[T]) Close() error {
	defer s.release()
	s.wait()
	return s.Err()
}

func (s *Sorter[T]) release() {
	if s.drain != nil {
		s.drain.stop()
	}
	for i := range s.runs {
		s.budget.release(&s.runs[i])
	}
	s.budget.recycle(s.filling.buf)
	s.runs, s.filling.buf = nil, nil
}
