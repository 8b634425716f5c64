package spill

import (
	"cmp"
	"crypto/rand"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

// createSelfRemoving makes a file in dir that goes with its last handle, since Windows
// does not let an open file be removed.
func createSelfRemoving(dir, prefix string) (*TempFile, error) {
	path := filepath.Join(cmp.Or(dir, os.TempDir()), prefix+rand.Text()[:12])
	f, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL|windows.O_FILE_FLAG_DELETE_ON_CLOSE, 0o600)
	if err != nil {
		return nil, err
	}
	return &TempFile{File: f}, nil
}
