package spill

import (
	"slices"
	"unsafe"
)

// A merge reads runs in order. A run joins the heap only when its first key is
// due: profilers write nearly in order, so the heap stays small, and only the
// runs in it need a read buffer.
type merge[T any] struct {
	sorter   *Sorter[T]
	waiting  []cursor // by first key
	heap     []*cursor
	taken    int // the size of the record last returned
	readSize int
	spare    [][]byte
}

// A cursor is the unread part of a run.
type cursor struct {
	key    Key // of the first record in window
	order  int // breaks ties between runs
	window []byte
	buf    []byte // holds window, for a run in the file
	run    run
}

func (c *cursor) before(o *cursor) bool {
	if c.key.Hi != o.key.Hi {
		return c.key.Hi < o.key.Hi
	}
	return c.key.Lo < o.key.Lo || c.key.Lo == o.key.Lo && c.order < o.order
}

// readBudget is shared by the read buffers, should all runs be in the heap at once.
const readBudget = 32 << 20

func newMerge[T any](s *Sorter[T]) *merge[T] {
	m := &merge[T]{sorter: s, readSize: min(max(readBudget/(len(s.runs)+1), 2<<10), 128<<10)}
	for i, r := range s.runs {
		m.waiting = append(m.waiting, cursor{key: r.first, order: i, window: r.data, run: r})
	}
	slices.SortStableFunc(m.waiting, func(a, b cursor) int { return a.key.compare(b.key) })
	return m
}

func (m *merge[T]) next() (*T, []byte) {
	if m.taken > 0 {
		m.advance()
	}
	for len(m.waiting) > 0 && (len(m.heap) == 0 || m.waiting[0].before(m.heap[0])) {
		c := &m.waiting[0]
		m.waiting = m.waiting[1:]
		if m.load(c) {
			m.push(c)
		}
	}
	if len(m.heap) == 0 || m.sorter.err != nil {
		m.taken = 0
		return nil, nil
	}
	record := m.heap[0].window
	h := headerAt[T](record)
	m.taken = recordSize[T](int(h.tailLen))
	return &h.value, record[unsafe.Sizeof(*h):][:h.tailLen]
}

// advance steps past the record last returned.
func (m *merge[T]) advance() {
	c := m.heap[0]
	c.window = c.window[m.taken:]
	if !m.load(c) {
		m.retire(c)
		last := len(m.heap) - 1
		m.heap[0], m.heap = m.heap[last], m.heap[:last]
	}
	m.siftDown()
}

// load makes sure that a whole record is in the window, and takes its key.
// It reports false at the end of the run.
func (m *merge[T]) load(c *cursor) bool {
	if c.run.size > 0 {
		if !m.fill(c, recordSize[T](0)) || !m.fill(c, recordSize[T](int(headerAt[T](c.window).tailLen))) {
			return false
		}
	}
	if len(c.window) == 0 {
		return false
	}
	c.key = m.sorter.key(&headerAt[T](c.window).value)
	return true
}

// fill reads from the file if the window holds less than need.
func (m *merge[T]) fill(c *cursor, need int) bool {
	if len(c.window) >= need {
		return true
	}
	if last := len(m.spare) - 1; c.buf == nil && last >= 0 {
		c.buf, m.spare = m.spare[last], m.spare[:last]
	}
	if len(c.buf) < need {
		c.buf = make([]byte, max(need, m.readSize))
	}
	kept := copy(c.buf, c.window)
	n := min(int64(len(c.buf)-kept), c.run.size)
	c.window = c.buf[:int64(kept)+n]
	if err := m.sorter.file.readAt(c.window[kept:], c.run.offset); err != nil {
		m.sorter.err = err
		return false
	}
	c.run.offset, c.run.size = c.run.offset+n, c.run.size-n
	return true
}

func (m *merge[T]) retire(c *cursor) {
	if c.run.data != nil {
		m.sorter.budget.release(c.run.data)
	} else {
		m.spare = append(m.spare, c.buf)
	}
	*c = cursor{}
}

// push and siftDown are container/heap without its calls through an interface,
// which would be paid for every record.
func (m *merge[T]) push(c *cursor) {
	m.heap = append(m.heap, c)
	for i := len(m.heap) - 1; i > 0 && c.before(m.heap[(i-1)/2]); i = (i - 1) / 2 {
		m.heap[i], m.heap[(i-1)/2] = m.heap[(i-1)/2], c
	}
}

func (m *merge[T]) siftDown() {
	h := m.heap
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
