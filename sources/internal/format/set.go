package format

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/traceconvert/trace-convert/sources/internal/input"
)

// A Set is a format whose profiles each take several files of one folder.
type Set struct {
	Name      string
	Recognise Recogniser
	// Group sorts the files of one folder into profiles. It may leave some out.
	Group      func([]*Entry) []*Profile
	IsFallback bool
	// JoinsSiblings says that naming one file reads the whole profile that it is part of.
	JoinsSiblings bool
	// Refusal is for a named file that Group leaves out.
	Refusal error
}

// Traits implements Format.
func (form Set) Traits() Traits {
	return Traits{Name: form.Name, IsGrouped: true, IsFallback: form.IsFallback}
}

// Is implements Format.
func (form Set) Is(e *Entry) bool { return form.Recognise(e) }

// Profiles implements Format.
func (form Set) Profiles(entries []*Entry) ([]*Profile, error) {
	if entries[0].IsNamed && entries[0].File() == nil {
		return nil, cmp.Or(entries[0].Err(), fmt.Errorf("an SQLite database, which the format %s is not", form.Name))
	}
	if entries[0].IsNamed && form.JoinsSiblings {
		return form.profilesAround(entries[0])
	}
	return form.Group(entries), nil
}

// profilesAround returns the profiles that a named file is part of.
func (form Set) profilesAround(named *Entry) ([]*Profile, error) {
	profiles := form.Group(append([]*Entry{named}, form.siblings(named)...))
	isNamed := func(f *input.File) bool { return f.Name == named.Name }
	profiles = slices.DeleteFunc(profiles, func(p *Profile) bool { return !slices.ContainsFunc(p.Files, isNamed) })
	if len(profiles) == 0 {
		return nil, form.Refusal
	}
	if files := profiles[0].Files; len(files) > 1 {
		var others []string
		for _, f := range files[1:] {
			others = append(others, filepath.Base(f.Name))
		}
		profiles[0].Note = fmt.Sprintf("reading %s together with %s", files[0].Name, ListNames(others))
	}
	return profiles, nil
}

// siblings returns the other files of this format in a file's folder.
func (form Set) siblings(of *Entry) []*Entry {
	if of.info == nil || !of.info.Mode().IsRegular() {
		return nil
	}
	dir := filepath.Dir(of.Path)
	listing, _ := os.ReadDir(dir) // if it cannot be listed, the file is alone
	var siblings []*Entry
	for _, item := range listing {
		e := Member(of.env, filepath.Join(dir, item.Name()))
		if e.info != nil && !os.SameFile(of.info, e.info) && form.Is(e) {
			siblings = append(siblings, e)
		} else {
			e.Close()
		}
	}
	return siblings
}

// ListNames joins names for a message, and counts those beyond the first few.
func ListNames(names []string) string {
	const most = 8
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most-1], ", "), len(names)-most+1)
	}
	return strings.Join(names, ", ")
}
