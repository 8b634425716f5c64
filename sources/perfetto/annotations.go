package perfetto

import (
	"math"
	"strconv"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/wire"
	"github.com/traceconvert/trace-convert/sources/internal/jsonscan"
	"github.com/traceconvert/trace-convert/sources/internal/rebuild"
)

// An annotation is a decoded argument. Its value is the field that holds it.
type annotation struct {
	key   event.StringID
	value field
}

func (r *reader) decodeAnnotation(s *sequence, data []byte) (a annotation, ok bool) {
	m := message{data: data}
	for m.next() {
		switch m.number {
		case wire.KeyIID:
			a.key = r.interned(&s.keys, m.value)
		case wire.Key:
			a.key = r.InternBytes(r.checkText(m.bytes))
		default:
			a.value = m.field
		}
	}
	return a, !m.malformed
}

// addAnnotation adds an argument.
func (r *reader) addAnnotation(s *sequence, data []byte) error {
	a, ok := r.decodeAnnotation(s, data)
	if !ok {
		return errMalformed
	}
	if a.value.number == wire.NestedValue {
		if valueType, scalar := decodeNested(a.value.bytes); valueType == 0 {
			a.value = scalar
		}
	}
	switch a.value.number {
	case wire.BoolValue, wire.UintValue, wire.IntValue, wire.DoubleValue, wire.PointerValue, wire.StringIID:
		r.addNumber(s, a.key, a.value.number, a.value.value)
	case wire.StringValue:
		r.String(a.key, r.checkText(a.value.bytes))
	default:
		// Interned strings are spelled out here, so a few bytes can stand for very many.
		r.json = r.appendJSON(r.json[:0], s, &a.value, data, 0)
		if err := r.checkExpansion(max(len(r.json)-len(data), 0)); err != nil {
			return err
		}
		if len(r.Args)+len(r.json) > maxPacket {
			return errMalformed
		}
		rebuild.AddNested(&r.Args, a.key, r.json)
	}
	return nil
}

// addNumber adds an argument whose field holds a number.
func (r *reader) addNumber(s *sequence, key event.StringID, valueField protowire.Number, v uint64) {
	switch valueField {
	case wire.BoolValue:
		r.Args.Bool(key, v != 0)
	case wire.UintValue:
		r.Args.Uint(key, v)
	case wire.IntValue:
		r.Args.Int(key, int64(v))
	case wire.DoubleValue:
		r.Args.Float(key, math.Float64frombits(v))
	case wire.PointerValue:
		r.Args.Hex(key, v)
	case wire.StringIID:
		r.Args.Name(key, r.interned(&s.values, v))
	}
}

// appendJSON appends the value of the annotation in data, which may be nested.
func (r *reader) appendJSON(b []byte, s *sequence, value *field, data []byte, depth int) []byte {
	const maxDepth = 64
	switch v := value.value; value.number {
	case wire.BoolValue:
		return strconv.AppendBool(b, v != 0)
	case wire.UintValue, wire.PointerValue:
		return strconv.AppendUint(b, v, 10)
	case wire.IntValue:
		return strconv.AppendInt(b, int64(v), 10)
	case wire.DoubleValue:
		if math.IsNaN(math.Float64frombits(v)) {
			return append(b, `"NaN"`...)
		}
		return strconv.AppendFloat(b, max(min(math.Float64frombits(v), math.MaxFloat64), -math.MaxFloat64), 'g', -1, 64)
	case wire.StringValue:
		return jsonscan.AppendString(b, r.checkText(value.bytes))
	case wire.StringIID:
		return jsonscan.AppendString(b, []byte(r.Strings[r.interned(&s.values, v)]))
	case wire.JSONValue:
		text := jsonscan.Of(r.checkText(value.bytes))
		valid := text.AppendValue(b)
		if text.End() == nil {
			return valid
		}
		return jsonscan.AppendString(b, value.bytes)
	case wire.NestedValue:
		if depth < maxDepth {
			return r.appendNested(b, s, value.bytes, depth)
		}
	case wire.ArrayValue, wire.DictEntry:
		if depth < maxDepth {
			return r.appendEntries(b, s, value.number, data, depth)
		}
	}
	return append(b, "null"...)
}

// appendEntries appends an array or a dictionary, which has at least one entry in data.
func (r *reader) appendEntries(b []byte, s *sequence, entryField protowire.Number, data []byte, depth int) []byte {
	brackets := "[]"
	if entryField == wire.DictEntry {
		brackets = "{}"
	}
	b = append(b, brackets[0])
	for m := (message{data: data}); len(b) <= maxPacket && m.nextOf(entryField); {
		entry, _ := r.decodeAnnotation(s, m.bytes)
		if entryField == wire.DictEntry {
			b = append(jsonscan.AppendString(b, []byte(r.Strings[entry.key])), ':')
		}
		b = append(r.appendJSON(b, s, &entry.value, m.bytes, depth+1), ',')
	}
	return append(b[:len(b)-1], brackets[1])
}
