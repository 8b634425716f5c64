package sources

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/traceconvert/trace-convert/internal/fault"
	"github.com/traceconvert/trace-convert/internal/lazy"
	"github.com/traceconvert/trace-convert/sources/internal/format"
	"github.com/traceconvert/trace-convert/sources/internal/input"
)

// unknownFiles tells which of a folder's unrecognised files are damaged profiles. Their content
// is gone or garbled, so only their names can say.
type unknownFiles struct {
	list []unknownFile
	// patterns and endings are those of the readable profiles' paths.
	patterns, endings map[string]bool
	expected          map[string]bool // absolute paths
}

// An unknownFile is a member of a folder that is in no format.
type unknownFile struct {
	path string
	// damage is nil if it may well be a sound file of another kind.
	damage error
	reason error
}

func newUnknownFiles() *unknownFiles {
	return &unknownFiles{patterns: map[string]bool{}, endings: map[string]bool{}, expected: map[string]bool{}}
}

// expect says that a profile must be at a path.
func (s *unknownFiles) expect(path string) { s.expected[absolute(path)] = true }

func (s *unknownFiles) addReadable(path string) {
	s.patterns[patternOf(path)] = true
	if ending := filepath.Ext(input.WithoutCompression(path)); ending != "" {
		s.endings[ending] = true
	}
}

func (s *unknownFiles) addUnknown(e *format.Entry) {
	s.list = append(s.list, unknownFile{path: e.Path, damage: e.Damage(), reason: whyUnknown(e)})
}

// profileEndings are what only profiles' names end in.
var profileEndings = []string{
	".sqlite", ".nsys-rep", ".qdrep", ".nvvp", ".nvprof", ".pftrace", ".perfetto-trace", "_results.db", "_results.json", ".trace.json",
}

// faults returns an error for each unknown file that is named as a readable one is but for
// its numbers, or that shows damage and ends as a profile's name does.
func (s *unknownFiles) faults() (errs []error) {
	for _, f := range s.list {
		name := input.WithoutCompression(f.path)
		endsAsProfile := s.endings[filepath.Ext(name)] || slices.ContainsFunc(profileEndings, func(ending string) bool { return strings.HasSuffix(name, ending) })
		if s.expected[absolute(f.path)] || s.patterns[patternOf(f.path)] || f.damage != nil && endsAsProfile {
			errs = append(errs, fault.In(f.path, cmp.Or(f.damage, f.reason)))
		}
	}
	return errs
}

var digitRun = lazy.Regexp(`\d+`)

// patternOf returns a path with all its numbers alike.
func patternOf(path string) string {
	return digitRun().ReplaceAllString(input.WithoutCompression(path), "0")
}
