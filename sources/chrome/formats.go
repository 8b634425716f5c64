package chrome

import (
	"bytes"
	"io"
	"slices"

	"github.com/traceconvert/trace-convert/internal/dialect"
	"github.com/traceconvert/trace-convert/sources/internal/format"
	"github.com/traceconvert/trace-convert/sources/internal/jsonscan"
)

// Formats are what this package reads. Programs reach them through sources.Open.
var Formats = format.Table{
	format.File{Name: "chrome", Recognise: recognise, Read: readTrace, Fidelity: format.Drawn, IsOurs: isOurs, Identify: identify},
}

func recognise(e *format.Entry) bool {
	return format.ByHead(isOurs)(e) || format.ByHead(isEventList)(e) || format.ByContent(isTrace)(e) ||
		e.IsNamed && format.ByContent(isEmptyList)(e) // in a folder it is like any unrelated file
}

// traceKeys are the members by which a trace's object is known.
var traceKeys = []string{"traceEvents", "displayTimeUnit", "deviceProperties", "distributedInfo", "baseTimeNanoseconds", "stackFrames"}

// withinHead is the size of a first read that does not open the file again.
const withinHead = 8 << 10

// isEventList reports whether a file is an array of objects, with an event near its start.
func isEventList(head []byte) bool {
	s := jsonscan.Of(head)
	s.Repair(false)
	return s.Peek() == '[' && s.Array() && s.Peek() == '{' && bytes.Contains(head, []byte(`"ph"`))
}

// isEmptyList reports whether a file is an array of nothing, or of empty objects.
func isEmptyList(r io.Reader) bool {
	s := jsonscan.NewSized(r, withinHead)
	return s.Peek() == '[' && !firstRecord(s) && s.End() == nil
}

// firstRecord moves to the first key of the first object in an array that has a key.
func firstRecord(s *jsonscan.Scanner) (found bool) {
	for ok := s.Array(); ok; ok = s.NextItem() {
		if s.Peek() != '{' {
			s.Expected("an object")
		}
		if s.Object() {
			return true
		}
	}
	return false
}

// isTrace reports whether a file is a Chrome trace: an object with one of a trace's
// members, which others of any size can precede, also damaged ones, or an array that
// begins with an event.
func isTrace(r io.Reader) bool {
	s := jsonscan.NewSized(r, withinHead)
	s.Repair(true)
	switch s.Peek() {
	case '[':
		return firstRecord(s) && hasMember(s, "ph")
	case '{':
		return s.Object() && hasMember(s, traceKeys...) || s.ResumeAtMember("traceEvents")
	}
	return false
}

// hasMember reads on from a key up to the first of these keys, and reports whether the object has one.
func hasMember(s *jsonscan.Scanner, keys ...string) bool {
	for ok := true; ok; ok = s.NextKey() {
		if slices.Contains(keys, string(s.Key())) {
			return true
		}
		s.Skip()
	}
	return false
}

// isOurs reports whether trace-convert wrote a trace.
func isOurs(head []byte) bool {
	return bytes.Contains(head[:min(len(head), 100)], []byte(`"generator":"`+dialect.Generator+`"`))
}
