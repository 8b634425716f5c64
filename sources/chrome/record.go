package chrome

import (
	"bytes"
	"math"
	"math/big"
	"slices"
	"strconv"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sources/internal/jsonscan"
	"github.com/traceconvert/trace-convert/sources/internal/rebuild"
)

// A record is one element of the list of events. Its arguments are in the recorder.
type record struct {
	phase                     byte
	name, category            event.StringID
	pid, tid                  ident
	time, duration            int64
	hasTime, hasDuration      bool
	id, bindID                ident
	localID                   bool
	enclosed, flowIn, flowOut bool
}

// An ident is a pid, a tid or an id: a number, or else a string.
type ident struct {
	number int64
	text   event.StringID
	given  bool
}

func (r *reader) ident() ident {
	text := r.s.Text()
	if n, ok := jsonscan.ParseInt(text); ok {
		return ident{number: n, given: true}
	}
	return ident{text: r.InternBytes(text), given: len(text) > 0}
}

func (r *reader) readRecord() {
	s, e := r.s, &r.record
	*e = record{}
	for ok := s.Object(); ok; ok = s.NextKey() {
		switch string(s.Key()) {
		case "ph":
			e.phase = firstByte(s.Text())
		case "name":
			e.name = r.InternBytes(s.Text())
		case "cat":
			e.category = r.InternBytes(s.Text())
		case "pid":
			e.pid = r.ident()
		case "tid":
			e.tid = r.ident()
		case "ts":
			e.time, e.hasTime = nanoseconds(s.Text())
		case "dur":
			e.duration, e.hasDuration = nanoseconds(s.Text())
		case "id":
			e.id = r.ident()
		case "id2":
			for ok := s.Object(); ok; ok = s.NextKey() {
				e.localID = string(s.Key()) == "local"
				e.id = r.ident()
			}
		case "bp":
			e.enclosed = string(s.Text()) == "e"
		case "bind_id":
			e.bindID = r.ident()
		case "flow_in":
			e.flowIn = s.Bool()
		case "flow_out":
			e.flowOut = s.Bool()
		case "args":
			r.readArgs()
		default:
			s.Skip()
		}
	}
}

func firstByte(text []byte) byte {
	if len(text) == 0 {
		return 0
	}
	return text[0]
}

// nanoseconds parses microseconds. It keeps to integers, since a float64 cannot
// hold Unix time to the nanosecond.
func nanoseconds(text []byte) (ns int64, ok bool) {
	const maxDigits = 16
	digits, negative := bytes.CutPrefix(text, []byte("-"))
	whole, fraction, _ := bytes.Cut(digits, []byte("."))
	if slices.ContainsFunc(digits, func(c byte) bool { return c|0x20 == 'e' }) {
		exact, ok := new(big.Float).SetPrec(128).SetString(string(text))
		if !ok || exact.MantExp(nil) > 53 {
			return 0, false
		}
		return nanoseconds(exact.Append(nil, 'f', 3))
	}
	if len(whole) == 0 || len(whole) > maxDigits {
		return 0, false
	}
	var rounded uint64
	for i := range len(whole) + 4 {
		digit := byte('0')
		if i < len(whole) {
			digit = whole[i]
		} else if i-len(whole) < len(fraction) {
			digit = fraction[i-len(whole)]
		}
		if digit-'0' > 9 {
			return 0, false
		}
		if i < len(whole)+3 {
			rounded = rounded*10 + uint64(digit-'0')
		} else if digit >= '5' {
			rounded++
		}
	}
	if negative {
		return -int64(rounded), rounded <= math.MaxInt64/2
	}
	return int64(rounded), rounded <= math.MaxInt64/2
}

func (r *reader) readArgs() {
	s := r.s
	if s.Peek() != '{' {
		s.Skip()
		return
	}
	for ok := s.Object(); ok; ok = s.NextKey() {
		key := r.InternBytes(s.Key())
		switch s.Peek() {
		case '"':
			r.String(key, s.Text())
		case '{', '[', 'n':
			r.nested = s.AppendValue(r.nested[:0])
			rebuild.AddNested(&r.Args, key, r.nested)
		case 't', 'f':
			r.Args.Bool(key, s.Bool())
		default:
			r.addNumber(key, s.Text())
		}
	}
}

func (r *reader) addNumber(key event.StringID, text []byte) {
	if n, ok := jsonscan.ParseInt(text); ok && !bytes.ContainsAny(text, ".eE") {
		if n < 0 && text[0] != '-' {
			r.Args.Uint(key, uint64(n))
		} else {
			r.Args.Int(key, n)
		}
		return
	}
	v, _ := strconv.ParseFloat(string(text), 64)
	r.Args.Float(key, v)
}
