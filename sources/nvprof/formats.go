package nvprof

import "github.com/traceconvert/trace-convert/sources/internal/format"

// Formats are what this package reads. Programs reach them through sources.Open.
var Formats = format.Table{
	format.Database{Name: "nvprof", Recognise: isDatabase, Read: readDatabase, Identify: identifyDatabase},
	format.File{Name: "visual-profiler", Recognise: format.ByHead(isVisual), Read: readVisual, Fidelity: format.Packed, Identify: identifyVisual},
	format.File{Name: "nvprof-binary", Recognise: format.ByHead(isBinary), Refusal: errBinary},
}
