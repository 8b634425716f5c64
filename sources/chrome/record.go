package chrome

import (
	"bytes"
	"strconv"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sources/internal/jsonscan"
	"github.com/traceconvert/trace-convert/sources/internal/rebuild"
)

// A record is one element of the list of events.
type record struct {
	pid, tid       ident
	id, bindID     ident
	time, duration int64
	name, category event.StringID

	argsStart, argsEnd int // in the batch's args

	phase                     byte
	hasTime, hasDuration      bool
	localID                   bool
	enclosed, flowIn, flowOut bool
	// hasPending says that some of its strings have yet to be interned.
	hasPending bool
	// hasKnownArgs says that the timeline knows one of the arguments, if none is pending.
	hasKnownArgs bool
}

// isEmpty reports whether a record has nothing but arguments, if that.
func (e *record) isEmpty() bool {
	return *e == record{argsStart: e.argsStart, argsEnd: e.argsEnd, hasPending: e.hasPending, hasKnownArgs: e.hasKnownArgs}
}

// An ident is a pid, a tid or an id: a number, or else a string.
type ident struct {
	number int64
	text   event.StringID
	given  bool
}

// A batch is the records of one chunk of the text, and what its parser has learnt
// from earlier chunks.
type batch struct {
	records []record
	args    event.Args
	strings stringCache

	recordLayout jsonscan.Layout // its tags are fields
	argsLayout   jsonscan.Layout // its tags are the ids of keys
	scratch      []byte
}

func (b *batch) reset() {
	b.records, b.args = b.records[:0], b.args[:0]
	b.strings.dropPending()
}

// The fields of a record.
const (
	otherField = iota + 1
	phaseField
	nameField
	categoryField
	pidField
	tidField
	timeField
	durationField
	idField
	scopedIDField
	bindingPointField
	bindIDField
	flowInField
	flowOutField
	argsField
)

var fields = map[string]uint32{
	"ph": phaseField, "name": nameField, "cat": categoryField, "pid": pidField, "tid": tidField,
	"ts": timeField, "dur": durationField, "id": idField, "id2": scopedIDField, "bp": bindingPointField,
	"bind_id": bindIDField, "flow_in": flowInField, "flow_out": flowOutField, "args": argsField,
}

// parseRecord adds a record to the batch, unless it is malformed.
func (b *batch) parseRecord(s *jsonscan.Scanner, known rebuild.KnownArgs) {
	b.records = append(b.records, record{})
	e := &b.records[len(b.records)-1]
	e.argsStart = len(b.args)
	b.strings.missed = false
	for m := b.recordLayout.First(s); m != nil; m = b.recordLayout.Next(s, m) {
		if m.Tag == 0 {
			m.Tag = max(fields[m.Key], otherField)
		}
		switch m.Tag {
		case phaseField:
			e.phase = firstByte(s.Text())
		case nameField:
			e.name = b.strings.id(s.Text())
		case categoryField:
			e.category = b.strings.categoryID(s.Text())
		case pidField:
			e.pid = b.readIdent(s)
		case tidField:
			e.tid = b.readIdent(s)
		case timeField:
			e.time, e.hasTime = readTime(s)
		case durationField:
			e.duration, e.hasDuration = readTime(s)
		case idField:
			e.id = b.readIdent(s)
		case scopedIDField:
			for ok := s.Object(); ok; ok = s.NextKey() {
				e.localID = string(s.Key()) == "local"
				e.id = b.readIdent(s)
			}
		case bindingPointField:
			e.enclosed = string(s.Text()) == "e"
		case bindIDField:
			e.bindID = b.readIdent(s)
		case flowInField:
			e.flowIn = s.Bool()
		case flowOutField:
			e.flowOut = s.Bool()
		case argsField:
			b.readArgs(s, e, known)
		default:
			s.Skip()
		}
	}
	e.argsEnd, e.hasPending = len(b.args), b.strings.missed
	if s.Err() != nil {
		b.records = b.records[:len(b.records)-1]
	}
}

func firstByte(text []byte) byte {
	if len(text) == 0 {
		return 0
	}
	return text[0]
}

func (b *batch) readIdent(s *jsonscan.Scanner) ident {
	if n, ok := s.PlainInt(); ok {
		return ident{number: n, given: true}
	}
	text := s.Text()
	if n, ok := jsonscan.ParseInt(text); ok {
		return ident{number: n, given: true}
	}
	return ident{text: b.strings.id(text), given: len(text) > 0}
}

func (b *batch) readArgs(s *jsonscan.Scanner, e *record, known rebuild.KnownArgs) {
	if s.Peek() != '{' {
		s.Skip()
		return
	}
	for m := b.argsLayout.First(s); m != nil; m = b.argsLayout.Next(s, m) {
		key := event.StringID(m.Tag)
		if key == 0 {
			key = b.strings.id([]byte(m.Key))
			if !isPending(key) {
				m.Tag = uint32(key)
			}
		}
		e.hasKnownArgs = e.hasKnownArgs || known.Has(key)
		switch s.Peek() {
		case '"':
			b.strings.addArg(&b.args, key, s.Text())
		case '{', '[':
			b.scratch = s.AppendValue(b.scratch[:0])
			rebuild.AddNested(&b.args, key, b.scratch)
		default:
			b.readBareValue(s, key)
		}
	}
}

// readBareValue reads an argument that has no quotes and no brackets.
func (b *batch) readBareValue(s *jsonscan.Scanner, key event.StringID) {
	digits, decimals, isPlain := s.PlainDecimal()
	switch {
	case !isPlain:
		b.addWord(key, s.Text())
	case decimals == 0 && int64(digits) >= 0:
		b.args.Int(key, int64(digits))
	case decimals == 0:
		b.args.Uint(key, digits)
	case digits < 1<<53: // both numbers are exact, so their quotient is rounded just once
		b.args.Float(key, float64(digits)/float64(jsonscan.PowersOfTen[decimals]))
	default:
		b.scratch = append(strconv.AppendUint(b.scratch[:0], digits, 10), 'e')
		b.scratch = strconv.AppendInt(b.scratch, int64(-decimals), 10)
		b.addNumber(key, b.scratch)
	}
}

func (b *batch) addWord(key event.StringID, word []byte) {
	switch string(word) {
	case "":
		b.args.JSON(key, []byte("null"))
	case "true", "false":
		b.args.Bool(key, word[0] == 't')
	case "nan", "-nan": // as C prints them
		b.args.JSON(key, jsonscan.AppendString(nil, word))
	default:
		if jsonscan.IsLiteral(word) {
			b.addNumber(key, word)
		} else {
			b.strings.addArg(&b.args, key, word)
		}
	}
}

func (b *batch) addNumber(key event.StringID, text []byte) {
	n, isInt := jsonscan.ParseInt(text)
	switch {
	case !isInt || bytes.ContainsAny(text, ".eE"):
		v, _ := strconv.ParseFloat(string(text), 64)
		b.args.Float(key, v)
	case n < 0 && text[0] != '-':
		b.args.Uint(key, uint64(n))
	default:
		b.args.Int(key, n)
	}
}
