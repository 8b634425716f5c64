// Package jsonscan reads JSON as a stream, without allocating.
//
// Profiles are gigabytes of small objects, and parsing them sets the pace. This
// reader is faster than the libraries, as this package's benchmark shows. It
// also takes what profilers write and strict readers refuse: a key twice, NaN,
// Infinity, invalid UTF-8 and control characters in strings. A run of NUL bytes is
// a fault anywhere. [Scanner.Repair] makes it take more.
//
// The first fault stops the scanner. From then on every loop ends and every value
// is zero, so a caller checks Err once.
package jsonscan

import (
	"bytes"
	"errors"
	"io"

	"github.com/traceconvert/trace-convert/internal/fault"
	"github.com/traceconvert/trace-convert/internal/human"
)

// The limits on input.
const (
	maxDepth = 512
	maxToken = 64 << 20
)

// A Scanner reads one JSON text. Any bytes that it returns are valid until the
// next call.
type Scanner struct {
	source source
	buf    []byte
	pos    int
	end    error // why nothing follows buf
	err    error

	offset int64 // of buf in the text
	lines  int64 // the line breaks passed

	depth   int
	first   bool // nothing has been read yet in the innermost object or array
	key     []byte
	decoded []byte

	repairs, salvages bool // see Repair
	damage            Damage
	item              int64 // where an array's latest element begins, if repairs is set
	record            int64 // where the record at hand begins, if keepsRecord is set
	keepsRecord       bool  // the buffer holds on to that record's text
	resumed           bool  // see ResumeAtMember
	stopped           stopState
}

// A stopState is what Stop has replaced, so that a scanner that salvages can go on.
type stopState struct {
	buf []byte
	pos int
	end error
}

// New returns a scanner of r.
func New(r io.Reader) *Scanner { return NewSized(r, 128<<10) }

// NewSized is New for one of many texts, most of them small, of about this size.
func NewSized(r io.Reader, size int64) *Scanner {
	return &Scanner{source: source{reader: r}, buf: make([]byte, 0, min(size+1<<10, 128<<10))}
}

// Of returns a scanner of a text in memory.
func Of(text []byte) *Scanner { return &Scanner{buf: text, end: io.EOF} }

// Err returns the first fault.
func (s *Scanner) Err() error { return s.err }

// Stop ends the scan with err, unless that is nil or it has already ended.
func (s *Scanner) Stop(err error) {
	if s.err == nil && err != nil {
		s.stopped = stopState{buf: s.buf, pos: s.pos, end: s.end}
		s.err, s.buf, s.pos, s.end = err, nil, 0, err
	}
}

// errChunkEnds is the end of a chunk's text, which is not the end of the file.
var errChunkEnds = errors.New("the chunk ends")

func isEndOfText(end error) bool { return errors.Is(end, io.EOF) }

// position returns how much of the text has been read.
func (s *Scanner) position() int64 { return s.offset + int64(s.pos) }

// lookAhead returns the n bytes at the position, or all that are left.
func (s *Scanner) lookAhead(n int) []byte {
	for len(s.buf)-s.pos < n {
		if !s.more() {
			return s.buf[s.pos:]
		}
	}
	return s.buf[s.pos : s.pos+n]
}

// nulRun is what a lost block of a disk leaves. One NUL alone may be a C string's end.
var nulRun = []byte{0, 0}

// Expected stops the scan because something else is at its position.
func (s *Scanner) Expected(what string) {
	if s.err != nil {
		return
	}
	found := s.lookAhead(len(nulRun))
	where := "line " + human.Count(s.lines+1) + ", byte " + human.Count(s.position())
	switch {
	case bytes.HasPrefix(found, nulRun):
		s.Stop(fault.Brokenf("the JSON is damaged at %s: it has a run of NUL bytes", where))
	case len(found) > 0:
		// More than one byte could be part of a command line or the environment.
		s.Stop(fault.Brokenf("the JSON is malformed at %s: expected %s, found %q", where, what, found[:1]))
	case isEndOfText(s.end):
		s.Stop(fault.Brokenf("the JSON is cut short at %s", where))
	default:
		s.Stop(s.end)
	}
}

// more reads on, and keeps what is at the position and beyond.
func (s *Scanner) more() bool {
	if s.end != nil {
		return false
	}
	from := s.pos
	if s.keepsRecord && s.position()-s.record <= maxRewind {
		from = int(s.record - s.offset)
	} else {
		s.keepsRecord = false
	}
	kept := s.buf[from:]
	if len(kept) >= maxToken {
		s.Stop(fault.Brokenf("the JSON has a value of over %d MiB at byte %s", maxToken>>20, human.Count(s.offset)))
		return false
	}
	if len(kept) > cap(s.buf)/2 && cap(s.buf) < maxToken { // so that more is read than is moved
		s.buf = make([]byte, 0, min(2*cap(s.buf), maxToken))
	}
	s.offset += int64(from)
	s.buf, s.pos = append(s.buf[:0], kept...), s.pos-from
	s.buf, s.end = s.source.fill(s.buf, cap(s.buf))
	return len(s.buf) > len(kept)
}

