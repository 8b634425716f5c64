package sources

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/fault"
	"github.com/traceconvert/trace-convert/internal/spill"
	"github.com/traceconvert/trace-convert/sources/internal/format"
	"github.com/traceconvert/trace-convert/sources/internal/input"
)

// Inputs returns a function for each profile, in order, which reads it. They can run side
// by side, each with its own Recorder.
func (s *source) Inputs(budget *spill.Budget) []func(*event.Recorder) error {
	if len(s.profiles) == 0 {
		return []func(*event.Recorder) error{s.withPublicNames(s.readNothing)}
	}
	inputs := make([]func(*event.Recorder) error, len(s.profiles))
	failed := &failures{errs: make([]error, len(s.profiles))}
	for i, p := range s.profiles {
		inputs[i] = s.withPublicNames(func(rec *event.Recorder) error {
			if i == 0 {
				rec.Notes = append(rec.Notes, s.notes...)
			}
			inputsBefore := len(rec.Inputs)
			if err := s.readProfile(p, budget, rec); err != nil {
				if len(s.profiles) == 1 || !s.canGoOnWithout(p, err) || s.fatal(err) != nil {
					return err
				}
				if len(rec.Inputs) == inputsBefore {
					rec.BeginInput(event.Input{Path: p.Name, Format: p.Format})
				}
				rec.Forget()
				rec.Input.EmptyHint = "it cannot be read"
				rec.Input.Lose(fmt.Sprintf("files that cannot be read to their end (%v)", err), 1)
				if err := cmp.Or(rec.Progress(1, 1), failed.add(i, err)); err != nil {
					return err
				}
			}
			s.addLosses(p, rec.Input)
			return nil
		})
	}
	return inputs
}

// canGoOnWithout reports whether the rest of a folder is read although a profile has a fault.
// Among thread traces that takes --salvage, and a raw dispatch whose own files are at fault.
func (s *source) canGoOnWithout(p *format.Profile, err error) bool {
	return !p.IsThreadTrace || isRawProfile(p) && s.env.Salvage && fault.IsBroken(err)
}

// readNothing gives the account of a source whose profiles are all read by others.
func (s *source) readNothing(rec *event.Recorder) error {
	rec.Notes = append(rec.Notes, s.notes...)
	if len(s.unreadable) > 0 {
		rec.BeginInput(event.Input{Path: s.path, Format: "folder", EmptyHint: "its readable files are among the other inputs"})
		loseUnreadable(rec.Input, s.unreadable)
	}
	return nil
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

// fatal returns err if it is no fault of the file at hand, and so must end the whole job.
func (s *source) fatal(err error) error {
	if err != nil && (context.Cause(s.env.Context) != nil || fault.IsTemporary(err) || s.env.Confinement.Err() != nil) {
		return err
	}
	return nil
}

// failures holds the errors of a folder's profiles, by their place.
type failures struct {
	mu   sync.Mutex
	errs []error
}

// add notes an error. Once every profile has failed, it returns the first one's.
func (f *failures) add(index int, err error) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.errs[index] = err
	if slices.Contains(f.errs, nil) {
		return nil
	}
	return f.errs[0]
}

// addLosses counts what is not read beside a profile. The first answers for the whole folder.
func (s *source) addLosses(p *format.Profile, in *event.Input) {
	for _, surplus := range s.surplus[p] {
		in.Lose(surplus.What, surplus.Count)
	}
	unreadable := p.Unreadable
	if p == s.profiles[0] {
		unreadable = slices.Concat(unreadable, s.unreadable)
	}
	loseUnreadable(in, unreadable)
}

func loseUnreadable(in *event.Input, unreadable []error) {
	for _, err := range unreadable {
		in.Lose(fmt.Sprintf("other files that cannot be read (%v)", err), 1)
	}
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
	err := resumeAndRead(&env, p, rec)
	// A folder may hold other processes, or the thread trace itself.
	if errors.Is(err, format.ErrOnlyThreadTrace) && len(s.profiles) > 1 {
		rec.Input.EmptyHint = "it only lists the files of a thread trace"
		return nil
	}
	return err
}

func resumeAndRead(env *input.Env, p *format.Profile, rec *event.Recorder) error {
	env.Salvage = env.Salvage || p.MustSalvage
	for _, f := range p.Files {
		if err := f.Resume(env); err != nil {
			return fault.In(f.Name, err)
		}
	}
	return fault.In(p.Name, p.Read(env, rec))
}

// needingEvents returns read with an error in place of an empty trace. A reader that is
// forced on a file of another format passes over all of it.
func needingEvents(read format.ReadFunc, name string) format.ReadFunc {
	return func(env *input.Env, rec *event.Recorder) error {
		tracks := len(rec.Tracks)
		err := read(env, rec)
		if err == nil && len(rec.Tracks) == tracks {
			return fmt.Errorf("read as %s, it holds no events; try without --from", name)
		}
		return err
	}
}

// readAndSuspend reads a profile ahead of its turn, and leaves it ready to be read again.
func readAndSuspend(env input.Env, p *format.Profile, rec *event.Recorder) error {
	env.Budget = spill.NewBudget(sortMemory, env.TempDir)
	err := resumeAndRead(&env, p, rec)
	for _, f := range p.Files {
		f.Suspend()
	}
	env.Budget = nil // the files outlive the budget's buffers
	return err
}
