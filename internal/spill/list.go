package spill

import "slices"

// A List holds records in memory, in the order of their adding. It lets a worker make
// records that a sorter then takes all at once. T must hold no pointers.
type List[T any] struct{ buf []byte }

// Add is [Sorter.Add].
func (l *List[T]) Add(tailLen int) (value *T, tail []byte) {
	if size := headSize[T]() + tailLen; size > cap(l.buf)-len(l.buf) {
		// Doubling leaves less garbage than append's growth by a quarter.
		const leastSize = 16 << 10
		l.buf = slices.Grow(l.buf, max(size, len(l.buf), leastSize))
	}
	return l.add(tailLen)
}

// add is Add for a list that has room.
func (l *List[T]) add(tailLen int) (value *T, tail []byte) {
	at := len(l.buf)
	l.buf = l.buf[:at+headSize[T]()+tailLen]
	record := l.buf[at:]
	setTailLen(record, tailLen)
	return valueAt[T](record), record[headSize[T]():]
}

// Trim cuts the tail that the last Add returned to its first n bytes, for a caller
// that knew only how long it could get.
func (l *List[T]) Trim(tail []byte, n int) {
	tailAt := len(l.buf) - len(tail)
	setTailLen(l.buf[tailAt-headSize[T]():], n)
	l.buf = l.buf[:tailAt+n]
}

// Size returns the number of bytes that the records take.
func (l *List[T]) Size() int { return len(l.buf) }

// At returns the record at an offset, and the offset of the next. The first is at 0.
func (l *List[T]) At(offset int) (value *T, tail []byte, next int) {
	record := l.buf[offset:]
	size := recordSize[T](record)
	return valueAt[T](record), record[headSize[T]():size], offset + size
}

// Reset empties the list and keeps its memory.
func (l *List[T]) Reset() { l.buf = l.buf[:0] }
