package input

import (
	"cmp"
	"context"
	"io"
	"os"

	"github.com/traceconvert/trace-convert/internal/cleanup"
	"github.com/traceconvert/trace-convert/internal/fault"
)

// ScratchDir returns a folder that is removed when the file is closed.
func (f *File) ScratchDir() (dir string, err error) {
	if f.scratch == "" {
		if f.scratch, err = cleanup.MakeDir(f.TempDir); err != nil {
			return "", fault.Temporary(f.TempDir, err)
		}
	}
	return f.scratch, nil
}

// Spool copies r into a temporary file, which is removed when f is closed.
func (f *File) Spool(r io.Reader) (path string, err error) {
	return f.Unpack(func(w io.Writer) error {
		_, err := io.CopyBuffer(w, r, make([]byte, 256<<10))
		return err
	})
}

// Unpack is Spool for content that a function writes.
func (f *File) Unpack(write func(io.Writer) error) (path string, err error) {
	dir, err := f.ScratchDir()
	if err != nil {
		return "", err
	}
	file, err := os.CreateTemp(dir, "")
	if err != nil {
		return "", fault.Temporary(f.TempDir, err)
	}
	w := &scratchWriter{ctx: f.Context, file: file}
	err = write(w)
	if failure := cmp.Or(w.err, file.Close()); failure != nil {
		return "", fault.Temporary(f.TempDir, failure)
	}
	return file.Name(), err
}

// A scratchWriter remembers its error, which is the temporary folder's fault
// and not the input's. It fails once ctx is done.
type scratchWriter struct {
	ctx  context.Context
	file *os.File
	err  error
}

func (w *scratchWriter) Write(p []byte) (n int, err error) {
	if err := context.Cause(w.ctx); err != nil {
		return 0, err
	}
	n, err = w.file.Write(p)
	w.err = cmp.Or(w.err, err)
	return n, err
}

// Path returns a plain file with the content: the input itself, unless it is
// compressed.
func (f *File) Path() (string, error) {
	if f.compression == nil {
		return f.path, nil
	}
	r, err := f.Reader()
	if err != nil {
		return "", err
	}
	defer r.Close()
	r.maxExpansion = maxExpansion // the content goes to disk
	path, err := f.Spool(r)
	switch {
	case fault.IsBroken(err) && f.Salvage: // the content will be found cut in its turn
	case fault.IsBroken(err):
		return "", fault.Salvageable(err)
	case err != nil:
		return "", err
	}
	f.path, f.compression = path, nil
	return path, nil
}
