package output

import (
	"io"
	"runtime"
	"sync/atomic"

	"github.com/klauspost/pgzip"
)

// A gzipWriter compresses on all cores into one gzip member, since Perfetto v47
// silently stops after the first. Blocks have a fixed size, so the bytes don't
// depend on the number of cores.
type gzipWriter struct {
	*pgzip.Writer
	gate gate
	done bool
}

func newGzipWriter(w io.Writer) *gzipWriter {
	const level, blockSize, maxBlocks = 3, 1 << 20, 16
	g := &gzipWriter{gate: gate{w: w}}
	// Neither call can fail with these constants.
	g.Writer, _ = pgzip.NewWriterLevel(&g.gate, level)
	_ = g.SetConcurrency(blockSize, min(runtime.GOMAXPROCS(0), maxBlocks)+1)
	return g
}

func (g *gzipWriter) finish() error {
	g.done = true
	return g.Close()
}

// stop ends the goroutines of a stream that failed, without writing the trailer
// that would make it look whole to a pipe's reader.
func (g *gzipWriter) stop() {
	if !g.done {
		g.gate.shut.Store(true)
		_ = g.finish()
	}
}

type gate struct {
	w    io.Writer
	shut atomic.Bool
}

func (g *gate) Write(p []byte) (int, error) {
	if g.shut.Load() {
		return len(p), nil
	}
	return g.w.Write(p)
}
