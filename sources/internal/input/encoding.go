package input

import (
	"bytes"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// encodingOf recognises text as Windows saves it: with a byte-order mark, or as
// UTF-16 that begins in ASCII.
func encodingOf(head []byte) encoding.Encoding {
	starts := func(prefix string) bool { return bytes.HasPrefix(head, []byte(prefix)) }
	isWide := func(low int) bool {
		return len(head) >= 8 && bytes.Count(head[:8], []byte{0}) == 4 && min(head[low], head[low+2], head[low+4], head[low+6]) >= '\t'
	}
	switch {
	case starts("\xef\xbb\xbf"):
		return unicode.UTF8BOM
	case starts("\xff\xfe") || isWide(0):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case starts("\xfe\xff") || isWide(1):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	return nil
}
