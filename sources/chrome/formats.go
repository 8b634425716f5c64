package chrome

import (
	"bytes"

	"github.com/traceconvert/trace-convert/internal/dialect"
	"github.com/traceconvert/trace-convert/sources/internal/format"
	"github.com/traceconvert/trace-convert/sources/internal/jsonscan"
)

// Formats are what this package reads. Programs reach them through sources.Open.
var Formats = format.Table{
	Files: []format.File{
		{Is: isOurs, Read: readTrace, Fidelity: format.Derived},
		{Is: isTrace, Read: readTrace, Fidelity: format.Drawn},
	},
}

// isTrace reports whether a file is a Chrome trace: an array of events, or an object
// that has one. Other members can come first and fill the head.
func isTrace(head []byte) bool {
	s := jsonscan.Of(head)
	switch s.Peek() {
	case '[':
		return s.Array() && s.Peek() == '{' && bytes.Contains(head, []byte(`"ph"`))
	case '{':
		for ok := s.Object(); ok; ok = s.NextKey() {
			switch string(s.Key()) {
			case "traceEvents", "displayTimeUnit", "deviceProperties", "distributedInfo", "baseTimeNanoseconds", "stackFrames":
				return true
			}
			s.Skip()
		}
	}
	return false
}

// isOurs reports whether trace-convert wrote a trace.
func isOurs(head []byte) bool {
	return bytes.Contains(head[:min(len(head), 100)], []byte(`"generator":"`+dialect.Generator+`"`))
}
