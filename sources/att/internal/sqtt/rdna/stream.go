package rdna

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
)

const (
	bufferSize = 64 << 10
	// maxTokenNibbles is the length of the longest token.
	maxTokenNibbles = 18
	// bufferSlack lets a whole word be loaded from anywhere in the last token.
	bufferSlack = 16
)

// A stream reads a file as groups of 4 bits, the low half of each byte first.
type stream struct {
	source io.Reader
	buffer [bufferSize + bufferSlack]byte
	// position and end count nibbles in the buffer, and offset counts the bytes before it.
	position, end int
	offset        int64
	// isDrained says that the source has no more, and err is why, unless it just ended.
	isDrained bool
	err       error
}

// fill moves what is unread to the front, and reads until the buffer is full or the source ends.
func (s *stream) fill(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	size := copy(s.buffer[:], s.buffer[s.position/2:s.end/2])
	s.offset += int64(s.position / 2)
	s.position %= 2
	// io.ReadFull would not tell the end of a file from a compressed stream that is cut short.
	for size < bufferSize && !s.isDrained {
		n, err := s.source.Read(s.buffer[size:bufferSize])
		size += n
		s.isDrained = err != nil
		if !errors.Is(err, io.EOF) {
			s.err = err
		}
	}
	clear(s.buffer[size : size+bufferSlack])
	s.end = 2 * size
	return nil
}

func (s *stream) needsFill() bool { return s.left() < maxTokenNibbles && !s.isDrained }

// left returns the number of unread nibbles in the buffer.
func (s *stream) left() int { return s.end - s.position }

// byteOffset returns the place in the file of the next nibble.
func (s *stream) byteOffset() int64 { return s.offset + int64(s.position/2) }

// wordAt returns the 64 bits from a nibble of the buffer on. Those past the end are 0.
func (s *stream) wordAt(position int) uint64 {
	data := s.buffer[position>>1:][:9]
	shift := uint(position&1) * 4
	return binary.LittleEndian.Uint64(data)>>shift | uint64(data[8])<<(63-shift)<<1
}
