package nsys

import "github.com/traceconvert/trace-convert/sources/internal/format"

// Formats are what this package reads. Programs reach them through sources.Open.
var Formats = format.Table{
	format.Database{Name: "nsys", Recognise: isDatabase, Read: readDatabase, Identify: identifyDatabase},
	format.File{Name: "nsys-rep", Recognise: format.ByHead(isReport), Read: readReport, Fidelity: format.Packed, Identify: identifyReport},
	format.File{Name: "nsys-interrupted", Recognise: format.ByHead(isInterrupted), Refusal: errInterrupted},
	format.File{Name: "qdstrm", Recognise: format.ByHead(isStream), Refusal: errStream},
}
