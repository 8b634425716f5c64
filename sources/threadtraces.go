package sources

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/dialect"
	"github.com/traceconvert/trace-convert/sources/att"
)

// A threadTrace says which form of a thread trace a profile is, if any.
type threadTrace int

const (
	noThreadTrace threadTrace = iota
	rawThreadTrace
	decodedThreadTrace
)

func (s *source) decodedProfile(dir string) *profile {
	p := &profile{name: dir, fidelity: complete, threadTrace: decodedThreadTrace}
	p.read = func(rec *event.Recorder) error { return att.ReadDirectory(s.env, dir, rec) }
	for _, folder := range []string{dir, filepath.Dir(dir)} {
		if _, err := os.Lstat(filepath.Join(folder, dialect.FileList)); err == nil {
			p.fidelity = derived
		}
	}
	return p
}

func (s *source) rawProfiles(paths []string) (list []*profile) {
	for _, set := range att.GroupRaw(paths) {
		read := func(rec *event.Recorder) error { return set.Read(s.env, rec) }
		list = append(list, &profile{name: set.Name, read: read, fidelity: packed, threadTrace: rawThreadTrace})
	}
	return list
}

// preferThreadTraces keeps, of a folder that has thread traces, only their best form.
// A timeline beside them counts nanoseconds, so it is passed over too.
func (s *source) preferThreadTraces(dir string, found []*profile) []*profile {
	best := noThreadTrace
	for _, p := range found {
		if p.fidelity != derived {
			best = max(best, p.threadTrace)
		}
	}
	var others []string
	found = slices.DeleteFunc(found, func(p *profile) bool {
		passed := p.threadTrace < best && p.fidelity != derived
		if name, _ := filepath.Rel(dir, p.name); passed {
			others = append(others, name)
		}
		return passed
	})
	if len(others) > 0 {
		s.notes = append(s.notes, fmt.Sprintf("%s: passing over %s beside the thread trace; name a file to read it", dir, listOf(others)))
	}
	return found
}
