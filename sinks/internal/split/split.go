// Package split cuts a timeline into numbered pieces that each open alone.
//
// A piece holds every event that overlaps it, whole, so an event that crosses a
// border is in the pieces on both sides. Time in which nothing starts gets no piece.
package split

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/traceconvert/trace-convert/convert"
	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/human"
)

// maxPieces stops a slip such as 1us for 1s before it fills a folder.
const maxPieces = 10_000

// New returns the sink that writes the pieces of path, each through create.
func New(path string, length convert.Time, create func(path string) (convert.Sink, error)) (convert.Sink, error) {
	s := &sink{path: path, wanted: length, create: create, number: -1}
	return s, s.add()
}

type sink struct {
	path   string
	wanted convert.Time
	create func(path string) (convert.Sink, error)
	check  func(path string) error // may be nil

	trace        *event.Trace
	length, last int64
	pieces       []convert.Sink
	number       int64 // the place in time of the latest piece

	pending, carried, previous event.Batch
	arrows                     []event.Arrow
	crossing                   int64
}

func (s *sink) nameOf(n int) string {
	path := strings.TrimRight(s.path, "/")
	stem := path
	if strings.EqualFold(filepath.Ext(stem), ".gz") {
		stem = stem[:len(stem)-len(".gz")]
	}
	stem = strings.TrimSuffix(stem, filepath.Ext(stem))
	return fmt.Sprintf("%s-%03d%s", stem, n, path[len(stem):])
}

func (s *sink) add() error {
	if len(s.pieces) == maxPieces {
		return fmt.Errorf("%w: --split would make over %s pieces; give a longer time", convert.ErrSelection, human.Count(maxPieces))
	}
	piece, err := s.create(s.nameOf(len(s.pieces) + 1))
	if err != nil {
		return err
	}
	s.pieces = append(s.pieces, piece)
	return s.guardCurrent()
}

// Guard passes a check of paths on to each piece. It comes before Begin.
func (s *sink) Guard(check func(path string) error) error {
	s.check = check
	return s.guardCurrent()
}

func (s *sink) guardCurrent() error {
	piece, ok := s.current().(interface {
		Guard(check func(path string) error) error
	})
	if !ok || s.check == nil {
		return nil
	}
	return piece.Guard(s.check)
}

func (s *sink) current() convert.Sink { return s.pieces[len(s.pieces)-1] }

func (s *sink) Begin(t *event.Trace) (err error) {
	if s.length, err = s.wanted.Length(t); err != nil {
		return err
	}
	s.trace, s.length = t, max(s.length, 1)
	s.last = max(t.CoreEnd-t.CoreStart-1, 0) / s.length
	return s.current().Begin(t)
}

// places returns the first and the last piece that an event overlaps. The outer
// pieces reach as far as any range does.
func (s *sink) places(start, end int64) (first, last int64) {
	place := func(t int64) int64 { return min(max(t-s.trace.CoreStart, 0)/s.length, s.last) }
	return place(start), place(max(end-1, start))
}

func (s *sink) Write(b *event.Batch) error {
	for i := range b.Events {
		first, last := s.places(b.Events[i].Start, b.Events[i].End)
		if s.number < 0 {
			s.number = first
		} else if first > s.number {
			if err := s.turn(first); err != nil {
				return err
			}
		}
		for _, a := range b.Arrows(i) {
			if from, to := s.places(a.Start, a.End); a.Out && !a.Unselected && (from > last || to < first) {
				s.crossing++
			}
		}
		s.take(b, i)
	}
	return s.flush()
}

// take puts an event into the current piece, with the arrows that stay within it.
func (s *sink) take(b *event.Batch, i int) {
	e := &b.Events[i]
	s.arrows = append(s.arrows[:0], b.Arrows(i)...)
	for j := range s.arrows {
		a := &s.arrows[j]
		first, last := s.places(a.Start, a.End)
		a.Unselected = a.Unselected || first > s.number || last < s.number
	}
	s.pending.Add(e, b.Args(i), s.arrows)
	if _, last := s.places(e.Start, e.End); last > s.number {
		s.carried.Add(e, b.Args(i), b.Arrows(i))
	}
}

func (s *sink) flush() error {
	defer s.pending.Reset()
	if len(s.pending.Events) == 0 {
		return nil
	}
	return s.current().Write(&s.pending)
}

// turn ends the current piece, and begins the next with the events that reach into it.
func (s *sink) turn(number int64) error {
	for _, step := range []func() error{s.flush, s.current().End, s.add} {
		if err := step(); err != nil {
			return err
		}
	}
	s.number, s.carried, s.previous = number, s.previous, s.carried
	s.carried.Reset()
	for i, e := range s.previous.Events {
		if _, last := s.places(e.Start, e.End); last >= number {
			s.take(&s.previous, i)
		}
	}
	return s.current().Begin(s.trace)
}

func (s *sink) End() error {
	t := s.trace
	if s.crossing > 0 {
		t.Notes = append(t.Notes, fmt.Sprintf("no piece has both ends of %s; their operations keep the launch delay", human.Plural(s.crossing, "arrow")))
	}
	if next := s.nameOf(len(s.pieces) + 1); exists(next) {
		t.Warnings = append(t.Warnings, next+" and any later pieces are left from an earlier conversion")
	}
	return s.current().End()
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func (s *sink) Commit() error {
	for _, piece := range s.pieces {
		if err := piece.Commit(); err != nil {
			return err
		}
	}
	return nil
}

func (s *sink) Close() (err error) {
	for _, piece := range s.pieces {
		err = errors.Join(err, piece.Close())
	}
	return err
}
