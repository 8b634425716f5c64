package sources

import (
	"bytes"
	"errors"

	"github.com/traceconvert/trace-convert/sources/internal/format"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sources/chrome"
	"github.com/traceconvert/trace-convert/sources/internal/input"
	"github.com/traceconvert/trace-convert/sources/internal/sqlite"
	"github.com/traceconvert/trace-convert/sources/nsys"
	"github.com/traceconvert/trace-convert/sources/nvprof"
	"github.com/traceconvert/trace-convert/sources/perfetto"
	"github.com/traceconvert/trace-convert/sources/rocprof"
)

// tables are in the order in which they are tried.
var tables = []format.Table{nvprof.Formats, nsys.Formats, rocprof.Formats, chrome.Formats, perfetto.Formats}

var (
	errUnknownFile     = errors.New("not a profile in any format that trace-convert reads")
	errUnknownDatabase = errors.New("an SQLite database, but not one of a profiler that trace-convert reads")
)

// recognise returns the profile in a file that is whole by itself, as all but CSV
// files are. If the format is one that we refuse, the profile has a refusal.
func recognise(f *input.File) (*format.Profile, error) {
	p := &format.Profile{Name: f.Name, Stem: stemOf(f.Name), Files: []*input.File{f}}
	if bytes.HasPrefix(f.Head, []byte(sqlite.Magic)) {
		return p, recogniseDatabase(f, p)
	}
	for _, table := range tables {
		for _, form := range table.Files {
			if form.Is(f.Head) {
				p.Fidelity, p.Refusal = form.Fidelity, form.Refusal
				p.Read = func(_ *input.Env, rec *event.Recorder) error { return form.Read(f, rec) }
				if form.PID != nil {
					p.PID = form.PID(f.Head)
				}
				return p, nil
			}
		}
	}
	return nil, errUnknownFile
}

func recogniseDatabase(f *input.File, p *format.Profile) error {
	db, err := f.Database()
	if err != nil {
		return err
	}
	defer db.Close()
	for _, table := range tables {
		for _, form := range table.Databases {
			if form.Is(db) {
				p.Fidelity, p.Refusal = format.InDatabase, form.Refusal
				p.Read = func(_ *input.Env, rec *event.Recorder) error { return readDatabase(f, form, rec) }
				if form.PID != nil {
					p.PID = form.PID(db)
				}
				return nil
			}
		}
	}
	return errUnknownDatabase
}

// readDatabase opens the file anew, so that a waiting source holds none.
func readDatabase(f *input.File, form format.Database, rec *event.Recorder) error {
	db, err := f.Database()
	if err != nil {
		return err
	}
	defer db.Close()
	if err := form.Read(f, db, rec); err != nil {
		return err
	}
	db.Account(rec.Input)
	return nil
}
