package rebuild

import "github.com/traceconvert/trace-convert/internal/spill"

// A partLog keeps parts in the order in which they come, within the memory budget. Add all,
// then read them once. It packs them into blocks, which a sorter with no key stores.
type partLog struct {
	blocks   *spill.Sorter[uint64]
	filling  []byte
	reading  decoder
	added    int64 // the time of the part last added
	lastRead int64 // and of that last read
	count    uint64
}

// logBlockSize is small beside a sorter's run, whose end stays unused if a block does not fit.
const logBlockSize = 8 << 10

func newPartLog(budget *spill.Budget) *partLog {
	return &partLog{blocks: spill.New(budget, func(*uint64) spill.Key { return spill.Key{} })}
}

// add appends a part, without its flows.
func (l *partLog) add(p *Part, series seriesID) {
	l.filling = p.appendTo(l.filling, series, l.added, p.Args, nil)
	l.added = p.Time
	l.count++
	if len(l.filling) >= logBlockSize {
		l.flush()
	}
}

func (l *partLog) flush() {
	if len(l.filling) > 0 {
		_, tail := l.blocks.Add(len(l.filling))
		copy(tail, l.filling)
		l.filling = l.filling[:0]
	}
}

// next reads the next part, which is valid until the call after, and reports whether there is one.
func (l *partLog) next(p *storedPart) bool {
	if l.reading.at == len(l.reading.data) {
		l.flush()
		block, tail := l.blocks.Next()
		if block == nil {
			return false
		}
		l.reading = decoder{data: tail}
	}
	p.decode(&l.reading, l.lastRead)
	l.lastRead = p.Time
	return true
}

func (l *partLog) close() error { return l.blocks.Close() }
