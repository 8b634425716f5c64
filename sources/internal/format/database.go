package format

import (
	"cmp"
	"fmt"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sources/internal/input"
	"github.com/traceconvert/trace-convert/sources/internal/sqlite"
)

// A Database is a format whose profiles are one SQLite database each.
type Database struct {
	Name string
	// Recognise goes by the database's tables.
	Recognise func(*sqlite.DB) bool
	Read      func(*input.File, *sqlite.DB, *event.Recorder) error
	// Refusal, in place of Read, says what the database is and what to do with it.
	Refusal error
	// HasNoTimeline says that nothing is lost by the refusal.
	HasNoTimeline bool
	// Identify, if set, lets a database in a folder be matched with others. It reads only a few rows.
	Identify func(*sqlite.DB) Identity
}

// Traits implements Format.
func (form Database) Traits() Traits { return Traits{Name: form.Name} }

// Is implements Format.
func (form Database) Is(e *Entry) bool {
	if !e.IsDatabase() {
		return false
	}
	db := e.database()
	return db != nil && form.Recognise(db)
}

// Profiles implements Format.
func (form Database) Profiles(entries []*Entry) ([]*Profile, error) {
	if !entries[0].IsDatabase() {
		return nil, cmp.Or(entries[0].Err(), fmt.Errorf("not an SQLite database, as the format %s is", form.Name))
	}
	db := entries[0].database()
	if db == nil {
		return nil, entries[0].Err()
	}
	f := entries[0].open()
	p := profileOfFile(f)
	p.Fidelity = InDatabase
	p.Refusal = form.Refusal
	p.HasNoTimeline = form.HasNoTimeline
	p.Read = func(_ *input.Env, rec *event.Recorder) error { return form.read(f, rec) }
	if form.Identify != nil && !entries[0].IsNamed {
		p.Identity = form.Identify(db)
	}
	return []*Profile{p}, nil
}

// read opens the database anew, so that a waiting profile holds no open file.
func (form Database) read(f *input.File, rec *event.Recorder) error {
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
