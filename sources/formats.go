package sources

import (
	"bytes"
	"errors"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sources/chrome"
	"github.com/traceconvert/trace-convert/sources/internal/input"
	"github.com/traceconvert/trace-convert/sources/internal/sqlite"
	"github.com/traceconvert/trace-convert/sources/nsys"
	"github.com/traceconvert/trace-convert/sources/nvprof"
	"github.com/traceconvert/trace-convert/sources/perfetto"
	"github.com/traceconvert/trace-convert/sources/rocprof"
)

// A fidelity ranks the forms of one process's profile. The highest is read.
type fidelity int

const (
	derived  fidelity = iota // by us
	drawn                    // made for a viewer
	partial                  // lacks arguments or sizes
	packed                   // needs another program
	database                 // lacks at most rare kinds of record
	complete
)

// A fileFormat is told by how a file begins. One that we know and cannot read has
// a refusal, which says what it is and what to do.
type fileFormat struct {
	is       func(head []byte) bool
	read     func(*input.File, *event.Recorder) error
	refusal  error
	fidelity fidelity
	pid      func(head []byte) int64
}

var fileFormats = []fileFormat{
	{is: nvprof.IsVisual, read: nvprof.ReadVisual, fidelity: packed},
	{is: nvprof.IsBinary, refusal: nvprof.ErrBinary},
	{is: nsys.IsReport, read: nsys.ReadReport, fidelity: packed},
	{is: nsys.IsInterrupted, refusal: nsys.ErrInterrupted},
	{is: nsys.IsStream, refusal: nsys.ErrStream},
	{is: rocprof.IsJSON, read: rocprof.ReadJSON, fidelity: complete, pid: rocprof.JSONProcess},
	{is: chrome.IsOurs, read: chrome.Read, fidelity: derived},
	{is: chrome.Is, read: chrome.Read, fidelity: drawn},
	{is: func(head []byte) bool { return perfetto.Is(head) && perfetto.IsOurs(head) }, read: perfetto.Read, fidelity: derived},
	{is: perfetto.Is, read: perfetto.Read, fidelity: drawn},
}

// A databaseFormat is told by its tables.
type databaseFormat struct {
	is      func(*sqlite.DB) bool
	read    func(*input.File, *sqlite.DB, *event.Recorder) error
	refusal error
	pid     func(*sqlite.DB) int64
}

var databaseFormats = []databaseFormat{
	{is: nvprof.IsDatabase, read: nvprof.ReadDatabase},
	{is: nsys.IsDatabase, read: nsys.ReadDatabase},
	{is: rocprof.IsRocpd, read: rocprof.ReadRocpd, pid: rocprof.RocpdProcess},
	{is: rocprof.IsRPD, refusal: rocprof.ErrRPD},
	{is: rocprof.IsVersion1, refusal: rocprof.ErrVersion1},
	{is: rocprof.IsCompute, refusal: rocprof.ErrCompute},
}

var (
	errUnknownFile     = errors.New("not a profile in any format that trace-convert reads")
	errUnknownDatabase = errors.New("an SQLite database, but not one of a profiler that trace-convert reads")
)

// recognise returns the profile in a file that is whole by itself, as all but CSV
// files are. If the format is one that we refuse, the profile has a refusal.
func recognise(f *input.File) (*profile, error) {
	p := &profile{name: f.Name, stem: stemOf(f.Name), files: []*input.File{f}}
	if bytes.HasPrefix(f.Head, []byte(sqlite.Magic)) {
		return p, recogniseDatabase(f, p)
	}
	for _, format := range fileFormats {
		if format.is(f.Head) {
			p.fidelity, p.refusal = format.fidelity, format.refusal
			p.read = func(rec *event.Recorder) error { return format.read(f, rec) }
			if format.pid != nil {
				p.pid = format.pid(f.Head)
			}
			return p, nil
		}
	}
	return nil, errUnknownFile
}

func recogniseDatabase(f *input.File, p *profile) error {
	db, err := f.Database()
	if err != nil {
		return err
	}
	defer db.Close()
	for _, format := range databaseFormats {
		if !format.is(db) {
			continue
		}
		if p.fidelity, p.refusal = database, format.refusal; format.pid != nil {
			p.pid = format.pid(db)
		}
		// It is opened anew for reading, so that a waiting source holds no file.
		p.read = func(rec *event.Recorder) error {
			db, err := f.Database()
			if err != nil {
				return err
			}
			defer db.Close()
			return format.read(f, db, rec)
		}
		return nil
	}
	return errUnknownDatabase
}
