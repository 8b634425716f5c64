// Package split cuts a timeline into numbered pieces that each open alone.
//
// A piece starts with each counter's value in force, and holds every event that overlaps
// it. So a slice that crosses a border is in the pieces on both sides: whole, or clipped to each.
package split

import (
	"math"

	"github.com/traceconvert/trace-convert/convert"
	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/window"
)

// ByTime returns the sink that writes path in pieces of one length, each through create.
// Time in which nothing starts gets no piece, unless clipped slices run through it.
func ByTime(path string, length convert.Time, clips bool, create func(path string) (convert.Sink, error)) (convert.Sink, error) {
	s := &timeSink{numberedFiles: numberedFiles{path: path, create: create, remedy: "a longer time"}, wanted: length, clips: clips}
	return s, s.add()
}

type timeSink struct {
	numberedFiles
	wanted convert.Time
	clips  bool

	trace  *event.Trace
	length int64
	piece  *piece
	// isEmpty says that no event has come, and so the first piece has no place in time yet.
	isEmpty bool
}

func (s *timeSink) Begin(t *event.Trace) (err error) {
	if s.length, err = s.wanted.Length(t); err != nil {
		return err
	}
	s.trace, s.length, s.isEmpty = t, max(s.length, 1), true
	s.piece, err = beginPiece(t, s.current(), window.All, s.clips, &carry{})
	return err
}

// spanAt returns the span of the piece that holds a time. The outer pieces reach as far as any range does.
func (s *timeSink) spanAt(time int64) window.Window {
	t := s.trace
	last := max(t.CoreEnd-t.CoreStart-1, 0) / s.length
	place := min(max(time-t.CoreStart, 0)/s.length, last)
	span := window.All
	if place > 0 {
		span.Start = t.CoreStart + place*s.length
	}
	if place < last {
		span.End = t.CoreStart + (place+1)*s.length
	}
	return span
}

func (s *timeSink) Write(b *event.Batch) error {
	for i := range b.Events {
		e := &b.Events[i]
		if s.isEmpty {
			s.piece.setSpan(s.spanAt(e.Start), s.clips)
			s.isEmpty = false
		}
		if e.Start >= s.piece.span.End {
			if err := s.moveTo(s.spanAt(e.Start)); err != nil {
				return err
			}
		}
		if err := s.piece.add(e, b.Args(i), b.Arrows(i)); err != nil {
			return err
		}
	}
	return s.piece.frame.Flush()
}

// moveTo goes on to the piece of a later span.
func (s *timeSink) moveTo(span window.Window) error {
	if err := s.coverGap(span.Start); err != nil {
		return err
	}
	return s.nextPiece(span)
}

// coverGap gives the time up to end a piece, if it holds parts of slices that clipping would lose.
func (s *timeSink) coverGap(end int64) error {
	gap := window.Window{Start: s.piece.span.End, End: end}
	if !s.clips || gap.Start == gap.End || len(s.piece.next.open.Events) == 0 {
		return nil
	}
	return s.nextPiece(gap)
}

func (s *timeSink) nextPiece(span window.Window) error {
	carried, err := s.piece.end()
	if err != nil {
		return err
	}
	if err := s.add(); err != nil {
		return err
	}
	s.piece, err = beginPiece(s.trace, s.current(), span, s.clips, carried)
	return err
}

func (s *timeSink) End() error {
	if err := s.coverGap(math.MaxInt64); err != nil {
		return err
	}
	carried, err := s.piece.end()
	if err != nil {
		return err
	}
	s.addNotes(s.trace, carried.lostArrows)
	return nil
}
