package nsys

import "github.com/traceconvert/trace-convert/sources/internal/format"

// Formats are what this package reads. Programs reach them through sources.Open.
var Formats = format.Table{
	Files: []format.File{
		{Is: isReport, Read: readReport, Fidelity: format.Packed},
		{Is: isInterrupted, Refusal: errInterrupted},
		{Is: isStream, Refusal: errStream},
	},
	Databases: []format.Database{{Is: isDatabase, Read: readDatabase}},
}
