package chrome

import (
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
