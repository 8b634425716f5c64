package spill

import (
	"os"

	"github.com/traceconvert/trace-convert/internal/fault"
)

// A file holds a sorter's spilled runs. It is created on first use.
type file struct {
	dir    string
	f      *os.File
	size   int64
	linked bool
}

func (f *file) append(buf []byte) (offset int64, err error) {
	if f.f == nil {
		if f.f, err = os.CreateTemp(f.dir, "trace-convert-sort-*"); err != nil {
			return 0, fault.Temporary(f.dir, err)
		}
		// Without a name the file cannot outlive us, however we end. Where an
		// open file cannot be removed, close does it.
		f.linked = os.Remove(f.f.Name()) != nil
	}
	if _, err := f.f.Write(buf); err != nil {
		return 0, fault.Temporary(f.dir, err)
	}
	f.size += int64(len(buf))
	return f.size - int64(len(buf)), nil
}

func (f *file) readAt(buf []byte, offset int64) error {
	if _, err := f.f.ReadAt(buf, offset); err != nil {
		return fault.Temporary(f.dir, err)
	}
	return nil
}

func (f *file) close() {
	if f.f == nil {
		return
	}
	_ = f.f.Close() // its contents are no longer wanted
	if f.linked {
		_ = os.Remove(f.f.Name())
	}
	f.f = nil
}
