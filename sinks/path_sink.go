package sinks

import (
	"fmt"
	"slices"
	"strings"

	"github.com/traceconvert/trace-convert/convert"
	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/collective"
	"github.com/traceconvert/trace-convert/internal/spill"
)

// A pathSink is the sink for one path. It adds what all formats share: checking the path,
// and telling of the commit.
type pathSink struct {
	convert.Sink
	path, format string
	isDigest     bool
	committed    func(path string)       // may be nil
	check        func(path string) error // may be nil
	// ignoresSplit says that pieces by size or process are asked of a format that stays whole.
	ignoresSplit bool
	// ignoresClip says that clipping is asked of a format whose numbers it would make wrong.
	ignoresClip bool
	// ignoresDialect says that a dialect is asked of a format that has none.
	ignoresDialect bool
}

// Guard makes the sink fail if check refuses its path: now, or at the end, as a file may appear meanwhile.
func (s *pathSink) Guard(check func(path string) error) error {
	s.check = check
	return check(s.path)
}

func (s *pathSink) Begin(t *event.Trace) error {
	// Any protocol buffer may end in .pb.
	promised, ok := byEnding(s.path)
	isProtobuf := s.format == "pprof" && strings.HasSuffix(strings.TrimSuffix(s.path, ".gz"), ".pb")
	if ok && promised.name != s.format && !isProtobuf {
		t.Warnings = append(t.Warnings, fmt.Sprintf("%s holds the format %s, as --format asks, though its name says %s", s.path, s.format, promised.name))
	}
	if s.ignoresSplit {
		t.Notes = append(t.Notes, fmt.Sprintf("--split cuts only timelines, so %s stays whole", s.path))
	}
	if s.ignoresClip {
		t.Notes = append(t.Notes, fmt.Sprintf("--clip trims only timelines, so %s keeps whole events", s.path))
	}
	if note := "--dialect changes only JSON, and not the format " + s.format; s.ignoresDialect && !slices.Contains(t.Notes, note) {
		t.Notes = append(t.Notes, note)
	}
	return s.Sink.Begin(t)
}

// IsDigest reports whether the format holds only some kinds of events, or sums of them.
func (s *pathSink) IsDigest() bool { return s.isDigest }

// Size returns the size of a file that has ended. The output must not be a directory.
func (s *pathSink) Size() int64 { return s.Sink.(interface{ Size() int64 }).Size() }

func (s *pathSink) End() error {
	if err := s.Sink.End(); err != nil || s.check == nil {
		return err
	}
	return s.check(s.path)
}

func (s *pathSink) Commit() error {
	err := s.Sink.Commit()
	if err == nil && s.committed != nil {
		s.committed(s.path)
	}
	return err
}

func (s *pathSink) Interrupt() {
	if inner, ok := s.Sink.(interface{ Interrupt() }); ok {
		inner.Interrupt()
	}
}

func (s *pathSink) UseBudget(budget *spill.Budget) {
	if inner, ok := s.Sink.(interface{ UseBudget(*spill.Budget) }); ok {
		inner.UseBudget(budget)
	}
}

func (s *pathSink) UseSelection(flags []string) {
	if inner, ok := s.Sink.(interface{ UseSelection([]string) }); ok {
		inner.UseSelection(flags)
	}
}

func (s *pathSink) UseCollectives(m *collective.Matching) {
	if inner, ok := s.Sink.(collective.User); ok {
		inner.UseCollectives(m)
	}
}

func (s *pathSink) WantsContext() bool {
	inner, ok := s.Sink.(convert.ContextSink)
	return ok && inner.WantsContext()
}
