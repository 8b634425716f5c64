package raw

import (
	"encoding/binary"
	"strings"
)

// IsName reports whether a path ends as that of a raw file does, packed or not.
func IsName(path string) bool {
	return strings.HasSuffix(strings.TrimSuffix(strings.TrimSuffix(path, ".gz"), ".zst"), ".att")
}

// headerToken is the type of the token that raw files begin with.
const headerToken = 0x11

// HasGfx9Header reports whether a file begins with the eight bytes of a gfx9 trace: the
// token, a version of 4 to 6, a mask of SIMDs, and nothing above bit 32.
func HasGfx9Header(head []byte) bool {
	if len(head) < 8 {
		return false
	}
	header := binary.LittleEndian.Uint64(head)
	token, version, simds := header&0x1fff, header>>13&7, header>>16&0xf
	return (token == 0 || token == headerToken) && version >= 4 && version <= 6 && simds != 0 && header>>33 == 0
}

// HasRDNAHeader reports whether a file begins with the header token of gfx10 or later.
func HasRDNAHeader(head []byte) bool {
	if len(head) < 8 {
		return false
	}
	header := binary.LittleEndian.Uint64(head)
	token, version := header&0x7f, header>>7&0x3f
	return token == headerToken && version >= 1 && version <= 5
}
