// Package sources opens the output of any profiler that we can read. It
// recognises an input by its content, never by its name.
package sources

import (
	"context"
	"errors"
	"io"

	"github.com/traceconvert/trace-convert/convert"
	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/fault"
	"github.com/traceconvert/trace-convert/internal/spill"
	"github.com/traceconvert/trace-convert/sources/internal/format"
	"github.com/traceconvert/trace-convert/sources/internal/input"
)

// Options say how to read. The zero value is the default.
type Options struct {
	// TempDir is where to unpack and to sort. Empty means the system's temporary folder.
	TempDir string
	// ByQueue draws AMD's kernels on a row per hardware queue, and not per stream.
	ByQueue bool
	// Salvage keeps what is readable of a file that is cut short or damaged.
	Salvage bool
	// ShaderClock gives a thread trace real times: a frequency in MHz, or
	// RecordedClock. If it is 0, each cycle counts as one nanosecond.
	ShaderClock float64
	// Decoder is the path of librocprof-trace-decoder, or of its folder, for raw
	// thread traces. Empty means the usual places.
	Decoder string
}

// RecordedClock is the ShaderClock that a thread trace has recorded for itself.
const RecordedClock = -1

// sortMemory is the budget of a source that is read through Read, and so is given none.
const sortMemory = 16 << 20

// Open returns the source for a file, or for the profiles in a folder. A file may
// be compressed with gzip or zstd, and the path "-" is standard input. ctx bounds
// the source's whole life. Inputs are never modified.
func Open(ctx context.Context, path string, opts Options) (convert.Source, error) {
	env := opts.env(ctx)
	return open(env, format.Named(env, path))
}

// OpenReader is Open for the content of one file, compressed or not. name is what
// messages and outputs call it, and is never opened. OpenReader reads r to its end,
// into a temporary file, so the source must be closed.
func OpenReader(ctx context.Context, name string, r io.Reader, opts Options) (convert.Source, error) {
	env := opts.env(ctx)
	return open(env, format.Stream(env, name, r))
}

func (opts Options) env(ctx context.Context) *input.Env {
	return &input.Env{
		Context:     ctx,
		TempDir:     opts.TempDir,
		ByQueue:     opts.ByQueue,
		Salvage:     opts.Salvage,
		ShaderClock: opts.ShaderClock,
		Decoder:     opts.Decoder,
	}
}

func open(env *input.Env, named *format.Entry) (convert.Source, error) {
	s := &source{env: env}
	if err := s.find(named); err != nil {
		_ = s.Close()
		return nil, fault.In(named.Name, err)
	}
	return s, nil
}

// A source is the profiles that one argument of the user's stands for.
type source struct {
	env      *input.Env
	profiles []*format.Profile
	notes    []string

	entries []*format.Entry // all that are in some format, whether read or not
}

// find sets the profiles and the notes.
func (s *source) find(named *format.Entry) error {
	index, ok := recognise(named)
	if !ok {
		defer named.Close()
		if named.IsDir() {
			return s.findInFolder(named.Path)
		}
		return whyUnknown(named)
	}
	profiles, err := s.profilesOf(formats[index], named)
	if err != nil {
		return err
	}
	for _, p := range profiles {
		if p.Refusal != nil {
			return p.Refusal
		}
		if p.Note != "" {
			s.notes = append(s.notes, p.Note)
		}
	}
	s.profiles = profiles
	return nil
}

// profilesOf returns the profiles in entries of one format, ready to wait for their turn.
func (s *source) profilesOf(form format.Format, entries ...*format.Entry) ([]*format.Profile, error) {
	s.entries = append(s.entries, entries...)
	profiles, err := form.Profiles(entries)
	for _, e := range entries {
		e.Suspend()
	}
	for _, p := range profiles {
		for _, f := range p.Files {
			f.Suspend()
		}
	}
	return profiles, fault.In(entries[0].Name, err)
}

// Inputs returns a function for each profile, in order, which reads it. They share
// nothing but the budget, so they can run side by side, each with its own Recorder.
func (s *source) Inputs(budget *spill.Budget) []func(*event.Recorder) error {
	inputs := make([]func(*event.Recorder) error, len(s.profiles))
	for i, p := range s.profiles {
		inputs[i] = func(rec *event.Recorder) error {
			if i == 0 {
				rec.Notes = append(rec.Notes, s.notes...)
			}
			return s.readProfile(p, budget, rec)
		}
	}
	return inputs
}

// Read reads the profiles in turn.
func (s *source) Read(rec *event.Recorder) error {
	for _, read := range s.Inputs(spill.NewBudget(sortMemory, s.env.TempDir)) {
		if err := read(rec); err != nil {
			return err
		}
	}
	return nil
}

func (s *source) readProfile(p *format.Profile, budget *spill.Budget, rec *event.Recorder) error {
	env := *s.env
	env.Budget = budget
	defer func() {
		for _, f := range p.Files {
			f.Close()
		}
		env.Budget = nil // the files outlive the budget's buffers
	}()
	for _, f := range p.Files {
		if err := f.Resume(&env); err != nil {
			return fault.In(f.Name, err)
		}
	}
	err := p.Read(&env, rec)
	// A folder may hold other processes, or the thread trace itself.
	if errors.Is(err, format.ErrOnlyThreadTrace) && len(s.profiles) > 1 {
		rec.Input.EmptyHint = "it only lists the files of a thread trace"
		return nil
	}
	return fault.In(p.Name, err)
}

// IsViewable reports whether viewers open the input as it is.
func (s *source) IsViewable() bool {
	if len(s.entries) != 1 || len(s.profiles) != 1 {
		return false
	}
	p := s.profiles[0]
	return p.Fidelity <= format.Drawn && len(p.Files) == 1 && p.Files[0].IsAsViewersRead()
}

// Close removes all temporary copies.
func (s *source) Close() error {
	for _, e := range s.entries {
		e.Close()
	}
	for _, p := range s.profiles {
		for _, f := range p.Files {
			f.Close()
		}
	}
	return nil
}
