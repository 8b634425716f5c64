package perfetto

import (
	"bytes"
	"io"

	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"

	"github.com/traceconvert/trace-convert/internal/fault"
	"github.com/traceconvert/trace-convert/sources/internal/input"
)

// takeCompressed takes the packets that the packet at offset holds compressed. Perfetto's
// writers keep these under half a megabyte, so they are not spread over the cores.
func (r *reader) takeCompressed(state *packetState, offset int64) error {
	content, unpackErr := r.unpacker.unpack(state.compressed, state.isZstd)
	if err := r.checkExpansion(len(content)); err != nil {
		return err
	}
	if unpackErr != nil || len(content) > maxPacket { // no part of it has passed the checksum
		return errMalformed
	}
	s := splitter{from: bytes.NewReader(content), chunkSize: r.chunkSize, resumes: r.salvages, buffer: r.innerBuffer}
	r.outerOffset = offset
	for {
		s.next(&r.inner)
		r.innerBuffer = s.buffer
		r.inner.decode()
		err := r.takeChunk(&r.inner)
		if fault.IsBroken(err) {
			return errMalformed // its position means nothing in the file
		}
		if err != nil || r.inner.end != nil {
			return err
		}
	}
}

// checkExpansion counts bytes that were made of fewer in the file. They are held against the
// stored size, so that a compressed file of compressed packets cannot multiply the limit.
func (r *reader) checkExpansion(n int) error {
	r.expanded += int64(n)
	_, size := r.position()
	return input.CheckExpansion(size, r.expanded)
}

// An unpacker decompresses packets. It keeps its decoders, as making one costs far more
// than a small packet does.
type unpacker struct {
	zlib    io.ReadCloser
	zstd    *zstd.Decoder
	content bytes.Buffer
}

// unpack returns the packets, or more than maxPacket bytes of them. They are valid until the next call.
func (u *unpacker) unpack(packed []byte, isZstd bool) ([]byte, error) {
	from, err := u.open(bytes.NewReader(packed), isZstd)
	if err != nil {
		return nil, err
	}
	u.content.Reset()
	_, err = u.content.ReadFrom(io.LimitReader(from, maxPacket+1))
	return u.content.Bytes(), err
}

func (u *unpacker) open(packed io.Reader, isZstd bool) (content io.Reader, err error) {
	switch resetter, hasZlib := u.zlib.(zlib.Resetter); {
	case isZstd && u.zstd != nil:
		return u.zstd, u.zstd.Reset(packed)
	case isZstd:
		u.zstd, err = zstd.NewReader(packed, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxPacket))
		return u.zstd, err
	case hasZlib:
		return u.zlib, resetter.Reset(packed, nil)
	}
	u.zlib, err = zlib.NewReader(packed)
	return u.zlib, err
}

func (u *unpacker) close() {
	if u.zstd != nil {
		u.zstd.Close()
	}
}
