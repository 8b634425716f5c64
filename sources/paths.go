package sources

import (
	"cmp"
	"os"
	"path/filepath"
)

// nameWithin returns a path as seen from dir, or as it is if only one of them is absolute.
func nameWithin(dir, path string) string {
	if name, err := filepath.Rel(dir, path); err == nil {
		return name
	}
	return path
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func absolute(path string) string {
	whole, _ := filepath.Abs(path) // empty if there is no working folder
	return cmp.Or(whole, path)
}

// withoutLinks returns the absolute path that path leads to.
func withoutLinks(path string) string {
	target, _ := filepath.EvalSymlinks(absolute(path)) // empty if nothing is there
	return cmp.Or(target, absolute(path))
}
