package split

import (
	"fmt"
	"math"
	"time"

	"github.com/traceconvert/trace-convert/convert"
	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/human"
	"github.com/traceconvert/trace-convert/internal/spill"
	"github.com/traceconvert/trace-convert/internal/window"
)

// A piece's size depends on where it ends: that decides which arrows are drawn and which slices
// are clipped. So events wait in a backlog, a piece is written up to a guessed border and measured,
// and one that is too large or too small is written again. Each guess learns from the last
// measure, so most pieces are written once. Nothing but the events decides a border.
const (
	aimedShare = 0.94 // of the limit: what a guess aims at
	fullShare  = 0.85 // and what is kept without trying for more
	// lookAhead is the multiple of the guessed weight that the backlog holds before it is cut.
	lookAhead = 1.1
	// maxGuesses is the number of pieces that may be too large before the search bisects.
	maxGuesses = 2
)

// A sizedSink knows its size in bytes once it has ended.
type sizedSink interface{ Size() int64 }

// BySize returns the sink that writes path in pieces of at most limit bytes, each through create,
// whose sinks must have a method Size() int64. Events that start together stay in one piece.
func BySize(path string, limit int64, clips bool, create func(path string) (convert.Sink, error)) (convert.Sink, error) {
	s := &sizeSink{
		numberedFiles: numberedFiles{path: path, create: create, remedy: "a larger size"},
		limit:         limit, clips: clips, start: math.MinInt64, carried: &carry{}, guess: limit / 8,
	}
	return s, s.add()
}

type sizeSink struct {
	numberedFiles
	limit int64
	clips bool
	trace *event.Trace
	// emptySize is that of a piece with no events.
	emptySize int64

	// The next piece begins at start, with what is carried, and goes on with the backlog.
	start   int64
	carried *carry
	backlog backlog
	borders borders
	guess   int64 // the weight that should fill it
}

// UseBudget lets the backlog spill where the job does.
func (s *sizeSink) UseBudget(budget *spill.Budget) { s.backlog.tempDir = budget.Dir() }

// Begin measures an empty piece, which also lets the encoder add its strings before any sink writes.
func (s *sizeSink) Begin(t *event.Trace) error {
	s.trace = t
	s.resetBorders()
	empty, err := s.writeCurrent(math.MaxInt64)
	if err != nil {
		return err
	}
	s.emptySize = empty.size
	if empty.size > s.limit {
		return s.tooSmall("the file's header takes", empty.size)
	}
	return s.discard(empty)
}

func (s *sizeSink) resetBorders() {
	const bordersPerPiece = 1024
	s.borders = borders{step: s.limit / bordersPerPiece}
}

