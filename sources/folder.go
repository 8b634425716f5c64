package sources

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/traceconvert/trace-convert/internal/fault"
	"github.com/traceconvert/trace-convert/sources/internal/format"
)

var errNoProfile = errors.New("the folder holds no profile in any format that trace-convert reads")

// findInFolder searches a profiler's output for profiles, and chooses among them.
func (s *source) findInFolder(dir string) error {
	search := folderSearch{source: s, root: dir}
	found, err := search.folder(dir)
	if err != nil {
		return err
	}
	if len(search.undecided) > 0 {
		note := fmt.Sprintf("passing over %s, with no sign of a profile in the first %d MiB; name a file to have all of it examined",
			format.ListNames(search.undecided), format.SearchLimit>>20)
		if len(found) == 0 {
			return fmt.Errorf("%w; %s", errNoProfile, note)
		}
		s.notes = append(s.notes, dir+": "+note)
	}
	if len(found) == 0 {
		return errNoProfile
	}
	chosen, notes, err := choose(dir, found)
	s.profiles = chosen
	s.notes = append(s.notes, notes...)
	return err
}

// A folderSearch is a walk through a folder and those below it. It follows links to
// files but not to folders, and passes over hidden names.
type folderSearch struct {
	*source
	root      string
	undecided []string // the files that were too long to recognise
}

// folder returns the profiles in a folder and below it: first those that are one entry
// each, by name, and then those of each grouped format.
func (s *folderSearch) folder(dir string) ([]*format.Profile, error) {
	listing, err := s.list(dir)
	if err != nil {
		return nil, err
	}
	var found []*format.Profile
	groups := make([][]*format.Entry, len(formats))
	for _, item := range listing {
		if err := context.Cause(s.env.Context); err != nil {
			return nil, err
		}
		e := format.Member(s.env, filepath.Join(dir, item.Name()))
		if e.IsDir() && item.Type() == fs.ModeSymlink {
			continue
		}
		var profiles []*format.Profile
		index, ok := recognise(e)
		switch {
		case !ok:
			profiles, err = s.unrecognised(e)
		case formats[index].Traits().IsGrouped:
			groups[index] = append(groups[index], e)
		default:
			profiles, err = s.profilesOf(formats[index], e)
		}
		if err != nil {
			return nil, err
		}
		found = append(found, profiles...)
	}
	for index, entries := range groups {
		if len(entries) == 0 {
			continue
		}
		profiles, err := s.profilesOf(formats[index], entries...)
		if err != nil {
			return nil, err
		}
		found = append(found, profiles...)
	}
	return found, nil
}

// unrecognised searches an entry that is in no format, if it is a folder.
func (s *folderSearch) unrecognised(e *format.Entry) ([]*format.Profile, error) {
	if e.IsDir() {
		return s.folder(e.Path)
	}
	e.Close()
	if e.IsUndecided {
		s.undecided = append(s.undecided, nameWithin(s.root, e.Path))
	}
	return nil, fault.In(e.Name, e.Err())
}

// list returns what is to be examined in a folder, in order.
func (s *folderSearch) list(dir string) ([]os.DirEntry, error) {
	listing, err := os.ReadDir(dir)
	if err != nil {
		return nil, fault.In(dir, fault.Cause(err))
	}
	listing = slices.DeleteFunc(listing, func(e os.DirEntry) bool { return strings.HasPrefix(e.Name(), ".") })
	listing = s.latestRun(dir, listing)
	slices.SortStableFunc(listing, func(a, b os.DirEntry) int { return compareNaturally(a.Name(), b.Name()) })
	return listing, nil
}

var datedName = regexp.MustCompile(`^\d{4}-\d\d-\d\d_\d\d\.\d\d`)

// latestRun drops all but the last of the dated folders in which the ROCm Systems
// Profiler keeps its runs.
func (s *folderSearch) latestRun(dir string, entries []os.DirEntry) []os.DirEntry {
	isRun := func(e os.DirEntry) bool { return e.IsDir() && datedName.MatchString(e.Name()) }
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

func nameWithin(dir, path string) string {
	name, _ := filepath.Rel(dir, path) // path was made by joining dir
	return name
}
