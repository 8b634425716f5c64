package perfetto

import "google.golang.org/protobuf/encoding/protowire"

// A message steps through the fields of an encoded message.
type message struct {
	rest      []byte
	field     protowire.Number
	value     uint64 // of a number, of any width
	bytes     []byte // of a string or a message, and otherwise nil
	malformed bool
}

func (m *message) next() bool {
	if len(m.rest) == 0 {
		return false
	}
	field, wireType, n := protowire.ConsumeTag(m.rest)
	if n > 0 {
		m.field, m.value, m.bytes, m.rest = field, 0, nil, m.rest[n:]
		switch wireType {
		case protowire.VarintType:
			m.value, n = protowire.ConsumeVarint(m.rest)
		case protowire.Fixed64Type:
			m.value, n = protowire.ConsumeFixed64(m.rest)
		case protowire.Fixed32Type:
			_, n = protowire.ConsumeFixed32(m.rest)
		case protowire.BytesType:
			m.bytes, n = protowire.ConsumeBytes(m.rest)
		default:
			n = -1
		}
	}
	if n < 0 {
		m.malformed, m.rest = true, nil
		return false
	}
	m.rest = m.rest[n:]
	return true
}
