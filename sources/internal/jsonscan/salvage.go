package jsonscan

import (
	"bytes"
	"slices"

	"github.com/traceconvert/trace-convert/internal/fault"
)

// maxRewind is the length of the longest record whose text is kept while it is read.
const maxRewind = 1 << 20

// A recordList is an array of records, in which a scanner that salvages can drop a
// damaged record and find the next.
//
// A fault often shows only within the next record, as when a quote is missing, so the
// search begins at the damaged record's start. It must not take a nested value for a
// record, nor a record of a later array for one of this.
type recordList struct {
	// key is one that all records have, and nested objects have not. If it is empty,
	// records are known by the shape of the first.
	key   string
	first shape
	depth int // the scanner's, between records

	rewound int64 // the length of all text that has been gone back over
}

// A shape is an object's keys, or as many empty strings as an array has elements.
type shape struct {
	bracket byte
	keys    []string
	length  int // of the text, or 0 if that is damaged and keys are only the first ones
}

// shapeAt returns the shape of the value at the position, and reads nothing.
func (s *Scanner) shapeAt() shape {
	const deepest, longest = 16, 256 << 10 // these bound the work of a search
	value := Of(s.lookAhead(longest))
	value.depth, value.repairs = maxDepth-deepest, true
	found := shape{bracket: value.Peek()}
	switch found.bracket {
	case '{':
		for ok := value.Object(); ok; ok = value.NextKey() {
			found.keys = append(found.keys, string(value.Key()))
			value.Skip()
		}
	case '[':
		for ok := value.Array(); ok; ok = value.NextItem() {
			found.keys = append(found.keys, "")
			value.Skip()
		}
	}
	if value.err == nil {
		found.length = value.pos
	}
	return found
}

// begin is for when the scanner stands before the first record.
func (l *recordList) begin(s *Scanner, key string) {
	*l = recordList{key: key, depth: s.depth, first: shape{bracket: '{'}}
	if s.salvages && key == "" {
		l.first = s.shapeAt()
	}
}

// isRecord reports whether a value is one of the list's records. Behind NUL bytes it may
// be in another array, so only all of an object's keys settle that.
func (l *recordList) isRecord(value shape, behindNULs bool) bool {
	known := l.first.keys
	switch {
	case l.key != "":
		return slices.Contains(value.keys, l.key)
	case behindNULs && l.first.bracket == '[':
		return false
	case l.first.length > 0:
		return value.length > 0 && slices.Equal(value.keys, known)
	}
	return !behindNULs && len(known) > 0 && len(value.keys) >= len(known) && slices.Equal(value.keys[:len(known)], known)
}

// read parses the record at the position and steps to the next, which next does for one
// that is whole. It reports whether the scanner then stands before a record.
func (l *recordList) read(s *Scanner, parse func(), next func() bool) (more bool) {
	if !s.salvages {
		parse()
		return next()
	}
	s.Peek()
	start, lines, repairs := s.position(), s.lines, s.damage.repairs
	s.record, s.keepsRecord = start, true
	parse()
	s.keepsRecord = false
	if s.err == nil {
		return l.step(s, next)
	}
	cause := s.err
	if !s.restart() {
		return false
	}
	s.damage.repairs = repairs
	faultAt := s.position()
	length := faultAt - start
	rewinds := length <= maxRewind && l.rewound+length <= 2*faultAt // so the cost stays linear
	if rewinds {
		s.pos, s.lines = int(start-s.offset), lines
		l.rewound += length
	}
	return l.resume(s, cause, rewinds)
}

// step calls next, and passes over any damage that it meets between two records.
func (l *recordList) step(s *Scanner, next func() bool) (more bool) {
	more = next()
	cause := s.err
	if !s.salvages || !s.restart() {
		return more
	}
	return l.resume(s, cause, false)
}

// restart undoes a stop at a fault of the text, and reports whether there was one.
func (s *Scanner) restart() bool {
	if !fault.IsBroken(s.err) {
		return false
	}
	s.err, s.buf, s.pos, s.end = nil, s.stopped.buf, s.stopped.pos, s.stopped.end
	return true
}

// resume moves behind the damage and counts it. If nothing of the array is left to read,
// it stops the scanner with the cause. It reports whether a record comes next.
func (l *recordList) resume(s *Scanner, cause error, atRecord bool) (more bool) {
	s.depth, s.first = l.depth, false
	switch l.search(s, atRecord) {
	case foundNothing:
		s.giveUp(cause)
		return false
	case foundEnd:
		s.pos++
		s.depth--
	case foundRecord:
		s.noteItem()
		more = true
	}
	s.damage.drop(cause)
	return more
}

