package sources

import (
	"context"
	"regexp"
	"slices"

	"github.com/traceconvert/trace-convert/internal/fault"
	"github.com/traceconvert/trace-convert/internal/human"
	"github.com/traceconvert/trace-convert/internal/parallel"
	"github.com/traceconvert/trace-convert/sources/internal/format"
)

// HoldsDispatches reports whether the source is thread traces, which KeepKernels can pick from.
func (s *source) HoldsDispatches() bool {
	return slices.ContainsFunc(s.profiles, func(p *format.Profile) bool { return p.KernelName != nil })
}

// KeepKernels drops the dispatches whose kernel's name does not match. It returns the name of
// each dispatch's kernel, which is empty where nothing tells it.
func (s *source) KeepKernels(pattern *regexp.Regexp) (names []string, err error) {
	names = make([]string, len(s.profiles))
	faults := make([]error, len(s.profiles))
	err = parallel.Each(s.env.Context, len(s.profiles), parallel.Workers(), func(_ context.Context, i int) error {
		if p := s.profiles[i]; p.KernelName != nil {
			names[i], faults[i] = p.KernelName(s.env)
		}
		return s.fatal(faults[i])
	})
	if err != nil {
		return nil, s.publicError(err)
	}
	var kept []*format.Profile
	for i, p := range s.profiles {
		switch err := fault.In(p.Name, faults[i]); {
		case err != nil && (len(s.profiles) == 1 || !s.canGoOnWithout(p, err)):
			return nil, s.publicError(err)
		case err != nil: // it may have been of that kernel
			s.unreadable = append(s.unreadable, err)
		case names[i] != "" && pattern.MatchString(names[i]):
			kept = append(kept, p)
		}
	}
	s.noteKept(kept)
	s.profiles = kept
	return names, nil
}

// noteKept corrects the note on what is read of a folder.
func (s *source) noteKept(kept []*format.Profile) {
	if len(kept) == len(s.profiles) {
		return
	}
	all := s.path + ": reading " + listProfiles(s.path, s.profiles)
	s.notes = slices.DeleteFunc(s.notes, func(note string) bool { return note == all })
	if len(kept) == 0 {
		s.notef("%s: passed over, as --kernel matches nothing in it", s.path)
		return
	}
	s.notef("%s: reading %s; --kernel passes over %s more", s.path, listProfiles(s.path, kept), human.Count(int64(len(s.profiles)-len(kept))))
}
