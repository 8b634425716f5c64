package perfetto

import (
	"bytes"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/wire"
	"github.com/traceconvert/trace-convert/sources/internal/format"
	"google.golang.org/protobuf/encoding/protowire"
)

// Formats are what this package reads. Programs reach them through sources.Open.
var Formats = format.Table{
	Files: []format.File{
		{Is: func(head []byte) bool { return isTrace(head) && isOurs(head) }, Read: readTrace, Fidelity: format.Derived},
		{Is: isTrace, Read: readTrace, Fidelity: format.Drawn},
	},
}

// isTrace reports whether a file is a Perfetto trace. The format has no signature, so
// this looks for well-formed packets that have a sequence id.
func isTrace(head []byte) bool {
	sequenced := false
	for len(head) > 0 && head[0] == packetTag {
		packet, n := protowire.ConsumeBytes(head[1:])
		if n < 0 {
			return sequenced // the head ends within this packet
		}
		m := message{rest: packet}
		for m.next() {
			sequenced = sequenced || m.field == wire.SequenceID && m.bytes == nil
		}
		if m.malformed {
			return false
		}
		head = head[1+n:]
	}
	return sequenced && len(head) == 0
}

// isOurs reports whether trace-convert wrote a trace. Only ours begin by naming the kinds.
func isOurs(head []byte) bool {
	const headerSize = 256
	head = head[:min(len(head), headerSize)]
	return bytes.Contains(head, []byte(event.GPURange.String())) && bytes.Contains(head, []byte(event.WaveState.String()))
}
