package spool

import (
	"encoding/binary"
	"sync/atomic"

	"github.com/traceconvert/trace-convert/internal/fault"
	"github.com/traceconvert/trace-convert/internal/spill"
)

// A file is a temporary file that any goroutine may append to and read.
type file struct {
	temp *spill.TempFile
	dir  string
	size atomic.Int64
}

// An extent is a stretch of a file.
type extent struct{ offset, size int64 }

func (f *file) append(data []byte) (extent, error) {
	size := int64(len(data))
	at := extent{offset: f.size.Add(size) - size, size: size}
	if _, err := f.temp.WriteAt(data, at.offset); err != nil {
		return extent{}, fault.Temporary(f.dir, err)
	}
	return at, nil
}

func (f *file) read(at extent) (*fields, error) {
	data := make([]byte, at.size)
	if _, err := f.temp.ReadAt(data, at.offset); err != nil {
		return nil, fault.Temporary(f.dir, err)
	}
	return &fields{data: data}, nil
}

// appendFields appends numbers in as few bytes as each needs.
func appendFields(data []byte, numbers ...int64) []byte {
	for _, n := range numbers {
		data = binary.AppendVarint(data, n)
	}
	return data
}

// fields reads what appendFields wrote.
type fields struct {
	data []byte
	at   int
}

func (f *fields) isDone() bool { return f.at >= len(f.data) }

func (f *fields) int64() int64 {
	n, size := binary.Varint(f.data[f.at:])
	f.at += size
	return n
}

func (f *fields) int() int { return int(f.int64()) }

// text reads a length, and so many bytes.
func (f *fields) text() []byte {
	size := f.int()
	f.at += size
	return f.data[f.at-size : f.at]
}

// A list is the records of one kind and one shader engine. All but the latest are in the file.
type list struct {
	written []extent
	pending []byte
}

// each calls read once for every record, which it must read to its end.
func (l *list) each(from *file, read func(*fields)) error {
	readAll := func(records *fields) {
		for !records.isDone() {
			read(records)
		}
	}
	for _, at := range l.written {
		records, err := from.read(at)
		if err != nil {
			return err
		}
		readAll(records)
	}
	readAll(&fields{data: l.pending})
	return nil
}
