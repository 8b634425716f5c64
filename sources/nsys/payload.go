package nsys

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sources/internal/jsonscan"
	"github.com/traceconvert/trace-convert/sources/internal/sqlite"
)

// A payload is what a program attached to a range or a mark: at most one number, and
// the fields of a structure, as JSON.
type payload struct {
	Uint64Value, Int64Value, Uint32Value, Int32Value, JSONTextID sqlite.NullInt
	DoubleValue, FloatValue                                      sqlite.NullFloat
	JSONText                                                     []byte
}

func (n nvtx) addPayload(p *payload) {
	text := p.JSONText
	if p.JSONTextID != sqlite.Null {
		text = []byte(n.text(int64(p.JSONTextID)))
	}
	hasFields := len(text) > 0 && n.addFields(text)
	switch key := n.Keys.Payload; {
	case p.Uint64Value != sqlite.Null:
		n.Args.Uint(key, uint64(p.Uint64Value))
	case p.Uint32Value != sqlite.Null:
		n.Args.Uint(key, uint64(uint32(p.Uint32Value)))
	case p.Int64Value != sqlite.Null || p.Int32Value != sqlite.Null:
		n.Args.Int(key, cmp.Or(p.Int64Value.Or(0), p.Int32Value.Or(0)))
	case p.DoubleValue.Valid():
		n.Args.Float(key, float64(p.DoubleValue))
	case p.FloatValue.Valid():
		n.Args.Float(key, float64(p.FloatValue))
	case len(text) > 0 && !hasFields:
		n.String(key, text)
	}
}

// addFields makes an argument of each member of a JSON object. It adds nothing, and
// returns false, if the text is no object or has too many members with new names.
func (n nvtx) addFields(text []byte) bool {
	s := jsonscan.Of(text)
	if s.Peek() != '{' || !json.Valid(text) {
		return false
	}
	before := len(n.Args)
	for more := s.Object(); more; more = s.NextKey() {
		key, ok := n.fieldKey(s.Key())
		if !ok {
			n.Args = n.Args[:before]
			return false
		}
		n.addField(key, s)
	}
	return true
}

// takenKeys are the arguments that mean something else on a range, to us or to tools for PyTorch traces.
var takenKeys = []string{"", "category", "color", "domain", "payload", "stream", "device", "correlation", "bytes", "ended on thread", "never closed"}

func (n nvtx) fieldKey(name []byte) (key event.StringID, ok bool) {
	const most = 4096 // names stay in memory
	if key, ok = n.payloadKeys[string(name)]; ok || len(n.payloadKeys) == most {
		return key, ok
	}
	text := string(name)
	if slices.Contains(takenKeys, text) {
		text = "payload " + text
	}
	key = n.Intern(text)
	n.payloadKeys[string(name)] = key
	return key, true
}

func (n nvtx) addField(key event.StringID, s *jsonscan.Scanner) {
	switch s.Peek() {
	case '"':
		n.String(key, s.Text())
	case 't', 'f':
		n.Args.Bool(key, s.Bool())
	case '{', '[', 'n':
		n.Args.JSON(key, s.AppendValue(nil))
	default:
		n.addNumber(key, s.AppendValue(nil))
	}
}

// addNumber keeps every digit of an integer, since ids use all 64 bits.
func (n nvtx) addNumber(key event.StringID, number []byte) {
	if v, err := strconv.ParseInt(string(number), 10, 64); err == nil {
		n.Args.Int(key, v)
	} else if v, err := strconv.ParseUint(string(number), 10, 64); err == nil {
		n.Args.Uint(key, v)
	} else if v, err := strconv.ParseFloat(string(number), 64); err == nil {
		n.Args.Float(key, v)
	} else {
		n.String(key, number)
	}
}
