package split

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/human"
)

// A fileWarning is a warning with the files that gave it, which may be hundreds.
type fileWarning struct {
	text  string
	paths []string
}

func (w fileWarning) String() string {
	switch first, last := w.paths[0], w.paths[len(w.paths)-1]; {
	case len(w.paths) > 1:
		return fmt.Sprintf("%s, the first %s and the last %s: %s", human.Plural(int64(len(w.paths)), "file"), first, last, w.text)
	case strings.Contains(w.text, first):
		return w.text
	default:
		return first + ": " + w.text
	}
}

func (s *processSink) addWarning(text, path string) {
	at := slices.IndexFunc(s.warnings, func(w fileWarning) bool { return w.text == text })
	if at < 0 {
		at, s.warnings = len(s.warnings), append(s.warnings, fileWarning{text: text})
	}
	s.warnings[at].paths = append(s.warnings[at].paths, path)
}

// addNote adds a note, unless another file or another output has.
func (s *processSink) addNote(note string) {
	if !slices.Contains(s.trace.Notes, note) {
		s.trace.Notes = append(s.trace.Notes, note)
	}
}

// report says what a user could not tell from the files.
func (s *processSink) report() {
	t := s.trace
	var unranked, repeated int64
	for id, p := range t.Processes {
		switch {
		case s.counts[id] == 0 || p.Rank == s.ranks[id]:
		case p.Rank == event.NoRank:
			unranked++
		default:
			repeated++
		}
	}
	if unranked > 0 {
		s.addNote(fmt.Sprintf("a process without a rank gets the lowest free number as its rank (%s)", human.Plural(unranked, "file")))
	}
	if repeated > 0 {
		s.addNote(fmt.Sprintf("a process whose rank is taken gets the lowest free number as its rank (%s)", human.Plural(repeated, "file")))
	}
	if s.crossing > 0 {
		s.addNote(fmt.Sprintf("the files lack %s from one process to another", human.Plural(s.crossing, "arrow")))
	}
	for _, w := range s.warnings {
		t.Warnings = append(t.Warnings, w.String())
	}
	if stale := s.staleFiles(); len(stale) > 0 {
		t.Warnings = append(t.Warnings, fmt.Sprintf("%s of other ranks, such as %s, may be left from an earlier conversion; tools that read the folder would mix them in",
			human.Plural(int64(len(stale)), "file"), stale[0]))
	}
}

// staleFiles returns the files that are named like ours and are not among them.
func (s *processSink) staleFiles() (paths []string) {
	dir, prefix := filepath.Split(s.prefix)
	entries, _ := os.ReadDir(cmp.Or(dir, ".")) // a folder that cannot be listed only costs the warning
	for _, entry := range entries {
		name := entry.Name()
		rank, err := strconv.Atoi(strings.TrimSuffix(strings.TrimPrefix(name, prefix), s.ending))
		if err == nil && dir+name == s.pathOf(rank) && !s.paths[name] {
			paths = append(paths, dir+name)
		}
	}
	return paths
}
