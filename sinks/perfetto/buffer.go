package perfetto

import (
	"encoding/binary"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// A buffer is protobuf being written. Its methods are small enough to inline, so
// that a constant field number becomes a constant byte.
type buffer []byte

func (b buffer) varint(field uint64, v uint64) buffer {
	return binary.AppendUvarint(binary.AppendUvarint(b, field<<3|uint64(protowire.VarintType)), v)
}

func (b buffer) fixed(field uint64, v uint64) buffer {
	return binary.LittleEndian.AppendUint64(binary.AppendUvarint(b, field<<3|uint64(protowire.Fixed64Type)), v)
}

func (b buffer) bytes(field protowire.Number, v []byte) buffer {
	return protowire.AppendBytes(protowire.AppendTag(b, field, protowire.BytesType), v)
}

// open begins a nested message whose field number is below 16. It leaves one byte
// for the length, which is nearly always enough, and returns where the body begins.
func (b buffer) open(field byte) (buffer, int) {
	return append(b, field<<3|byte(protowire.BytesType), 0), len(b) + 2
}

// close ends the message whose body begins at start.
func (b buffer) close(start int) buffer {
	if len(b)-start >= 0x80 {
		return b.closeLong(start)
	}
	b[start-1] = byte(len(b) - start)
	return b
}

func (b buffer) closeLong(start int) buffer {
	var length [binary.MaxVarintLen64]byte
	n := binary.PutUvarint(length[:], uint64(len(b)-start))
	return slices.Replace(b, start-1, start, length[:n]...)
}
