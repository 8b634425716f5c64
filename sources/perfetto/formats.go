package perfetto

import (
	"bytes"
	"io"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sources/internal/format"
	"github.com/traceconvert/trace-convert/sources/internal/input"
)

// Formats are what this package reads. Programs reach them through sources.Open.
var Formats = format.Table{
	format.File{Name: "perfetto", Recognise: format.ByContent(isTrace), Read: readTrace, Fidelity: format.Drawn, IsOurs: isOurs, Identify: identify},
}

// isTrace reports whether a file is a Perfetto trace. It reads on for as long as the file
// is well-formed packets that prove nothing. A sequence id is proof only if the whole head
// is well formed, as text can have one by chance.
func isTrace(content io.Reader) bool {
	head, _ := io.ReadAll(io.LimitReader(content, input.HeadSize)) // it is in memory
	if len(head) == 0 || head[0] != packetTag && head[0] != 0 {
		return false
	}
	if hasPackets(head) {
		return true
	}
	const chunkSize = 1 << 10
	s := splitter{from: io.MultiReader(bytes.NewReader(head), content), chunkSize: chunkSize}
	isSequenced := false
	for c := new(chunk); !isSequenced || s.offset < input.HeadSize; {
		s.next(c)
		for _, f := range c.frames {
			switch evidenceOf(c.data[f.start:f.end]) {
			case notPacket:
				return false
			case hasPayload:
				return true
			case hasSequence:
				isSequenced = true
			}
		}
		if c.end != nil {
			isCut := len(s.unread) == 0 || s.unread[0] == packetTag
			return isSequenced && (isCut || s.offset >= input.HeadSize)
		}
	}
	return true
}

// hasPackets reports whether a run of packets lies anywhere in the head, as it does in a
// trace whose first packets are damaged.
func hasPackets(head []byte) bool {
	for at, c := range head {
		if c == packetTag && startsPackets(head[at:], false) {
			return true
		}
	}
	return false
}

// isOurs reports whether trace-convert wrote a trace. Only ours begin by naming the kinds.
func isOurs(head []byte) bool {
	const headerSize = 256
	head = head[:min(len(head), headerSize)]
	return bytes.Contains(head, []byte(event.GPURange.String())) && bytes.Contains(head, []byte(event.WaveState.String()))
}
