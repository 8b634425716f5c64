package perfetto

import (
	"errors"
	"io"
	"slices"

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
	readErr   error  // why from gives no more
	rest      []byte // what was read behind the last chunk
	offset    int64  // of rest in the trace
}

// next fills c with the next chunk. It holds more than chunkSize bytes only if one packet does.
func (s *splitter) next(c *chunk) {
	c.data, c.offset, c.frames, c.end = append(c.data[:0], s.rest...), s.offset, c.frames[:0], nil
	var cut int
	for need := s.chunkSize; cut == 0 && c.end == nil; {
		c.data = s.fill(c.data, need)
		cut, need, c.end = c.findFrames()
		if c.end == nil && s.readErr != nil {
			c.end = s.explainEnd(c, cut)
		}
	}
	s.rest, s.offset = append(s.rest[:0], c.data[cut:]...), s.offset+int64(cut)
}

// fill reads until data has this length, or reading fails.
func (s *splitter) fill(data []byte, length int) []byte {
	data = slices.Grow(data, max(length-len(data), 0))
	for len(data) < length && s.readErr == nil {
		var n int
		n, s.readErr = s.from.Read(data[len(data):length])
		data = data[:len(data)+n]
	}
	return data
}

// explainEnd says what it means that nothing can be read behind c, whose packets end at cut.
func (s *splitter) explainEnd(c *chunk, cut int) error {
	if errors.Is(s.readErr, io.ErrUnexpectedEOF) || errors.Is(s.readErr, io.EOF) && cut < len(c.data) {
		return fault.Brokenf("the Perfetto trace is cut short in the packet at byte %s", human.Count(c.offset+int64(cut)))
	}
	return s.readErr
}

// findFrames notes the whole packets in the data, and returns where they end. need is a
// length at which the data would hold more of the packet that follows.
func (c *chunk) findFrames() (cut, need int, err error) {
	for cut < len(c.data) {
		if c.data[cut] == 0 { // Omnitrace left a NUL between the parts that it joined
			cut++
			continue
		}
		size, n := protowire.ConsumeVarint(c.data[cut+1:])
		if n < 0 && errors.Is(protowire.ParseError(n), io.ErrUnexpectedEOF) {
			break
		}
		if n < 0 || c.data[cut] != packetTag || size > maxPacket {
			return cut, 0, c.damagedAt(cut)
		}
		start := cut + 1 + n
		end := start + int(size)
		if end > len(c.data) {
			return cut, end, nil
		}
		c.frames = append(c.frames, frame{tag: int32(cut), start: int32(start), end: int32(end)})
		cut = end
	}
	return cut, len(c.data) + 1, nil
}

func (c *chunk) damagedAt(at int) error {
	return fault.Brokenf("the Perfetto trace is damaged in the packet at byte %s", human.Count(c.offset+int64(at)))
}