func (s *sizeSink) Write(b *event.Batch) error {
	for i := range b.Events {
		e, args, arrows := &b.Events[i], b.Args(i), b.Arrows(i)
		if err := s.backlog.add(e, args, arrows); err != nil {
			return err
		}
		hasNewBorder := s.borders.add(e.Start, weightOf(args, arrows))
		if hasNewBorder && float64(s.borders.latest.weight) >= lookAhead*float64(s.guess) {
			if err := s.cut(s.borders.list); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *sizeSink) End() error {
	for s.start != math.MaxInt64 {
		if float64(s.borders.weight) < lookAhead*float64(s.guess) {
			s.guess = max(s.guess, s.borders.weight) // the rest may fit
		}
		if err := s.cut(s.borders.finish(math.MaxInt64)); err != nil {
			return err
		}
	}
	s.addNotes(s.trace, s.carried.lostArrows)
	return nil
}

// cut writes the next piece, up to one of some borders. It writes none if that is better
// left until more events have come.
func (s *sizeSink) cut(list []border) error {
	last := len(list) - 1
	fits, exceeds := -1, len(list) // the indexes between which the best border lies
	for failures := 0; fits+1 < exceeds; {
		i := min(max(lastWithin(list, s.guess), fits+1), exceeds-1)
		if failures > maxGuesses {
			i = (fits + exceeds) / 2
		}
		written, err := s.write(list[i].time)
		if err != nil {
			return err
		}
		s.learn(list[i].weight, written.size)
		switch {
		case written.size > s.limit && i == 0:
			return s.tooSmall(s.describeFirstInstant(), written.size)
		case written.size > s.limit:
			exceeds = i
			failures++
		case float64(written.size) >= fullShare*float64(s.limit), written.end == math.MaxInt64, i+1 == exceeds && i < last:
			return s.keep(written)
		default:
			fits = i
		}
		if err := s.discard(written); err != nil {
			return err
		}
		if failures == 0 && list[last].time != math.MaxInt64 && (i == last || s.guess > list[last].weight) {
			return nil
		}
	}
	written, err := s.write(list[fits].time)
	if err != nil {
		return err
	}
	return s.keep(written)
}

// learn corrects the guess by the size that some weight of events came to.
func (s *sizeSink) learn(weight, size int64) {
	const maxGrowth = 16
	room := aimedShare * float64(s.limit-s.emptySize)
	growth := min(room/float64(max(size-s.emptySize, 1)), maxGrowth)
	s.guess = int64(growth * float64(weight))
}

// A draft is a piece that has been written, and is yet to be kept or discarded.
type draft struct {
	end, size int64
	carried   *carry
	// warnings and notes are the numbers of those that the trace had before.
	warnings, notes int
}

// write drafts the next piece in a new file.
func (s *sizeSink) write(end int64) (draft, error) {
	if err := s.add(); err != nil {
		return draft{}, err
	}
	return s.writeCurrent(end)
}

func (s *sizeSink) writeCurrent(end int64) (draft, error) {
	d := draft{end: end, warnings: len(s.trace.Warnings), notes: len(s.trace.Notes)}
	p, err := beginPiece(s.trace, s.current(), window.Window{Start: s.start, End: end}, s.clips, s.carried)
	if err != nil {
		return d, err
	}
	if err := s.backlog.each(s.start, end, p.add); err != nil {
		return d, err
	}
	if d.carried, err = p.end(); err != nil {
		return d, err
	}
	d.size = s.current().(sizedSink).Size()
	return d, nil
}

func (s *sizeSink) discard(d draft) error {
	s.trace.Warnings = s.trace.Warnings[:d.warnings]
	s.trace.Notes = s.trace.Notes[:d.notes]
	return s.discardCurrent()
}

// keep makes a draft a piece, and leaves the later events in the backlog.
func (s *sizeSink) keep(d draft) error {
	s.start, s.carried = d.end, d.carried
	old := s.backlog
	defer old.close()
	s.backlog = backlog{tempDir: old.tempDir}
	s.resetBorders()
	if d.end == math.MaxInt64 {
		return nil
	}
	return old.each(d.end, math.MaxInt64, func(e *event.Event, args event.Args, arrows []event.Arrow) error {
		s.borders.add(e.Start, weightOf(args, arrows))
		return s.backlog.add(e, args, arrows)
	})
}

// describeFirstInstant says what the smallest possible next piece holds.
func (s *sizeSink) describeFirstInstant() string {
	at := "at the start"
	switch {
	case s.start == math.MinInt64:
	case s.trace.Clock() == event.CycleClock:
		at = fmt.Sprintf("at cycle %d", s.start)
	default:
		at = "at " + time.Duration(s.start).String()
	}
	return fmt.Sprintf("%s, the header, %s, %s and the events that start there take", at,
		human.Plural(int64(len(s.carried.open.Events)), "open slice"), human.Plural(int64(len(s.carried.counters)), "counter value"))
}

func (s *sizeSink) tooSmall(what string, size int64) error {
	return fmt.Errorf("%s: %w: pieces of %s are too small: %s %s; give --split a larger size",
		s.path, convert.ErrSelection, human.Bytes(s.limit), what, human.Bytes(size))
}

func (s *sizeSink) Close() error {
	s.backlog.close()
	return s.numberedFiles.Close()
}
