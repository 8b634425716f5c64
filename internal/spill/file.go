package spill

import (
	"os"
	"sync"

	"github.com/traceconvert/trace-convert/internal/fault"
)

// A TempFile is a temporary file that the system removes when it is closed, so that it
// cannot outlive us, however we end.
type TempFile struct {
	*os.File
	named bool // this file system cannot remove an open file, so Close does it
}

// CreateTemp makes a temporary file in dir, or in the system's folder if dir is empty.
func CreateTemp(dir string) (*TempFile, error) {
	f, err := createSelfRemoving(dir, "trace-convert-sort-")
	if err != nil {
		return nil, fault.Temporary(dir, err)
	}
	return f, nil
}

// Close discards the file.
func (f *TempFile) Close() error {
	err := f.File.Close()
	if f.named {
		_ = os.Remove(f.Name()) // there is nothing else to try
	}
	return err
}

// A runFile holds the spilled runs of all sorters of a budget, in slots of one size. The
// slot of a run that has been read is used again, since writing over pages that the
// system has cached costs a fraction of getting new ones. The file exists only while it
// holds a run.
type runFile struct {
	dir      string
	slotSize int64

	mu   sync.Mutex
	file *TempFile
	end  int64
	free []int64 // offsets of slots
	runs int
}

// A region is the place of a run in the file.
type region struct {
	file         *TempFile
	offset, size int64
}

func (f *runFile) slots(size int64) int64 { return (size + f.slotSize - 1) / f.slotSize }

func (f *runFile) write(data []byte) (region, error) {
	r, err := f.allocate(int64(len(data)))
	if err != nil {
		return region{}, err
	}
	if _, err := r.file.WriteAt(data, r.offset); err != nil {
		f.release(r)
		return region{}, fault.Temporary(f.dir, err)
	}
	return r, nil
}

func (f *runFile) allocate(size int64) (r region, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.file == nil {
		if f.file, err = CreateTemp(f.dir); err != nil {
			return region{}, err
		}
	}
	f.runs++
	r = region{file: f.file, offset: f.end, size: size}
	if last := len(f.free) - 1; last >= 0 && size <= f.slotSize {
		r.offset, f.free = f.free[last], f.free[:last]
	} else {
		f.end += f.slots(size) * f.slotSize
	}
	return r, nil
}

// read fills buf from a place within a region.
func (f *runFile) read(r region, at int64, buf []byte) error {
	if _, err := r.file.ReadAt(buf, r.offset+at); err != nil {
		return fault.Temporary(f.dir, err)
	}
	return nil
}

func (f *runFile) release(r region) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for slot := range f.slots(r.size) {
		f.free = append(f.free, r.offset+slot*f.slotSize)
	}
	f.runs--
	if f.runs == 0 {
		_ = f.file.Close() // its contents are no longer wanted
		f.file, f.end, f.free = nil, 0, nil
	}
}
