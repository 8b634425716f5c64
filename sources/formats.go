package sources

import (
	"bytes"
	"errors"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sources/internal/input"
	"github.com/traceconvert/trace-convert/sources/internal/sqlite"
	"github.com/traceconvert/trace-convert/sources/nvprof"
)

type readFunc func(*input.File, *event.Recorder) error

// fileFormats are told apart by how they begin. One that we know and cannot read
// has a refusal, which says what it is and what to do.
var fileFormats = []struct {
	is      func(head []byte) bool
	read    readFunc
	refusal error
}{
	{is: nvprof.IsVisual, read: nvprof.ReadVisual},
	{is: nvprof.IsBinary, refusal: nvprof.ErrBinary},
}

// databaseFormats are told apart by their tables.
var databaseFormats = []struct {
	is      func(*sqlite.DB) bool
	read    func(*input.File, *sqlite.DB, *event.Recorder) error
	refusal error
}{
	{is: nvprof.IsDatabase, read: nvprof.ReadDatabase},
}

var (
	errUnknownFile     = errors.New("not a profile in any format that trace-convert reads")
	errUnknownDatabase = errors.New("an SQLite database, but not one of a profiler that trace-convert reads")
)

func recognise(f *input.File) (readFunc, error) {
	if bytes.HasPrefix(f.Head, []byte(sqlite.Magic)) {
		return recogniseDatabase(f)
	}
	for _, format := range fileFormats {
		if format.is(f.Head) {
			return format.read, format.refusal
		}
	}
	return nil, errUnknownFile
}

func recogniseDatabase(f *input.File) (readFunc, error) {
	db, err := f.Database()
	if err != nil {
		return nil, err
	}
	defer db.Close()
	for _, format := range databaseFormats {
		if !format.is(db) {
			continue
		}
		// It is opened anew for reading, so that a waiting source holds no file.
		return func(f *input.File, rec *event.Recorder) error {
			db, err := f.Database()
			if err != nil {
				return err
			}
			defer db.Close()
			return format.read(f, db, rec)
		}, format.refusal
	}
	return nil, errUnknownDatabase
}
