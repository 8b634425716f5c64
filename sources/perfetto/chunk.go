package perfetto

import (
	"encoding/binary"
	"errors"
	"io"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/traceconvert/trace-convert/internal/fault"
	"github.com/traceconvert/trace-convert/internal/human"
	"github.com/traceconvert/trace-convert/internal/wire"
)

const (
	packetTag = wire.Packet<<3 | byte(protowire.BytesType)
	maxPacket = 64 << 20

	// defaultChunkSize lets a chunk and what is decoded from it stay in a core's cache.
	defaultChunkSize = 64 << 10
)

// errMalformed is the fault of a packet, before its position is added.
var errMalformed = errors.New("malformed")

// A chunk is a run of whole packets. Each states its length, so the cuts need no guess.
type chunk struct {
	data   []byte
	offset int64 // of data in the trace
	frames []frame
	// skipped is the number of damaged bytes between data and the next chunk.
	skipped int64
	// end is io.EOF or a fault if no packet can follow these, and otherwise nil.
	end error

	packets []packet // by frame
	items   []item   // of their events
}

// A frame is the place of a packet in its chunk's data.
type frame struct{ tag, start, end int32 }

// A splitter cuts a trace into chunks.
type splitter struct {
	from      io.Reader
	chunkSize int
	// resumes asks it to go on at the next good packet after damage.
	resumes bool

	buffer  []byte
	unread  []byte // the part of buffer that is in no chunk yet
	offset  int64  // of unread in the trace
	readErr error  // why from gives no more
}

// next fills c with the next chunk. It exceeds chunkSize bytes by less than one packet.
func (s *splitter) next(c *chunk) {
	c.offset, c.frames, c.skipped = s.offset, c.frames[:0], 0
	var cut int
	cut, c.end = s.findFrames(c)
	c.data = append(c.data[:0], s.unread[:cut]...)
	s.discard(cut)
	if s.resumes && fault.IsBroken(c.end) && s.skipDamage() {
		c.skipped, c.end = s.offset-c.offset-int64(cut), nil
	}
}

// has reports whether there are n unread bytes, and reads them if it must.
func (s *splitter) has(n int) bool { return len(s.unread) >= n || s.fill(n) }

func (s *splitter) fill(n int) bool {
	if s.readErr != nil {
		return false
	}
	length := max(n, len(s.unread)+s.chunkSize)
	if cap(s.unread) < length {
		if len(s.buffer) < 2*length { // so that no byte is moved often
			s.buffer = make([]byte, 3*length)
		}
		s.unread = append(s.buffer[:0], s.unread...)
	}
	for len(s.unread) < n && s.readErr == nil {
		var count int
		count, s.readErr = s.from.Read(s.unread[len(s.unread):length])
		s.unread = s.unread[:len(s.unread)+count]
	}
	return len(s.unread) >= n
}

func (s *splitter) discard(n int) { s.unread, s.offset = s.unread[n:], s.offset+int64(n) }

// findFrames notes the packets of the next chunk. It returns where they end and, if no
// packet follows there, why not.
func (s *splitter) findFrames(c *chunk) (cut int, end error) {
	for cut < s.chunkSize {
		const maxHeader = 1 + binary.MaxVarintLen64
		if !s.has(cut+maxHeader) && cut == len(s.unread) {
			return cut, s.explainEnd(cut)
		}
		if isLoneNUL(s.unread[cut:]) {
			cut++
			continue
		}
		if s.unread[cut] != packetTag {
			return cut, damagedAt(s.offset + int64(cut))
		}
		size, start := varint(s.unread, cut+1)
		if size > maxPacket || start > len(s.unread) && len(s.unread) >= cut+maxHeader {
			return cut, damagedAt(s.offset + int64(cut))
		}
		stop := start + int(size)
		if !s.has(stop) {
			return cut, s.explainEnd(cut)
		}
		if s.resumes && s.isDamaged(start, stop) {
			return cut, damagedAt(s.offset + int64(cut))
		}
		c.frames = append(c.frames, frame{tag: int32(cut), start: int32(start), end: int32(stop)})
		cut = stop
	}
	return cut, nil
}

// isLoneNUL reports whether data begins with the one NUL that Omnitrace leaves between the
// parts that it joins. A longer run is a lost block.
func isLoneNUL(data []byte) bool { return data[0] == 0 && (len(data) == 1 || data[1] == packetTag) }

// explainEnd says what it means that no whole packet can be read behind cut.
func (s *splitter) explainEnd(cut int) error {
	if errors.Is(s.readErr, io.ErrUnexpectedEOF) || errors.Is(s.readErr, io.EOF) && cut < len(s.unread) {
		return fault.Brokenf("the Perfetto trace is cut short in the packet at byte %s", human.Count(s.offset+int64(cut)))
	}
	return s.readErr
}

func damagedAt(offset int64) error {
	return fault.Brokenf("the Perfetto trace is damaged in the packet at byte %s", human.Count(offset))
}
