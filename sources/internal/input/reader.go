package input

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"sync/atomic"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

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
		return fault.Brokenf("the %s data is cut short", c.name)
	}
	return fault.Brokenf("the %s data is damaged (%v)", c.name, err)
}

// A Reader reads a file's content, decompressed.
type Reader struct {
	file     *File
	stored   countingFile
	unpacked int64
	content  io.ReadCloser // nil unless the file is compressed
	text     io.Reader     // nil unless it has to be decoded
}

// Reader starts reading the file from its beginning.
func (f *File) Reader() (*Reader, error) {
	open := os.Open
	if f.root != nil {
		open = f.root.Open
	}
	stored, err := open(f.path)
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
	if f.encoding != nil {
		r.text = f.encoding.NewDecoder().Reader(readerFunc(r.readContent))
	}
	return r, nil
}

// encodingOf recognises text as Windows saves it: with a byte-order mark, or as
// UTF-16 that begins in ASCII.
func encodingOf(head []byte) encoding.Encoding {
	starts := func(prefix string) bool { return bytes.HasPrefix(head, []byte(prefix)) }
	isWide := func(low int) bool {
		return len(head) >= 8 && bytes.Count(head[:8], []byte{0}) == 4 && min(head[low], head[low+2], head[low+4], head[low+6]) >= '\t'
	}
	switch {
	case starts("\xef\xbb\xbf"):
		return unicode.UTF8BOM
	case starts("\xff\xfe") || isWide(0):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case starts("\xfe\xff") || isWide(1):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	return nil
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func (r *Reader) Read(p []byte) (int, error) {
	if r.text != nil {
		return r.text.Read(p)
	}
	return r.readContent(p)
}

func (r *Reader) readContent(p []byte) (int, error) {
	if err := context.Cause(r.file.Context); err != nil {
		return 0, err
	}
	if r.content == nil {
		return r.stored.Read(p)
	}
	const worthAhead = 1 << 20
	if _, isAhead := r.content.(*readAhead); !isAhead && r.unpacked > worthAhead {
		r.content = newReadAhead(r.content)
	}
	n, err := r.content.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = r.file.compression.explain(err)
	}
	r.unpacked += int64(n)
	return n, cmp.Or(CheckExpansion(r.stored.read.Load(), r.unpacked), err)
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
