package format

import (
	"path/filepath"
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sources/internal/input"
)

// A File is a format whose profiles are one file each.
type File struct {
	Name string
	// Recognise is usually made by [ByHead] or [ByContent].
	Recognise Recogniser
	Read      func(*input.File, *event.Recorder) error
	// Refusal, in place of Read, says what the file is and what to do with it.
	Refusal    error
	Fidelity   Fidelity
	IsFallback bool
	// IsOurs, if set, reports whether trace-convert wrote the file.
	IsOurs func(head []byte) bool
	// PID, if set, returns the id of the profiled process, or 0.
	PID func(head []byte) int64
}

// Traits implements Format.
func (form File) Traits() Traits { return Traits{Name: form.Name, IsFallback: form.IsFallback} }

// Is implements Format.
func (form File) Is(e *Entry) bool { return form.Recognise(e) }

// Profiles implements Format.
func (form File) Profiles(entries []*Entry) ([]*Profile, error) {
	f := entries[0].open()
	if f == nil {
		return nil, entries[0].Err()
	}
	p := profileOfFile(f)
	p.Fidelity = form.Fidelity
	p.Refusal = form.Refusal
	p.Read = func(_ *input.Env, rec *event.Recorder) error { return form.Read(f, rec) }
	if form.IsOurs != nil && form.IsOurs(f.Head) {
		p.Fidelity = Derived
	}
	if form.PID != nil {
		p.PID = form.PID(f.Head)
	}
	return []*Profile{p}, nil
}

// Advice returns a format that only explains why a file is not a profile. It applies
// to a file that the user names; in a folder such a file is like any unrelated one.
func Advice(name string, is func(head []byte) bool, refusal error) File {
	recognise := func(e *Entry) bool { return e.IsNamed && ByHead(is)(e) }
	return File{Name: name, Recognise: recognise, Refusal: refusal, IsFallback: true}
}

func profileOfFile(f *input.File) *Profile {
	return &Profile{Name: f.Name, Stem: stemOf(f.Name), Files: []*input.File{f}}
}

// stemOf returns what the names of a profile's forms have in common: "1234" for
// 1234_results.db, rocpd-1234.db and perfetto-trace-1234.proto.
func stemOf(path string) string {
	name := strings.TrimSuffix(strings.TrimSuffix(filepath.Base(path), ".gz"), ".zst")
	name = strings.TrimSuffix(strings.TrimSuffix(name, filepath.Ext(name)), "_results")
	return strings.TrimPrefix(strings.TrimPrefix(name, "rocpd-"), "perfetto-trace-")
}
