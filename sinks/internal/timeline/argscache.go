package timeline

import (
	"bytes"
	"hash/maphash"

	"github.com/traceconvert/trace-convert/convert/event"
)

// An ArgsCache remembers how lists of arguments were encoded. A kernel is launched with the
// same grid, registers and stream again and again, and an operator with the same shapes, so
// most lists need only be copied. The zero value is empty.
type ArgsCache struct {
	entries [1 << 9]cachedArgs
	// Lists that hold an id never repeat. credit falls while they come, and then the cache
	// rests, so that it costs them little.
	credit, resting int
}

type cachedArgs struct{ args, encoded []byte }

// Only the speed depends on the seed.
var argsSeed = maphash.MakeSeed()

// Append appends what encode would, for a list that is not empty.
func (c *ArgsCache) Append(b []byte, args event.Args, encode func([]byte, event.Args) []byte) []byte {
	const longest, mostCredit, rest = 256, 256, 4096
	if c.resting > 0 {
		c.resting--
		return encode(b, args)
	}
	if len(args) > longest {
		return encode(b, args)
	}
	entry := &c.entries[maphash.Bytes(argsSeed, args)%uint64(len(c.entries))]
	if bytes.Equal(entry.args, args) {
		c.credit = min(c.credit+2, mostCredit)
		return append(b, entry.encoded...)
	}
	c.credit--
	if c.credit < -mostCredit {
		c.credit, c.resting = 0, rest
	}
	start := len(b)
	b = encode(b, args)
	if len(b)-start <= 8*longest { // names can be of any length
		entry.args, entry.encoded = append(entry.args[:0], args...), append(entry.encoded[:0], b[start:]...)
	}
	return b
}
