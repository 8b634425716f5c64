// Package cleanup lists the temporary files of the process, so that they can be removed
// when it must end without waiting for their owners.
package cleanup

import (
	"cmp"
	"crypto/rand"
	"os"
	"path/filepath"
	"sync"
)

var (
	// steps is held for reading while a listed path is made or renamed, and for writing by RemoveAll.
	steps sync.RWMutex

	mu    sync.Mutex
	paths = map[string]bool{}
)

// Create runs create, which makes a file or a folder at path, and lists the path.
func Create(path string, create func() error) error {
	return Uninterrupted(func() error {
		if err := create(); err != nil {
			return err
		}
		mu.Lock()
		defer mu.Unlock()
		paths[path] = true
		return nil
	})
}

// MakeDir makes and lists a private folder within parent, or within the system's temporary
// folder if parent is empty.
func MakeDir(parent string) (string, error) {
	dir := filepath.Join(cmp.Or(parent, os.TempDir()), "trace-convert-"+rand.Text()[:12])
	if err := Create(dir, func() error { return os.Mkdir(dir, 0o700) }); err != nil {
		return "", err
	}
	return dir, nil
}

// Uninterrupted runs a short step either wholly before RemoveAll or not at all.
func Uninterrupted(step func() error) error {
	steps.RLock()
	defer steps.RUnlock()
	return step()
}

// Forget takes a path off the list.
func Forget(path string) {
	mu.Lock()
	defer mu.Unlock()
	delete(paths, path)
}

// Remove removes a listed file or folder.
func Remove(path string) error {
	defer Forget(path)
	return os.RemoveAll(path)
}

// RemoveAll removes all that is listed. The process must end next: from now on, Create and
// Uninterrupted block.
func RemoveAll() {
	steps.Lock()
	mu.Lock()
	defer mu.Unlock()
	for path := range paths {
		_ = os.RemoveAll(path) // there is nothing else to try
	}
}
