package perfetto

import (
	"bytes"
	"io"

	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"

	"github.com/traceconvert/trace-convert/internal/fault"
	"github.com/traceconvert/trace-convert/sources/internal/input"
)

// takeCompressed takes the packets that a packet holds compressed. Perfetto's writers keep
// these under half a megabyte, so they are not spread over the cores.
func (r *reader) takeCompressed(state *packetState) error {
	content, err := decompress(state)
	if err != nil || len(content) > maxPacket {
		return errMalformed
	}
	r.packed += int64(len(state.compressed))
	r.unpacked += int64(len(content))
	if err := input.CheckExpansion(r.packed, r.unpacked); err != nil {
		return err
	}
	s := splitter{from: bytes.NewReader(content), chunkSize: r.chunkSize}
	for {
		s.next(&r.inner)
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

// decompress returns the packets, or more than maxPacket bytes of them.
func decompress(state *packetState) ([]byte, error) {
	packed := bytes.NewReader(state.compressed)
	if state.isZstd {
		z, err := zstd.NewReader(packed, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxPacket))
		if err != nil {
			return nil, err
		}
		defer z.Close()
		return io.ReadAll(io.LimitReader(z, maxPacket+1))
	}
	z, err := zlib.NewReader(packed)
	if err != nil {
		return nil, err
	}
	defer z.Close()
	return io.ReadAll(io.LimitReader(z, maxPacket+1))
}
