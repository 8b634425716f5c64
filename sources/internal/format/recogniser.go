package format

import (
	"bytes"
	"errors"
	"io"

	"github.com/traceconvert/trace-convert/sources/internal/input"
)

// A Recogniser reports whether an entry is in a format.
type Recogniser func(*Entry) bool

// ByHead returns the recogniser of a format that the first [input.HeadSize] bytes settle.
func ByHead(is func(head []byte) bool) Recogniser {
	return func(e *Entry) bool {
		f := e.File()
		return f != nil && is(f.Head)
	}
}

// ByContent returns the recogniser of a format whose header can have any length. is
// must stop reading once it is sure. Reading within the head costs nothing.
func ByContent(is func(io.Reader) bool) Recogniser {
	return func(e *Entry) bool {
		f := e.File()
		if f == nil {
			return false
		}
		rest := &afterHead{entry: e}
		defer rest.close()
		return is(io.MultiReader(bytes.NewReader(f.Head), rest))
	}
}

// afterHead reads what follows the head of an entry's file. The first Read opens the file.
type afterHead struct {
	entry  *Entry
	reader *input.Reader
}

func (a *afterHead) Read(p []byte) (int, error) {
	e := a.entry
	if len(e.file.Head) < input.HeadSize {
		return 0, io.EOF
	}
	n, err := a.read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		e.err = err
	}
	return n, err
}

func (a *afterHead) read(p []byte) (n int, err error) {
	if a.reader == nil {
		if a.reader, err = a.entry.file.Reader(); err != nil {
			return 0, err
		}
		if _, err = io.CopyN(io.Discard, a.reader, input.HeadSize); err != nil {
			return 0, err
		}
	}
	return a.reader.Read(p)
}

func (a *afterHead) close() {
	if a.reader != nil {
		a.reader.Close()
	}
}

// IfNamed returns a recogniser that takes only the files that the user names.
func IfNamed(is Recogniser) Recogniser {
	return func(e *Entry) bool { return e.IsNamed && is(e) }
}
