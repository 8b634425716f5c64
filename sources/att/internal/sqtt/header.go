package sqtt

import "encoding/binary"

// HeaderSize is the number of bytes that ParseHeader needs.
const HeaderSize = 8

// BlockSize is the number of bytes that the hardware writes at a time.
const BlockSize = 32

// A Header is what the first bytes of a raw trace say about the rest.
type Header struct {
	// Generation is 9, 10, 11 or 12.
	Generation int
	// IsMI400 marks the traces of MI400, which is of generation 12 but has tokens of its own.
	IsMI400 bool
	// MayOmitBarrierWaits says that an s_barrier_wait may have no token. Only gfx12 sets it.
	MayOmitBarrierWaits bool
	// TracedCU is the compute unit whose instructions a gfx9 trace holds.
	TracedCU int
}

// headerToken is the lowest bits of a header. On gfx9 they may be 0 too.
const headerToken = 0x11

// ParseHeader reads the first bytes of a file, and reports whether they are those of a raw trace.
func ParseHeader(head []byte) (Header, bool) {
	if len(head) < HeaderSize {
		return Header{}, false
	}
	word := binary.LittleEndian.Uint64(head)
	token, chip := word&0x1fff, word>>13&7
	if (token == 0 || token == headerToken) && chip >= 4 && chip <= 6 {
		return Header{Generation: 9, TracedCU: int(word >> 20 & 0x1f)}, true
	}
	if word&0x7f != headerToken {
		return Header{}, false
	}
	switch version := word >> 7 & 0x3f; version {
	case 1, 2:
		return Header{Generation: 10}, true
	case 3:
		return Header{Generation: 11}, true
	case 4:
		return Header{Generation: 12, MayOmitBarrierWaits: word>>59&1 != 0}, true
	case 5:
		return Header{Generation: 12, IsMI400: true}, true
	}
	return Header{}, false
}
