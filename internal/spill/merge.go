package spill

import (
	"cmp"
	"slices"
)

// A Part is a sorter that takes part in a merge.
type Part[T any] struct {
	Sorter *Sorter[T]
	// Shift is added to the Hi of its keys for the merge. The records stay as they are.
	Shift int64
}

// A Reader reads the runs of some sorters in order. A run joins the heap only when its
// first key is due: profilers write nearly in order, so the heap stays small, and only
// the runs in it need a read buffer.
type Reader[T any] struct {
	budget  *Budget
	key     func(*T) Key
	frees   bool     // it releases each run that it has read
	waiting []cursor // by first key
	heap    []*cursor
	taken   int // the size of the record last returned
	err     error

	readSize int
	spare    [][]byte
}

// A cursor is the unread part of a run.
type cursor struct {
	key    Key // of the first record in window, shifted
	order  int // breaks ties between runs
	window []byte
	shift  uint64
	part   int
	run    *run

	// These are for a run in the file.
	unread int64
	buf    []byte // holds window
}

func (c *cursor) before(o *cursor) bool {
	if c.key.Hi != o.key.Hi {
		return c.key.Hi < o.key.Hi
	}
	return c.key.Lo < o.key.Lo || c.key.Lo == o.key.Lo && c.order < o.order
}

// readBudget is shared by the read buffers, should all runs be in the heap at once.
const readBudget = 16 << 20

// Merge starts a pass over sorters that have one budget and one key function. Of records
// with equal keys, those of an earlier part come first. Nothing may be added to the
// sorters any more, and they must outlive the reader.
func Merge[T any](parts ...Part[T]) *Reader[T] {
	m := &Reader[T]{}
	for i, part := range parts {
		s, shift := part.Sorter, uint64(part.Shift)
		s.Flush()
		m.budget, m.key, m.err = s.budget, s.key, cmp.Or(m.err, s.err)
		for j := range s.runs {
			r := &s.runs[j]
			m.waiting = append(m.waiting, cursor{
				key: Key{Hi: r.first.Hi + shift, Lo: r.first.Lo}, order: len(m.waiting),
				window: r.data, shift: shift, part: i, run: r, unread: r.region.size,
			})
		}
	}
	slices.SortStableFunc(m.waiting, func(a, b cursor) int { return a.key.compare(b.key) })
	m.readSize = min(max(readBudget/(len(m.waiting)+1), 2<<10), 128<<10)
	return m
}

// Next returns the next record and the index of its part, or nil after the last or after
// an error. The record is valid until the next call, and must not be changed.
func (m *Reader[T]) Next() (value *T, tail []byte, part int) {
	if m.taken > 0 { // step past the record last returned
		c := m.heap[0]
		c.window = c.window[m.taken:]
		if !m.load(c) {
			m.retireFirst()
		}
		if len(m.heap) > 1 {
			siftDown(m.heap)
		}
	}
	for len(m.waiting) > 0 && (len(m.heap) == 0 || m.waiting[0].before(m.heap[0])) {
		c := &m.waiting[0]
		m.waiting = m.waiting[1:]
		if m.load(c) {
			m.push(c)
		}
	}
	if len(m.heap) == 0 || m.err != nil {
		m.stop()
		return nil, nil, 0
	}
	c := m.heap[0]
	m.taken = recordSize[T](c.window)
	return valueAt[T](c.window), c.window[headSize[T]():m.taken], c.part
}

// Err returns the first failure to write or read the temporary file.
func (m *Reader[T]) Err() error { return m.err }

// stop lets go of all runs and buffers.
func (m *Reader[T]) stop() { m.waiting, m.heap, m.spare, m.taken = nil, nil, nil, 0 }

// load makes sure that a whole record is in the window, and takes its key.
// It reports false at the end of the run.
func (m *Reader[T]) load(c *cursor) bool {
	if c.unread > 0 {
		if len(c.window) < lengthSize && !m.fill(c, lengthSize) {
			return false
		}
		if size := recordSize[T](c.window); len(c.window) < size && !m.fill(c, size) {
			return false
		}
	}
	if len(c.window) == 0 {
		return false
	}
	if m.key == nil {
		c.key = *valueAt[Key](c.window)
	} else {
		c.key = m.key(valueAt[T](c.window))
	}
	c.key.Hi += c.shift
	return true
}

// fill reads from the file, so that the window holds at least need bytes.
func (m *Reader[T]) fill(c *cursor, need int) bool {
	if last := len(m.spare) - 1; c.buf == nil && last >= 0 {
		c.buf, m.spare = m.spare[last], m.spare[:last]
	}
	if len(c.buf) < need {
		c.buf = make([]byte, max(need, m.readSize))
	}
	kept := copy(c.buf, c.window)
	n := min(int64(len(c.buf)-kept), c.unread)
	c.window = c.buf[:int64(kept)+n]
	region := c.run.region
	if err := m.budget.file.read(region, region.size-c.unread, c.window[kept:]); err != nil {
		m.err = err
		return false
	}
	c.unread -= n
	return true
}

// retireFirst takes the first run out of the heap, once it has been read.
func (m *Reader[T]) retireFirst() {
	c, last := m.heap[0], len(m.heap)-1
	m.heap[0], m.heap = m.heap[last], m.heap[:last]
	if c.buf != nil {
		m.spare = append(m.spare, c.buf)
	}
	if m.frees {
		m.budget.release(c.run)
	}
	*c = cursor{}
}

// push and siftDown are container/heap without its calls through an interface,
// which would be paid for every record.
func (m *Reader[T]) push(c *cursor) {
	m.heap = append(m.heap, c)
	for i := len(m.heap) - 1; i > 0 && c.before(m.heap[(i-1)/2]); i = (i - 1) / 2 {
		m.heap[i], m.heap[(i-1)/2] = m.heap[(i-1)/2], c
	}
}

func siftDown(h []*cursor) {
	for i := 0; ; {
		child := 2*i + 1
		if child+1 < len(h) && h[child+1].before(h[child]) {
			child++
		}
		if child >= len(h) || !h[child].before(h[i]) {
			return
		}
		h[i], h[child] = h[child], h[i]
		i = child
	}
}
