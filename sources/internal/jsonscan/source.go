package jsonscan

import (
	"io"
	"slices"
)

// A source is a reader to which text that was read too early can be given back.
type source struct {
	reader io.Reader
	unread []byte // comes before the rest of reader
	err    error  // why reader gives no more
}

// fill appends to buf until it has this length. The error says why it is shorter.
func (s *source) fill(buf []byte, length int) ([]byte, error) {
	buf = slices.Grow(buf, length-len(buf))
	n := min(len(s.unread), length-len(buf))
	buf = append(buf, s.unread[:n]...)
	s.unread = s.unread[n:]
	for len(buf) < length {
		if s.err != nil {
			return buf, s.err
		}
		n, s.err = s.reader.Read(buf[len(buf):length])
		buf = buf[:len(buf)+n]
	}
	return buf, nil
}

// giveBack puts text in front of what has not been read.
func (s *source) giveBack(text []byte) { s.unread = slices.Concat(text, s.unread) }
