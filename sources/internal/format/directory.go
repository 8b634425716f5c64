package format

import (
	"fmt"
	"os"
	"path/filepath"
)

// A Directory is a format whose profiles are one directory each. The search of a folder
// does not look inside it.
type Directory struct {
	Name string
	// Manifest is the file by which the directory is known. Naming it means the directory.
	Manifest string
	Profile  func(dir string) *Profile
}

// Traits implements Format.
func (form Directory) Traits() Traits { return Traits{Name: form.Name} }

// Is implements Format.
func (form Directory) Is(e *Entry) bool {
	if e.Path == "" || !e.IsDir() && filepath.Base(e.Path) != form.Manifest {
		return false
	}
	info, err := os.Lstat(filepath.Join(form.dirOf(e), form.Manifest))
	return err == nil && !info.IsDir()
}

// Profiles implements Format.
func (form Directory) Profiles(entries []*Entry) ([]*Profile, error) {
	if !form.Is(entries[0]) {
		return nil, fmt.Errorf("not a folder with a %s, as the format %s is", form.Manifest, form.Name)
	}
	return []*Profile{form.Profile(form.dirOf(entries[0]))}, nil
}

func (form Directory) dirOf(e *Entry) string {
	if filepath.Base(e.Path) == form.Manifest {
		return filepath.Dir(e.Path)
	}
	return e.Path
}
