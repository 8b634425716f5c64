package input

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync/atomic"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/traceconvert/trace-convert/internal/fault"
)

type compression struct {
	name  string
	magic string
	open  func(io.Reader) (io.ReadCloser, error)
}

var compressions = []compression{
	{"gzip", "\x1f\x8b", func(r io.Reader) (io.ReadCloser, error) { return gzip.NewReader(r) }},
	{"zstd", "\x28\xb5\x2f\xfd", func(r io.Reader) (io.ReadCloser, error) {
		d, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(128<<20))
		if err != nil {
			return nil, err
		}
		return d.IOReadCloser(), nil
	}},
}

func compressionOf(head []byte) *compression {
	for i, c := range compressions {
		if bytes.HasPrefix(head, []byte(c.magic)) {
			return &compressions[i]
		}
	}
	return nil
}

// explain words an error of the decompressor.
func (c *compression) explain(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("the %s data is cut short; was the copy interrupted?", c.name)
	}
	return fmt.Errorf("the %s data is damaged: %w", c.name, err)
}

// A Reader reads a file's content, decompressed.
type Reader struct {
	file    *File
	stored  countingFile
	content io.ReadCloser // nil unless the file is compressed
}

// Reader starts reading the file from its beginning.
func (f *File) Reader() (*Reader, error) {
	stored, err := os.Open(f.path)
	if err != nil {
		return nil, fault.Cause(err)
	}
	r := &Reader{file: f, stored: countingFile{file: stored}}
	if f.compression != nil {
		if r.content, err = f.compression.open(&r.stored); err != nil {
			_ = stored.Close()
			return nil, f.compression.explain(err)
		}
	}
	return r, nil
}

func (r *Reader) Read(p []byte) (int, error) {
	if err := context.Cause(r.file.Context); err != nil {
		return 0, err
	}
	if r.content == nil {
		return r.stored.Read(p)
	}
	n, err := r.content.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = r.file.compression.explain(err)
	}
	return n, err
}

// Position returns how many of the file's stored bytes have been read, and how
// many there are.
func (r *Reader) Position() (done, total int64) { return r.stored.read.Load(), r.file.Size }

// Close ends the reading.
func (r *Reader) Close() {
	if r.content != nil {
		_ = r.content.Close() // Read has reported any fault
	}
	_ = r.stored.file.Close()
}

type countingFile struct {
	file *os.File
	read atomic.Int64
}

func (c *countingFile) Read(p []byte) (int, error) {
	n, err := c.file.Read(p)
	c.read.Add(int64(n))
	return n, fault.Cause(err)
}