// Peek returns the first byte of the next token, or 0 if there is none.
func (s *Scanner) Peek() byte {
	if s.pos < len(s.buf) && s.buf[s.pos] > ' ' {
		return s.buf[s.pos]
	}
	return s.skipSpace()
}

func (s *Scanner) skipSpace() byte {
	for {
		for i, c := range s.buf[s.pos:] {
			switch c {
			case '\n':
				s.lines++
			case ' ', '\t', '\r':
			default:
				s.pos += i
				return c
			}
		}
		s.pos = len(s.buf)
		if !s.more() {
			return 0
		}
	}
}

// AtEnd reports whether only white space is left.
func (s *Scanner) AtEnd() bool {
	return s.Peek() == 0 && s.pos == len(s.buf) && isEndOfText(s.end)
}

// End checks that only white space is left, and returns Err.
func (s *Scanner) End() error {
	if !s.AtEnd() {
		s.Expected("the end of the text")
	}
	return s.err
}

// Object enters an object, whose members Key then steps through:
//
//	for ok := s.Object(); ok; ok = s.NextKey() {
//		switch string(s.Key()) { ... } // each case reads or skips the value
//	}
//
// It reports whether there is a first member. null counts as an empty object.
func (s *Scanner) Object() bool {
	if s.resumed {
		s.resumed = false
		return true
	}
	return s.enter('{', "an object") && s.NextKey()
}

// Array is Object for an array, whose elements NextItem steps through.
func (s *Scanner) Array() bool { return s.enter('[', "an array") && s.NextItem() }

func (s *Scanner) enter(bracket byte, what string) bool {
	switch c := s.Peek(); {
	case c == 'n':
		s.strictWord()
	case c != bracket && s.mayRepair() && !s.atItem() && (c == ',' || c == '}'):
		s.repairWord() // a missing value
	case c != bracket:
		s.Expected(what)
	case s.depth == maxDepth:
		s.Stop(fault.Brokenf("the JSON nests more than %d deep at byte %s", maxDepth, human.Count(s.position())))
	default:
		s.pos++
		s.depth++
		s.first = true
		return true
	}
	return false
}

// next steps over a comma, or leaves the object or array at its closing bracket.
func (s *Scanner) next(bracket byte) bool {
	first := s.first
	s.first = false
	switch c := s.Peek(); {
	case c == ',' && !first:
		s.pos++
		if !s.repairs {
			return true
		}
	case c == bracket:
		s.pos++
		s.depth--
		return false
	case !first:
		s.Expected("a comma or " + string(bracket))
	}
	if s.repairs {
		return s.skipStrayCommas(bracket)
	}
	return s.err == nil
}

// NextItem moves to the array's next element, and reports whether there is one.
func (s *Scanner) NextItem() bool {
	more := s.next(']')
	if more && s.repairs {
		s.noteItem()
	}
	return more
}

// NextKey moves to the value of the object's next member, and reports whether
// there is one.
func (s *Scanner) NextKey() bool {
	// Nearly every key stands as ,"plain": with no space around it.
	if rest := s.buf[s.pos:]; len(rest) > 1 {
		if rest[0] == '}' {
			s.pos, s.depth, s.first = s.pos+1, s.depth-1, false
			return false
		}
		if !s.first && rest[0] == ',' {
			rest = rest[1:]
		} else if !s.first {
			return s.nextKey()
		}
		if n := plainString(rest); n > 0 && n < len(rest) && rest[n] == ':' {
			s.key, s.pos, s.first = rest[1:n-1], len(s.buf)-len(rest)+n+1, false
			return true
		}
	}
	return s.nextKey()
}

func (s *Scanner) nextKey() bool {
	if !s.next('}') {
		return false
	}
	if s.Peek() != '"' {
		s.Expected("a key")
		return false
	}
	s.key = s.quoted()
	if s.pos == len(s.buf) || s.buf[s.pos] != ':' {
		s.decoded = append(s.decoded[:0], s.key...) // looking further may move the buffer
		s.key = s.decoded
		if s.Peek() != ':' {
			s.Expected("a colon")
			return false
		}
	}
	s.pos++
	return true
}

// Key returns the current member's key.
func (s *Scanner) Key() []byte { return s.key }

// Skip passes over a value.
func (s *Scanner) Skip() {
	if _, ok := s.PlainInt(); ok {
		return
	}
	switch s.Peek() {
	case '{':
		for ok := s.Object(); ok; ok = s.NextKey() {
			s.Skip()
		}
	case '[':
		for ok := s.Array(); ok; ok = s.NextItem() {
			s.Skip()
		}
	case '"':
		s.stringValue()
	default:
		s.word()
	}
}
