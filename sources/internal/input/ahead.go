package input

import "io"

// An ahead reads on in the background, so that unpacking and parsing each have a core.
type ahead struct {
	source  io.ReadCloser
	filled  chan block
	free    chan []byte
	current block
	at      int
}

type block struct {
	data []byte
	err  error
}

func readAhead(source io.ReadCloser) *ahead {
	const blocks, blockSize = 3, 512 << 10
	a := &ahead{source: source, filled: make(chan block, blocks), free: make(chan []byte, blocks)}
	for range blocks {
		a.free <- make([]byte, blockSize)
	}
	go func() {
		defer close(a.filled)
		for buf := range a.free {
			b := block{data: buf[:0]}
			for b.err == nil && len(b.data) < cap(buf) {
				var n int
				n, b.err = source.Read(buf[len(b.data):cap(buf)])
				b.data = buf[:len(b.data)+n]
			}
			if a.filled <- b; b.err != nil {
				return
			}
		}
	}()
	return a
}

func (a *ahead) Read(p []byte) (int, error) {
	for a.at == len(a.current.data) {
		if a.current.err != nil {
			return 0, a.current.err
		}
		if a.current.data != nil {
			a.free <- a.current.data
		}
		a.current, a.at = <-a.filled, 0
	}
	n := copy(p, a.current.data[a.at:])
	a.at += n
	return n, nil
}

func (a *ahead) Close() error {
	close(a.free)
	for open := true; open; {
		_, open = <-a.filled
	}
	return a.source.Close()
}
