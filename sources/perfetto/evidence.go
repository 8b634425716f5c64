package perfetto

import (
	"bytes"

	"github.com/traceconvert/trace-convert/internal/wire"
)

// The format has no signature and no marks between packets, so both recognition and
// salvage judge bytes by how much they look like packets.

// An evidence says how surely some bytes are a packet. Those of a run of packets add up.
type evidence int

const (
	notPacket   evidence = iota - 1 // it is not a well-formed message
	anyMessage                      // it has no field that tells
	hasSequence                     // it has a sequence id
	hasPayload                      // it has a timed event, a descriptor or compressed packets

	// enoughEvidence is the evidence that other data does not give by chance.
	enoughEvidence = 2 * hasPayload
)

// evidenceOf judges a packet by its first fields, so that it takes constant time.
func evidenceOf(packet []byte) evidence {
	const maxFields = 64
	found, isTimed, hasEvent := anyMessage, false, false
	m := message{data: packet}
	for n := 0; n < maxFields && m.next(); n++ {
		switch {
		case m.bytes == nil:
			isTimed = isTimed || m.number == wire.Timestamp
			if m.number == wire.SequenceID {
				found = max(found, hasSequence)
			}
		case m.number == wire.TrackEvent:
			eventType, ok := findNumber(m.bytes, wire.Type)
			hasEvent = ok && eventType >= wire.Begin && eventType <= wire.Counter
		case m.isDescriptor() || m.isCompressed():
			found = hasPayload
		}
	}
	switch {
	case m.malformed:
		return notPacket
	case isTimed && hasEvent:
		return hasPayload
	}
	return found
}

// findNumber returns a number that is among the first fields of a message.
func findNumber(data []byte, number fieldNumber) (value uint64, ok bool) {
	const maxFields = 16
	m := message{data: data}
	for n := 0; n < maxFields && m.next(); n++ {
		if m.number == number {
			return m.value, m.bytes == nil
		}
	}
	return 0, false
}

func (f *field) isDescriptor() bool {
	if f.number != wire.TrackDescriptor {
		return false
	}
	_, hasUUID := findNumber(f.bytes, wire.UUID)
	return hasUUID
}

// isCompressed reports whether a field of a packet holds packets, with their compression's header.
func (f *field) isCompressed() bool {
	const deflate, zlibCheck, zstdMagic = 8, 31, "\x28\xb5\x2f\xfd"
	b := f.bytes
	if f.number == wire.Compressed {
		return len(b) > 2 && b[0]&0xf == deflate && (int(b[0])<<8|int(b[1]))%zlibCheck == 0
	}
	return f.number == wire.ZstdCompressed && bytes.HasPrefix(b, []byte(zstdMagic))
}

// startsPackets reports whether data begins with a run of packets with enough evidence. Less will do
// for a run that ends exactly with the trace, if isLast says that data does.
func startsPackets(data []byte, isLast bool) bool {
	var sum evidence
	for at := 0; sum < enoughEvidence; {
		if at == len(data) {
			return isLast && sum >= hasPayload
		}
		size, start := varint(data, at+1)
		if data[at] != packetTag || start > len(data) || size > uint64(len(data)-start) {
			return false
		}
		at = start + int(size)
		found := evidenceOf(data[start:at])
		if found < hasSequence {
			return false
		}
		sum += found
	}
	return true
}
