package input

import "io"

// A readAhead reads on in the background, so that unpacking and parsing each have a core.
// A panic of its source is raised again in Read.
type readAhead struct {
	source  io.ReadCloser
	filled  chan block
	free    chan []byte
	current block
	offset  int // in current
}

// A block is a stretch of the content, and the error that ends it, if any.
type block struct {
	data []byte
	err  error
}

func newReadAhead(source io.ReadCloser) *readAhead {
	const blocks, blockSize = 3, 512 << 10
	a := &readAhead{source: source, filled: make(chan block, blocks), free: make(chan []byte, blocks)}
	for range blocks {
		a.free <- make([]byte, blockSize)
	}
	go a.fill()
	return a
}

func (a *readAhead) fill() {
	defer close(a.filled)
	source := panicCatcher{a.source}
	for buf := range a.free {
		b := block{data: buf[:0]}
		for b.err == nil && len(b.data) < cap(buf) {
			var n int
			n, b.err = source.Read(buf[len(b.data):cap(buf)])
			b.data = buf[:len(b.data)+n]
		}
		a.filled <- b
		if b.err != nil {
			return
		}
	}
}

func (a *readAhead) Read(p []byte) (int, error) {
	for a.offset == len(a.current.data) {
		if a.current.err != nil {
			raiseIfPanic(a.current.err)
			return 0, a.current.err
		}
		if a.current.data != nil {
			a.free <- a.current.data
		}
		a.current = <-a.filled
		a.offset = 0
	}
	n := copy(p, a.current.data[a.offset:])
	a.offset += n
	return n, nil
}

func (a *readAhead) Close() error {
	close(a.free)
	for isOpen := true; isOpen; { // waits for fill to end
		_, isOpen = <-a.filled
	}
	return a.source.Close()
}
