package nvprof

import "github.com/traceconvert/trace-convert/sources/internal/format"

// Formats are what this package reads. Programs reach them through sources.Open.
var Formats = format.Table{
	Files: []format.File{
		{Is: isVisual, Read: readVisual, Fidelity: format.Packed},
		{Is: isBinary, Refusal: errBinary},
	},
	Databases: []format.Database{{Is: isDatabase, Read: readDatabase}},
}
