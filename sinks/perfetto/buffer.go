package perfetto

import (
	"encoding/binary"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// A buffer is protobuf being written. Its methods are small enough to inline, so
// that a constant field number becomes a constant byte.
//
// A nested message begins with its tag and one byte for its length, which is nearly always
// enough. close fills that in.
type buffer []byte

// nested is the low bits of a nested message's tag.
const nested = byte(protowire.BytesType)

// number appends a varint.
func (b buffer) number(v uint64) buffer { return binary.AppendUvarint(b, v) }

func (b buffer) tag(field uint64, t protowire.Type) buffer { return b.number(field<<3 | uint64(t)) }

func (b buffer) fixed(field uint64, v uint64) buffer {
	return binary.LittleEndian.AppendUint64(b.tag(field, protowire.Fixed64Type), v)
}

func (b buffer) bytes(field uint64, v []byte) buffer {
	return append(b.tag(field, protowire.BytesType).number(uint64(len(v))), v...)
}

// close ends the message whose body begins at start.
func (b buffer) close(start int) buffer {
	if len(b)-start >= 0x80 {
		return b.closeLong(start)
	}
	return b.closeShort(start)
}

// closeShort is close for a body that is known to have under 128 bytes.
func (b buffer) closeShort(start int) buffer {
	b[start-1] = byte(len(b) - start)
	return b
}

func (b buffer) closeLong(start int) buffer {
	var length [binary.MaxVarintLen64]byte
	n := binary.PutUvarint(length[:], uint64(len(b)-start))
	return slices.Replace(b, start-1, start, length[:n]...)
}
