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
	kinds   [256]cacheUse
}

// A cacheUse says whether the cache pays for the events of one kind. Lists that hold an id or
// a time never repeat. credit falls while they come, and then the cache rests, so that it costs
// them little.
type cacheUse struct{ credit, resting int32 }

type cachedArgs struct{ args, encoded []byte }

// Only the speed depends on the seed.
var argsSeed = maphash.MakeSeed()

// Append appends what encode would, for the list of an event of some kind. It must not be empty.
func (c *ArgsCache) Append(b []byte, kind event.Kind, args event.Args, encode func([]byte, event.Args) []byte) []byte {
	const shortest, longest, mostCredit, rest = 9, 256, 256, 8192
	use := &c.kinds[kind]
	if use.resting > 0 {
		use.resting--
		return encode(b, args)
	}
	if len(args) < shortest || len(args) > longest {
		return encode(b, args)
	}
	entry := &c.entries[maphash.Bytes(argsSeed, args)%uint64(len(c.entries))]
	if bytes.Equal(entry.args, args) {
		use.credit = min(use.credit+1, mostCredit)
		return append(b, entry.encoded...)
	}
	use.credit--
	if use.credit < -mostCredit {
		use.credit, use.resting = 0, rest
	}
	start := len(b)
	b = encode(b, args)
	if len(b)-start <= 8*longest { // names can be of any length
		entry.args, entry.encoded = append(entry.args[:0], args...), append(entry.encoded[:0], b[start:]...)
	}
	return b
}
