// Package sources opens the output of any profiler that we can read. It
// recognises an input by its content, never by its name.
package sources

import (
	"cmp"
	"context"
	"errors"
	"os"

	"github.com/traceconvert/trace-convert/sources/internal/format"

	"github.com/traceconvert/trace-convert/convert"
	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/fault"
	"github.com/traceconvert/trace-convert/internal/spill"
	"github.com/traceconvert/trace-convert/sources/att"
	"github.com/traceconvert/trace-convert/sources/internal/input"
	"github.com/traceconvert/trace-convert/sources/rocprof"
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
	s := &source{env: &input.Env{
		Context: ctx, TempDir: opts.TempDir, ByQueue: opts.ByQueue, Salvage: opts.Salvage,
		ShaderClock: opts.ShaderClock, Decoder: opts.Decoder,
	}}
	open := s.openFile
	if info, err := os.Stat(path); err == nil && info.IsDir() && path != "-" {
		open = s.openFolder
	}
	if p := att.Formats.Decoded(s.env, path); p != nil && path != "-" && path != "" {
		s.profiles = append(s.profiles, p)
	} else if err := open(path); err != nil {
		_ = s.Close()
		return nil, fault.In(path, err)
	}
	return s, nil
}

type source struct {
	env      *input.Env
	files    []*input.File // all that must be closed
	profiles []*format.Profile
	notes    []string
}

func (s *source) open(path string) (*input.File, error) {
	f, err := input.Open(s.env, path)
	if err == nil {
		s.files = append(s.files, f)
	}
	return f, err
}

func (s *source) openFile(path string) error {
	f, err := s.open(path)
	if err != nil {
		return err
	}
	p, err := recognise(f)
	switch {
	case err == nil:
		s.profiles, err = append(s.profiles, p), p.Refusal
	case !errors.Is(err, errUnknownFile):
	case att.Formats.IsRaw(path):
		s.profiles, err = att.Formats.Raw(s.env, []string{path}), nil
	case rocprof.CSV.Is(f.Head):
		err = s.openCSV(f)
	default:
		err = cmp.Or(att.Formats.Refuse(f.Head), rocprof.CSV.Refuse(f.Head), err)
	}
	return fault.In(f.Name, err)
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
	for _, f := range p.Files {
		f.Env = &env
	}
	defer func() {
		for _, f := range p.Files {
			f.Close()
			f.Env = s.env // lets go of the budget's buffers
		}
	}()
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
	return len(s.profiles) == 1 && s.profiles[0].Fidelity <= format.Drawn && len(s.files) == 1 && s.files[0].IsAsViewersRead()
}

func (s *source) Close() error {
	for _, f := range s.files {
		f.Close()
	}
	return nil
}