type searchResult int

const (
	foundNothing searchResult = iota
	foundRecord
	foundEnd // the array's closing bracket
)

// search moves to the next record, or to the end of the array.
func (l *recordList) search(s *Scanner, atRecord bool) searchResult {
	var (
		brackets   = bracketCount{isValid: atRecord}
		last       = byte(',') // the last byte that is not white space
		behindNULs bool
	)
	for skipsFirst := atRecord; len(s.lookAhead(1)) > 0; skipsFirst = false {
		c := s.buf[s.pos]
		if c == l.first.bracket && !skipsFirst && bytes.IndexByte([]byte(",\n\x00[}"), last) >= 0 {
			value := s.shapeAt()
			isRecord := l.isRecord(value, behindNULs)
			switch {
			case isRecord && last != '[':
				return foundRecord
			case isRecord && l.key == "": // the first of another array
				return foundNothing
			case value.length > 0: // what it holds is no record either
				s.lines += int64(bytes.Count(s.buf[s.pos:s.pos+value.length], []byte{'\n'}))
				s.pos += value.length
				brackets.isValid = brackets.isValid && !brackets.inString
				last = s.buf[s.pos-1]
				continue
			}
		}
		s.pos++
		behindNULs = behindNULs || c == 0
		switch c {
		case ' ', '\t', '\r':
		case '\n':
			s.lines++
			if last != '[' && last != ':' {
				last = c
			}
		default:
			last = c
		}
		if brackets.closesRecord(c) {
			if result := l.behindRecord(s); result != foundNothing {
				return result
			}
			last = ','
		}
	}
	return foundNothing
}

// behindRecord looks at what follows a damaged record whose brackets match.
func (l *recordList) behindRecord(s *Scanner) searchResult {
	if s.Peek() == ',' {
		s.pos++
		if s.Peek() == l.first.bracket {
			return foundRecord
		}
	}
	if s.Peek() == ']' {
		return foundEnd
	}
	return foundNothing
}

// A bracketCount finds the end of a damaged record, for as long as its brackets can be trusted.
type bracketCount struct {
	isValid           bool
	inString, escaped bool
	depth             int
}

// closesRecord takes the next byte, and reports whether it is the record's last.
func (b *bracketCount) closesRecord(c byte) bool {
	switch {
	case !b.isValid || c == 0 || c == '\n' && b.inString:
		b.isValid = false
	case b.escaped:
		b.escaped = false
	case c == '"':
		b.inString = !b.inString
	case b.inString:
		b.escaped = c == '\\'
	case c == '{' || c == '[':
		b.depth++
	case c == '}' || c == ']':
		b.depth--
		b.isValid = b.depth > 0
		return b.depth == 0
	}
	return false
}

// EachRecord reads an array of records that are alike and do not depend on their places in
// it. parse reads one, and must discard it if the scanner has failed by its end.
func (s *Scanner) EachRecord(parse func()) {
	if !s.Array() {
		return
	}
	var list recordList
	list.begin(s, "")
	for more := true; more; {
		more = list.read(s, parse, s.NextItem)
	}
}

// ResumeAtMember is for a scanner that salvages and has failed within the outermost
// object. It passes over the text up to the next of these keys, and reports whether there
// is one. The next call of Object then goes on with that member.
func (s *Scanner) ResumeAtMember(keys ...string) bool {
	const room = 256 // for a key, a colon and the space between them
	cause := s.err
	if !s.salvages || s.depth == 0 || !s.restart() {
		return false
	}
	// A string that lacks its end has taken the key's first quote, so that is not looked for.
	for text := s.lookAhead(room); len(text) > 0; text = s.lookAhead(room) {
		name, rest, _ := bytes.Cut(text, []byte{'"'})
		value, isKey := bytes.CutPrefix(trimSpace(rest), []byte{':'})
		isWanted := isKey && slices.Contains(keys, string(name))
		if isWanted {
			rest = value
		}
		passed := text[:len(text)-len(rest)]
		s.lines += int64(bytes.Count(passed, []byte{'\n'}))
		s.pos += len(passed)
		if isWanted {
			s.key, s.depth, s.first, s.resumed = name, 1, false, true
			s.damage.drop(cause)
			return true
		}
	}
	s.giveUp(cause)
	return false
}

// giveUp ends a search that has found nothing, with the fault that led to it. A failure
// to read the text comes first.
func (s *Scanner) giveUp(cause error) {
	if s.end != nil && !isEndOfText(s.end) && !fault.IsBroken(s.end) {
		cause = s.end
	}
	s.Stop(cause)
}
