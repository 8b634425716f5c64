package format

import (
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
	// Identify, if set, lets a file in a folder be matched with others. It reads only the start.
	Identify func(*input.File) Identity
	// HasExport, if set, reports whether the profiler made the file at one path from the profile at another.
	HasExport func(profile, other string) bool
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
	p.HasExport = form.HasExport
	p.Read = func(_ *input.Env, rec *event.Recorder) error { return form.Read(f, rec) }
	if form.IsOurs != nil && form.IsOurs(f.Head) {
		p.Fidelity = Derived
	}
	if form.Identify != nil && !entries[0].IsNamed {
		p.Identity = form.Identify(f)
	}
	return []*Profile{p}, nil
}

// Advice returns a format that only explains why a file is not a profile. It applies
// to a file that the user names; in a folder such a file is like any unrelated one.
func Advice(name string, is func(head []byte) bool, refusal error) File {
	return File{Name: name, Recognise: IfNamed(ByHead(is)), Refusal: refusal, IsFallback: true}
}

func profileOfFile(f *input.File) *Profile {
	return &Profile{Name: f.Name, Files: []*input.File{f}}
}
