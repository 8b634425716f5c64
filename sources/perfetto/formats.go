package perfetto

import "github.com/traceconvert/trace-convert/sources/internal/format"

// Formats are what this package reads. Programs reach them through sources.Open.
var Formats = format.Table{
	Files: []format.File{
		{Is: func(head []byte) bool { return isTrace(head) && isOurs(head) }, Read: readTrace, Fidelity: format.Derived},
		{Is: isTrace, Read: readTrace, Fidelity: format.Drawn},
	},
}
