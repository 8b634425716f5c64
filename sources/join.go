package sources

import (
	"path/filepath"
	"slices"

	"github.com/traceconvert/trace-convert/convert"
	"github.com/traceconvert/trace-convert/sources/internal/format"
)

// rawFormat is the name of the format of raw thread traces.
const rawFormat = "att-raw"

// Join takes over the raw thread-trace files that another source names, if they are of the
// dispatch that this source names, or are among this source's files already. It reports
// whether it did. The other source is then not to be read, but must stay open.
func (s *source) Join(other convert.Source) bool {
	o, ok := other.(*source)
	if !ok || !o.isNamedRaw() || !slices.ContainsFunc(s.profiles, isRawProfile) {
		return false
	}
	var added []*format.Entry
	var repeats []string
	for _, file := range o.entries {
		switch held := s.entryOfFile(file.Path); {
		case held == nil:
			added = append(added, file)
		case held.IsNamed && held.Path == file.Path: // an argument that is given twice is read twice
			return false
		default:
			repeats = append(repeats, file.Name)
		}
	}
	if len(added) > 0 && !s.addToDispatch(added) {
		return false
	}
	s.notes = append(s.notes, o.notes...)
	for _, name := range repeats {
		s.noteRepeat(name)
	}
	return true
}

// addToDispatch adds files to the named ones, and reports whether they are of the same dispatch.
func (s *source) addToDispatch(files []*format.Entry) bool {
	if !s.isNamedRaw() || filepath.Dir(s.path) != filepath.Dir(files[0].Path) {
		return false
	}
	entries := slices.Concat(s.entries, files)
	profiles, err := formats[indexOfFormat(rawFormat)].Profiles(entries)
	if err != nil || len(profiles) != 1 {
		return false
	}
	profiles[0].Format = rawFormat
	s.entries, s.profiles = entries, profiles
	return true
}

func isRawProfile(p *format.Profile) bool { return p.Format == rawFormat }

// isNamedRaw reports whether the source is raw files that the user named.
func (s *source) isNamedRaw() bool {
	return s.path != "" && len(s.profiles) == 1 && isRawProfile(s.profiles[0]) && s.entries[0].IsNamed
}

// entryOfFile returns the source's entry for the file at a path, or nil.
func (s *source) entryOfFile(path string) *format.Entry {
	for _, e := range s.entries {
		if filepath.Base(e.Path) == filepath.Base(path) && withoutLinks(e.Path) == withoutLinks(path) {
			return e
		}
	}
	return nil
}
