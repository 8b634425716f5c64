package event

import (
	"encoding/binary"
	"math"
)

// Args is an event's list of named values, packed into bytes so that it costs
// no allocation. The methods append to it; [Args.Next] reads it.
type Args []byte

// An ArgType says which fields of an [Arg] hold its value.
type ArgType uint8

// The types of argument.
const (
	IntArg    ArgType = iota // Int
	UintArg                  // Int, as a uint64
	HexArg                   // Int, as an address or a bit mask
	BoolArg                  // Int, 0 or 1
	NameArg                  // Int, as a StringID
	FloatArg                 // Float
	TripleArg                // Int, Y and Z
	TextArg                  // Text
	JSONArg                  // Text, which is one valid JSON value
)

// An Arg is one decoded argument.
type Arg struct {
	Key       StringID
	Type      ArgType
	Int, Y, Z int64
	Float     float64
	Text      []byte
}

// typeBits is the room that an argument's type takes below its key.
const typeBits = 4

func (a *Args) add(key StringID, t ArgType, v uint64) {
	*a = binary.AppendUvarint(binary.AppendUvarint(*a, uint64(key)<<typeBits|uint64(t)), v)
}

// Int appends a signed integer.
func (a *Args) Int(key StringID, v int64) { a.add(key, IntArg, uint64(v)) }

// Uint appends an unsigned integer.
func (a *Args) Uint(key StringID, v uint64) { a.add(key, UintArg, v) }

// Hex appends an integer that is shown in hexadecimal.
func (a *Args) Hex(key StringID, v uint64) { a.add(key, HexArg, v) }

// Float appends a floating-point number.
func (a *Args) Float(key StringID, v float64) { a.add(key, FloatArg, math.Float64bits(v)) }

// Name appends an interned string. It suits values that repeat.
func (a *Args) Name(key, v StringID) { a.add(key, NameArg, uint64(v)) }

// Bool appends a truth value.
func (a *Args) Bool(key StringID, v bool) {
	var bit uint64
	if v {
		bit = 1
	}
	a.add(key, BoolArg, bit)
}

// Triple appends three integers, such as the sizes of a grid.
func (a *Args) Triple(key StringID, x, y, z int64) {
	a.add(key, TripleArg, uint64(x))
	*a = binary.AppendUvarint(binary.AppendUvarint(*a, uint64(y)), uint64(z))
}

// Text appends a string that is not interned. It suits values that seldom
// repeat, which then count against the memory budget and can be spilled.
func (a *Args) Text(key StringID, v []byte) {
	if !isClean(v) {
		v = []byte(clean(string(v)))
	}
	a.add(key, TextArg, uint64(len(v)))
	*a = append(*a, v...)
}

// JSON appends a nested value, which must be valid JSON in valid UTF-8.
func (a *Args) JSON(key StringID, v []byte) {
	a.add(key, JSONArg, uint64(len(v)))
	*a = append(*a, v...)
}

// Next decodes the first argument into arg and returns the rest. The list must
// not be empty.
func (a Args) Next(arg *Arg) Args {
	head, a := a.uvarint()
	v, a := a.uvarint()
	arg.Key, arg.Type, arg.Int = StringID(head>>typeBits), ArgType(head&(1<<typeBits-1)), int64(v)
	if arg.Type < FloatArg {
		return a
	}
	switch arg.Type {
	case FloatArg:
		arg.Float = math.Float64frombits(v)
	case TripleArg:
		v, a = a.uvarint()
		arg.Y = int64(v)
		v, a = a.uvarint()
		arg.Z = int64(v)
	case TextArg, JSONArg:
		arg.Text, a = a[:v], a[v:]
	}
	return a
}

// Find decodes the first argument with this key, and reports whether there is one.
func (a Args) Find(key StringID, arg *Arg) bool {
	for len(a) > 0 {
		a = a.Next(arg)
		if arg.Key == key {
			return true
		}
	}
	return false
}

// AppendWithout appends the arguments of another list, but for those with this key.
func (a *Args) AppendWithout(from Args, key StringID) {
	for arg := (Arg{}); len(from) > 0; {
		rest := from.Next(&arg)
		if arg.Key != key {
			*a = append(*a, from[:len(from)-len(rest)]...)
		}
		from = rest
	}
}

// AppendTranslated appends the arguments of another list, with each string replaced by its
// entry in ids, as [Trace.Append] returns them.
func (a *Args) AppendTranslated(from Args, ids []StringID) {
	out := *a
	for len(from) > 0 {
		head, value := from.uvarint()
		v, rest := value.uvarint()
		t := ArgType(head & (1<<typeBits - 1))
		out = binary.AppendUvarint(out, uint64(ids[head>>typeBits])<<typeBits|uint64(t))
		switch t {
		case TripleArg:
			_, rest = rest.uvarint()
			_, rest = rest.uvarint()
		case TextArg, JSONArg:
			rest = rest[v:]
		}
		if t == NameArg {
			out = binary.AppendUvarint(out, uint64(ids[v]))
		} else {
			out = append(out, value[:len(value)-len(rest)]...)
		}
		from = rest
	}
	*a = out
}

// uvarint is binary.Uvarint without the checks, which makes it small enough to inline.
func (a Args) uvarint() (v uint64, rest Args) {
	for i := 0; ; i++ {
		v |= uint64(a[i]&0x7f) << (7 * i & 63)
		if a[i] < 0x80 {
			return v, a[i+1:]
		}
	}
}
