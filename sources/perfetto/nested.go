package perfetto

import (
	"github.com/traceconvert/trace-convert/internal/wire"
	"github.com/traceconvert/trace-convert/sources/internal/jsonscan"
)

// The fields of NestedValue, which older writers use for dictionaries and arrays.
const (
	nestedType       = 1
	nestedKey        = 2
	nestedDictValue  = 3
	nestedArrayValue = 4
)

// The values of nestedType.
const nestedDict, nestedArray = 1, 2

// nestedScalars maps the other fields of NestedValue to their like in DebugAnnotation.
var nestedScalars = map[fieldNumber]fieldNumber{5: wire.IntValue, 6: wire.DoubleValue, 7: wire.BoolValue, 8: wire.StringValue}

// decodeNested returns a NestedValue's type and, as the field of an annotation, its scalar.
func decodeNested(data []byte) (valueType uint64, scalar field) {
	for m := (message{data: data}); m.next(); {
		if number, ok := nestedScalars[m.number]; ok {
			scalar = m.field
			scalar.number = number
		} else if m.number == nestedType {
			valueType = m.value
		}
	}
	return valueType, scalar
}

// appendNested appends a NestedValue as JSON.
func (r *reader) appendNested(b []byte, s *sequence, data []byte, depth int) []byte {
	valueType, scalar := decodeNested(data)
	if valueType != nestedDict && valueType != nestedArray {
		return r.appendJSON(b, s, &scalar, nil, depth)
	}
	brackets, entryField := "[]", fieldNumber(nestedArrayValue)
	if valueType == nestedDict {
		brackets, entryField = "{}", nestedDictValue
	}
	b = append(b, brackets[0])
	keys, values := message{data: data}, message{data: data}
	for start := len(b); values.nextOf(entryField); {
		if len(b) > start {
			b = append(b, ',')
		}
		if valueType == nestedDict {
			var key []byte
			if keys.nextOf(nestedKey) {
				key = keys.bytes
			}
			b = append(jsonscan.AppendString(b, key), ':')
		}
		b = r.appendJSON(b, s, &field{number: wire.NestedValue, bytes: values.bytes}, nil, depth+1)
	}
	return append(b, brackets[1])
}
