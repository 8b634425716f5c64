package input

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/traceconvert/trace-convert/internal/fault"
)

// A compression is a way of packing a file, known by its first bytes.
type compression struct {
	name  string
	magic string
	open  func(io.Reader) (io.ReadCloser, error)
	// maxExpansion is how many times its size a stream may unpack to.
	maxExpansion int64
}

var compressions = []compression{
	{name: "gzip", magic: "\x1f\x8b", open: openGzip, maxExpansion: maxExpansion},
	{name: "zstd", magic: "\x28\xb5\x2f\xfd", open: openZstd, maxExpansion: maxZstdExpansion},
}

func openGzip(r io.Reader) (io.ReadCloser, error) {
	const bufferSize = 32 << 10 // by itself, gzip makes a system call for every 4 KiB
	return gzip.NewReader(bufio.NewReaderSize(r, bufferSize))
}

func openZstd(r io.Reader) (io.ReadCloser, error) {
	d, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(128<<20))
	if err != nil {
		return nil, err
	}
	return d.IOReadCloser(), nil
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

// WithoutCompression returns a path without the ending of a compressed file.
func WithoutCompression(path string) string {
	return strings.TrimSuffix(strings.TrimSuffix(path, ".gz"), ".zst")
}
