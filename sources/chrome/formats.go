package chrome

import "github.com/traceconvert/trace-convert/sources/internal/format"

// Formats are what this package reads. Programs reach them through sources.Open.
var Formats = format.Table{
	Files: []format.File{
		{Is: isOurs, Read: readTrace, Fidelity: format.Derived},
		{Is: isTrace, Read: readTrace, Fidelity: format.Drawn},
	},
}
