//go:build unix

package spill

import "os"

// createSelfRemoving makes a file in dir and takes its name away.
func createSelfRemoving(dir, prefix string) (*TempFile, error) {
	f, err := os.CreateTemp(dir, prefix)
	if err != nil {
		return nil, err
	}
	err = os.Remove(f.Name())
	return &TempFile{File: f, named: err != nil}, nil
}
