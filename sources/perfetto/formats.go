package perfetto

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/wire"
	"github.com/traceconvert/trace-convert/sources/internal/format"
	"github.com/traceconvert/trace-convert/sources/internal/input"
)

// Formats are what this package reads. Programs reach them through sources.Open.
var Formats = format.Table{
	format.File{Name: "perfetto", Recognise: format.ByContent(isTrace), Read: readTrace, Fidelity: format.Drawn, IsOurs: isOurs},
}

// isTrace reports whether a file is a Perfetto trace. The format has no signature, so
// this looks for a packet that has a sequence id. All packets up to that one, and all
// within the head, must be well formed.
func isTrace(content io.Reader) bool {
	r := bufio.NewReader(content)
	var packet bytes.Buffer
	var offset uint64
	sequenced := false
	for !sequenced || offset < input.HeadSize {
		tag, err := r.ReadByte()
		if err != nil {
			break
		}
		if tag != packetTag {
			return false
		}
		size, err := binary.ReadUvarint(r)
		if err != nil || size > maxPacket {
			break
		}
		offset += uint64(1 + protowire.SizeBytes(int(size)))
		if sequenced && offset > input.HeadSize {
			break
		}
		packet.Reset()
		if _, err := io.CopyN(&packet, r, int64(size)); err != nil {
			break
		}
		hasID, isWellFormed := hasSequenceID(packet.Bytes())
		if !isWellFormed {
			return false
		}
		sequenced = sequenced || hasID
	}
	return sequenced
}

func hasSequenceID(packet []byte) (hasID, isWellFormed bool) {
	for len(packet) > 0 {
		field, wireType, n := protowire.ConsumeField(packet)
		if n < 0 || wireType == protowire.StartGroupType {
			return false, false
		}
		hasID = hasID || field == wire.SequenceID && wireType != protowire.BytesType
		packet = packet[n:]
	}
	return hasID, true
}

// isOurs reports whether trace-convert wrote a trace. Only ours begin by naming the kinds.
func isOurs(head []byte) bool {
	const headerSize = 256
	head = head[:min(len(head), headerSize)]
	return bytes.Contains(head, []byte(event.GPURange.String())) && bytes.Contains(head, []byte(event.WaveState.String()))
}
