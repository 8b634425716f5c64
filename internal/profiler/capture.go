package profiler

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A Capture is what a run has left.
type Capture struct {
	// Paths are the files and folders to convert.
	Paths []string
	// Mixed are those of the folders that also hold files from before the run.
	Mixed []string
}

// A fileState changes whenever the file is written. Comparing states needs no clock,
// and that of a network file system may differ from ours.
type fileState struct{ size, modified int64 }

// filesUnder returns the state of the file at path, or of each file in the folder there.
func filesUnder(path string) map[string]fileState {
	states := map[string]fileState{}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	_ = filepath.WalkDir(path, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name != path && strings.HasPrefix(entry.Name(), ".") {
			return nil // reading the capture reports what is unreadable, and passes over hidden files
		}
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() {
			states[name] = fileState{size: info.Size(), modified: info.ModTime().UnixNano()}
		}
		return nil
	})
	return states
}

// noteEarlierFiles notes what is in the capture's places before the run.
func (c *Command) noteEarlierFiles() {
	c.earlier = map[string]fileState{}
	for _, path := range matches(slices.Concat(c.places...)) {
		for name, state := range filesUnder(path) {
			c.earlier[name] = state
		}
	}
}

// Captured returns what the run has written, in the first of its places that has anything.
func (c *Command) Captured() (capture Capture) {
	for _, patterns := range c.places {
		for _, path := range matches(patterns) {
			hasNew, hasOld := false, false
			for name, state := range filesUnder(path) {
				isOld := c.earlier[name] == state
				hasOld = hasOld || isOld
				hasNew = hasNew || !isOld
			}
			if hasNew {
				capture.Paths = append(capture.Paths, relative(path))
			}
			if hasNew && hasOld {
				capture.Mixed = append(capture.Mixed, relative(path))
			}
		}
		if len(capture.Paths) > 0 {
			break
		}
	}
	return capture
}

// matches returns the paths that match any of the patterns, without those that are inside another.
func matches(patterns []string) (paths []string) {
	for _, pattern := range patterns {
		found, _ := filepath.Glob(pattern) // globOf makes no bad pattern
		for _, path := range found {
			paths = append(paths, filepath.Clean(path))
		}
	}
	slices.Sort(paths)
	paths = slices.Compact(paths)
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		return slices.ContainsFunc(paths, func(outer string) bool { return strings.HasPrefix(path, outer+string(filepath.Separator)) })
	})
}

// relative returns a path as seen from the current folder, if it is inside that.
func relative(path string) string {
	here, _ := os.Getwd()
	if short, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(short) && !strings.HasPrefix(short, "-") {
		return short
	}
	return path
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
