package spill

import "sync"

// runSize is the size of a sorted run. A run this small is sorted within the
// processor's cache, and its memory is soon free again during a merge.
const runSize = 1 << 20

// A Budget is the memory that some sorters share, and the folder for what does
// not fit. Buffers that one sorter has drained are reused by the next, so a
// chain of sorters touches little more memory than one.
type Budget struct {
	dir     string
	runSize int

	mu   sync.Mutex
	room int      // runs that may still be kept in memory
	made int      // buffers and slabs of them
	free [][]byte // empty buffers of runSize
}

// NewBudget returns a budget of so many bytes that spills into dir, or into the
// system's temporary folder if dir is empty.
func NewBudget(bytes int64, dir string) *Budget {
	size := int(min(runSize, max(bytes/4, 1<<10)))
	return &Budget{dir: dir, runSize: size, room: int(bytes / int64(size))}
}

// reserve reports whether one more run may stay in memory, and counts it if so.
func (b *Budget) reserve() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.room == 0 {
		return false
	}
	b.room--
	return true
}

// release gives back a reserved run.
func (b *Budget) release(buf []byte) {
	b.mu.Lock()
	b.room++
	b.mu.Unlock()
	b.recycle(buf)
}

// buffer returns an empty buffer with room for at least size bytes.
func (b *Budget) buffer(size int) []byte {
	b.mu.Lock()
	defer b.mu.Unlock()
	if last := len(b.free) - 1; last >= 0 && size <= b.runSize {
		buf := b.free[last]
		b.free = b.free[:last]
		return buf
	}
	const slabRuns = 8
	if b.made++; b.made <= slabRuns || b.runSize < runSize || size > runSize { // a small job stays small
		return make([]byte, 0, max(size, b.runSize))
	}
	slab := make([]byte, slabRuns*runSize)
	useHugePages(slab)
	for at := len(slab) - runSize; at > 0; at -= runSize {
		b.free = append(b.free, slab[at:at:at+runSize])
	}
	return slab[:0:runSize]
}

func (b *Budget) recycle(buf []byte) {
	if cap(buf) != b.runSize {
		return
	}
	b.mu.Lock()
	b.free = append(b.free, buf[:0])
	b.mu.Unlock()
}
