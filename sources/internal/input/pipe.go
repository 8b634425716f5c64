package input

import (
	"context"
	"errors"
	"io"
	"os"
)

// A namedPipe is a file that is opened by the first Read, since opening a pipe can
// block just as reading it does. It closes itself at its end.
type namedPipe struct {
	path string
	file *os.File
}

func (p *namedPipe) Read(buf []byte) (n int, err error) {
	if p.file == nil {
		if p.file, err = os.Open(p.path); err != nil {
			return 0, err
		}
	}
	n, err = p.file.Read(buf)
	if err != nil {
		_ = p.file.Close()
	}
	return n, err
}

// copyUntilDone is io.Copy, but fails once ctx is done, even while r blocks.
func copyUntilDone(ctx context.Context, w io.Writer, r io.Reader) (int64, error) {
	out, in := io.Pipe()
	defer out.Close() // ends the goroutine if w fails
	stop := context.AfterFunc(ctx, func() { in.CloseWithError(context.Cause(ctx)) })
	defer stop()
	go func() {
		_, err := io.CopyBuffer(in, panicCatcher{r}, make([]byte, 1<<20))
		in.CloseWithError(err)
	}()
	n, err := io.CopyBuffer(w, out, make([]byte, 256<<10))
	raiseIfPanic(err)
	return n, err
}

// A panicCatcher is a reader for use in a goroutine of ours. It returns a panic as an
// error, which raiseIfPanic raises again in the goroutine that receives it.
type panicCatcher struct{ r io.Reader }

type caughtPanic struct{ value any }

func (*caughtPanic) Error() string { return "a reader has panicked" }

func (c panicCatcher) Read(p []byte) (n int, err error) {
	defer func() {
		if value := recover(); value != nil {
			err = &caughtPanic{value}
		}
	}()
	return c.r.Read(p)
}

func raiseIfPanic(err error) {
	if caught, ok := errors.AsType[*caughtPanic](err); ok {
		panic(caught.value)
	}
}
