package decoded

import (
	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sources/internal/input"
)

// CodeName is the file that has a directory's listing.
const CodeName = "code.json"

// Code is the content of a listing.
type Code struct {
	Rows []event.CodeRow
	// Strings has the texts and the sources of the rows.
	Strings []string
	Markers []event.Marker
}

// ReadCode reads a listing apart from its directory.
func ReadCode(f *input.File) (*Code, error) {
	d := &directory{env: &input.Env{}, rec: event.NewRecorder(event.NewTrace(), nil), tables: &event.ThreadTrace{}}
	if err := d.scanFile(CodeName, f, d.parseCode); err != nil {
		return nil, err
	}
	return &Code{Rows: d.tables.Code, Strings: d.rec.Strings, Markers: d.tables.Markers}, nil
}
