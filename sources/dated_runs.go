package sources

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/traceconvert/trace-convert/internal/lazy"
)

var datedName = lazy.Regexp(`^\d{4}-\d\d-\d\d_\d\d\.\d\d`)

var xlaDatedName = lazy.Regexp(`^\d{4}(_\d\d){5}$`)

// isXLARun reports whether a folder in dir is a run of JAX or TensorFlow. Other programs name
// folders by the time in the same way, so it must be in their place or hold their profile.
func isXLARun(dir, name string) bool {
	if !xlaDatedName().MatchString(name) {
		return false
	}
	listing, _ := os.ReadDir(filepath.Join(dir, name)) // the search reports the fault
	isProfile := func(e os.DirEntry) bool { return strings.Contains(e.Name(), ".xplane.pb") }
	return filepath.Base(absolute(dir)) == "profile" || slices.ContainsFunc(listing, isProfile)
}

// latestRun drops all but the last of the dated folders in which the ROCm Systems
// Profiler, JAX and TensorFlow keep their runs.
func (s *folderSearch) latestRun(dir string, entries []os.DirEntry) []os.DirEntry {
	isRun := func(e os.DirEntry) bool {
		return e.IsDir() && (datedName().MatchString(e.Name()) || isXLARun(dir, e.Name()))
	}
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
	s.notef("%s holds %d runs; reading the latest, %s", dir, len(runs), latest)
	return slices.DeleteFunc(entries, func(e os.DirEntry) bool { return isRun(e) && e.Name() != latest })
}
