package input

import (
	"context"
	"io"
	"os"

	"github.com/traceconvert/trace-convert/internal/fault"
)

// A lazyPipe is standard input or a named pipe. It is opened by the first Read,
// since opening a pipe can block just as reading it does.
type lazyPipe struct {
	path string
	file *os.File
	size int64
}

func (p *lazyPipe) Read(buf []byte) (n int, err error) {
	if p.path == "-" {
		p.file = os.Stdin
	} else if p.file == nil {
		if p.file, err = os.Open(p.path); err != nil {
			return 0, fault.Cause(err)
		}
	}
	n, err = p.file.Read(buf)
	p.size += int64(n)
	if err != nil && p.file != os.Stdin {
		_ = p.file.Close()
	}
	return n, fault.Cause(err)
}

// interruptible returns a reader of r that fails once ctx is done, even while r blocks.
func interruptible(ctx context.Context, r io.Reader) io.Reader {
	out, in := io.Pipe()
	stop := context.AfterFunc(ctx, func() { in.CloseWithError(context.Cause(ctx)) })
	go func() {
		defer stop()
		_, err := io.CopyBuffer(in, r, make([]byte, 1<<20))
		in.CloseWithError(err)
	}()
	return out
}
