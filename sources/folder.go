package sources

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/traceconvert/trace-convert/sources/internal/format"

	"github.com/traceconvert/trace-convert/internal/fault"
	"github.com/traceconvert/trace-convert/sources/att"
	"github.com/traceconvert/trace-convert/sources/internal/input"
	"github.com/traceconvert/trace-convert/sources/rocprof"
)

// openFolder searches a profiler's output for profiles, and chooses among them.
func (s *source) openFolder(dir string) error {
	found, err := s.search(dir)
	if err != nil {
		return err
	}
	return s.choose(dir, s.preferThreadTraces(dir, found))
}

// search returns the profiles in a folder and below it. It follows links to files
// but not to folders, and passes over hidden names.
func (s *source) search(dir string) (found []*format.Profile, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, fault.In(dir, fault.Cause(err))
	}
	entries = s.latestRun(dir, entries)
	slices.SortStableFunc(entries, func(a, b os.DirEntry) int { return compareNaturally(a.Name(), b.Name()) })
	var (
		sheets []*input.File
		raw    []string
	)
	for _, entry := range entries {
		if err := context.Cause(s.env.Context); err != nil {
			return nil, err
		}
		path := filepath.Join(dir, entry.Name())
		var more []*format.Profile
		switch {
		case strings.HasPrefix(entry.Name(), "."):
		case !entry.IsDir() && att.Formats.IsRaw(path):
			raw = append(raw, path)
		case entry.IsDir():
			if p := att.Formats.Decoded(s.env, path); p != nil {
				more = append(more, p)
			} else {
				more, err = s.search(path)
			}
		default:
			more, err = s.examine(path, &sheets)
		}
		if found = append(found, more...); err != nil {
			return nil, err
		}
	}
	return slices.Concat(found, rocprof.CSV.Group(sheets), att.Formats.Raw(s.env, raw)), nil
}

// examine returns the profile in a file, if it holds one. It adds a CSV file to sheets.
func (s *source) examine(path string, sheets *[]*input.File) ([]*format.Profile, error) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return nil, nil
	}
	f, err := s.open(path)
	if err != nil {
		return nil, err
	}
	p, err := recognise(f)
	switch {
	case err == nil:
		return []*format.Profile{p}, nil
	case errors.Is(err, errUnknownFile) && rocprof.CSV.Is(f.Head):
		*sheets = append(*sheets, f)
	case errors.Is(err, errUnknownFile) || errors.Is(err, errUnknownDatabase):
		f.Close()
		s.files = s.files[:len(s.files)-1]
	default:
		return nil, fault.In(path, err)
	}
	return nil, nil
}

// latestRun drops all but the last of the dated folders in which the ROCm Systems
// Profiler keeps its runs.
func (s *source) latestRun(dir string, entries []os.DirEntry) []os.DirEntry {
	dated := regexp.MustCompile(`^\d{4}-\d\d-\d\d_\d\d\.\d\d`)
	isRun := func(e os.DirEntry) bool { return e.IsDir() && dated.MatchString(e.Name()) }
	var runs []string
	for _, e := range entries {
		if isRun(e) {
			runs = append(runs, e.Name())
		}
	}
	if len(runs) < 2 {
		return entries
	}
	latest := slices.Max(runs)
	s.notes = append(s.notes, fmt.Sprintf("%s holds %d runs; reading the latest, %s", dir, len(runs), latest))
	return slices.DeleteFunc(entries, func(e os.DirEntry) bool { return isRun(e) && e.Name() != latest })
}

// compareNaturally orders names with their numbers by value, so rank2 precedes rank10.
func compareNaturally(a, b string) int {
	digits := func(s string) int { return len(s) - len(strings.TrimLeft(s, "0123456789")) }
	for a != "" && b != "" {
		if m, n := digits(a), digits(b); m > 0 && n > 0 && m != n {
			return m - n
		}
		if a[0] != b[0] {
			break
		}
		a, b = a[1:], b[1:]
	}
	return strings.Compare(a, b)
}

// openCSV opens the set of CSV files that one file is part of.
func (s *source) openCSV(f *input.File) error {
	sheets := []*input.File{f}
	if info, err := os.Stat(f.Name); err == nil && info.Mode().IsRegular() {
		entries, _ := os.ReadDir(filepath.Dir(f.Name)) // if it cannot be listed, the file is alone
		for _, entry := range entries {
			path := filepath.Join(filepath.Dir(f.Name), entry.Name())
			if other, err := os.Stat(path); err != nil || !other.Mode().IsRegular() || os.SameFile(info, other) {
				continue
			}
			if sibling, err := input.Open(s.env, path); err == nil && rocprof.CSV.Is(sibling.Head) {
				sheets = append(sheets, sibling)
			}
		}
	}
	sets := slices.DeleteFunc(rocprof.CSV.Group(sheets), func(p *format.Profile) bool { return !slices.Contains(p.Files, f) })
	if len(sets) == 0 {
		return rocprof.CSV.Refusal
	}
	if s.profiles = sets; len(sets[0].Files) > 1 {
		var names []string
		for _, member := range sets[0].Files[1:] {
			names = append(names, filepath.Base(member.Name))
		}
		s.notes = append(s.notes, fmt.Sprintf("reading %s together with %s", sets[0].Files[0].Name, listOf(names)))
	}
	return nil
}
