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
	format.File{Name: "chrome", Recognise: recognise, Read: readTrace, Fidelity: format.Drawn, IsOurs: isOurs},
}

func recognise(e *format.Entry) bool {
	return format.ByHead(isOurs)(e) || format.ByHead(isEventList)(e) || format.ByContent(isTrace)(e)
}

// isEventList reports whether a file is an array of objects, with an event near its start.
func isEventList(head []byte) bool {
	s := jsonscan.Of(head)
	return s.Peek() == '[' && s.Array() && s.Peek() == '{' && bytes.Contains(head, []byte(`"ph"`))
}

// isTrace reports whether a file is a Chrome trace: an object with one of a trace's
// members, which others of any size can precede, or an array that begins with an event.
func isTrace(r io.Reader) bool {
	const withinHead = 8 << 10 // so that most other files are not opened again
	s := jsonscan.NewSized(r, withinHead)
	switch s.Peek() {
	case '[':
		return s.Array() && hasMember(s, "ph")
	case '{':
		return hasMember(s, "traceEvents", "displayTimeUnit", "deviceProperties", "distributedInfo", "baseTimeNanoseconds", "stackFrames")
	}
	return false
}

// hasMember reads an object up to the first of these keys, and reports whether it has one.
func hasMember(s *jsonscan.Scanner, keys ...string) bool {
	for ok := s.Object(); ok; ok = s.NextKey() {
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
