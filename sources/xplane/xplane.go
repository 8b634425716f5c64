// Package xplane reads the .xplane.pb files of JAX and TensorFlow 2.
//
// The names that a plane's events use come after them, and a plane can be gigabytes long.
// So the file is read twice: once for all but the events, and once for those.
// Package xla says what each event is.
package xplane

import (
	"bufio"
	"errors"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/fault"
	"github.com/traceconvert/trace-convert/sources/internal/gpu"
	"github.com/traceconvert/trace-convert/sources/internal/input"
	"github.com/traceconvert/trace-convert/sources/internal/xla"
)

// A reader emits the events of one file.
type reader struct {
	*event.Recorder
	file        *input.File
	interpreter *xla.Interpreter
	// sessionStart is the Unix time from which the lines count, or 0.
	sessionStart int64

	// record and interpreted are the current event, as the file has it and as it is emitted.
	record      record
	interpreted xla.Record
}

func readSpace(f *input.File, rec *event.Recorder) error {
	rec.BeginInput(event.Input{Path: f.Name, Format: "XPlane profile of JAX or TensorFlow"})
	var sp space
	if err := readPass(f, rec, 0, sp.read); err != nil {
		if err := f.Broken(rec.Input, err); err != nil {
			return err
		}
		rec.Input.Lose("events whose names are in the unreadable part", sp.unnamed)
	}

	r := &reader{Recorder: rec, file: f, interpreter: xla.New(rec, sp.host, f.Budget)}
	defer r.interpreter.Close()
	r.describe(&sp)
	if err := readPass(f, rec, 1, func(s *stream) error { return r.readPlanes(s, sp.planes) }); err != nil {
		return f.Broken(rec.Input, err)
	}
	return r.interpreter.Finish()
}

// readPass reads the file from its start, as the first (0) or the second (1) of two passes.
func readPass(f *input.File, rec *event.Recorder, pass int64, read func(*stream) error) error {
	const bufferSize = 256 << 10
	content, err := f.Reader()
	if err != nil {
		return err
	}
	defer content.Close()
	progress := func() error {
		done, total := content.Position()
		return rec.Progress(pass*total+done, 2*total)
	}
	return read(&stream{reader: bufio.NewReaderSize(content, bufferSize), progress: progress})
}

// describe notes the clock and what the profiler says of its own run.
func (r *reader) describe(sp *space) {
	for _, p := range sp.planes {
		r.Input.Skip("compiled programs", p.programs)
		if start := p.number("profile_start_time"); gpu.IsUnixTime(start) {
			r.sessionStart, r.Input.Clock = start, event.UnixClock
		}
		for _, l := range p.lines {
			if gpu.IsUnixTime(l.timestamp) {
				r.Input.Clock = event.UnixClock
			}
		}
	}
	for _, text := range sp.errors {
		r.Input.Warn("the profiler reported an error: %q", text)
	}
	for _, text := range sp.warnings {
		r.Input.Warn("the profiler warned: %q", text)
	}
}

var errLastPlane = errors.New("the last whole plane has been read")

func (r *reader) readPlanes(s *stream, planes []*plane) error {
	if len(planes) == 0 {
		return nil
	}
	err := s.eachField(endOfFile, func(f field, end int64) error {
		if f.number != spacePlane || !f.isBytes {
			return nil
		}
		err := r.readLines(s, end, planes[0])
		planes = planes[1:]
		if err == nil && len(planes) == 0 {
			return errLastPlane
		}
		return err
	})
	if errors.Is(err, errLastPlane) {
		return nil
	}
	return err
}

func (r *reader) readLines(s *stream, end int64, p *plane) error {
	lines := p.lines
	return s.eachField(end, func(f field, end int64) error {
		if f.number != planeLine || !f.isBytes {
			return nil
		}
		if len(lines) == 0 {
			return fault.Broken("the file changed while it was read")
		}
		l := &lines[0]
		lines = lines[1:]
		if l.events == 0 {
			return nil
		}
		return r.readEvents(s, end, p, l)
	})
}

func (r *reader) readEvents(s *stream, end int64, p *plane, l *line) error {
	to, base := r.targetOf(p, l), l.timestamp
	if !gpu.IsUnixTime(base) {
		base += r.sessionStart
	}
	return s.eachField(end, func(f field, end int64) error {
		if f.number != lineEvent || !f.isBytes {
			return nil
		}
		data, err := s.content(end)
		if err != nil {
			return err
		}
		decoded := &r.record
		isWellFormed := p.parseEvent(data, decoded)
		switch {
		case !isWellFormed && !r.file.Salvage:
			return s.damaged()
		case !isWellFormed:
			r.Input.Lose("damaged events", 1)
		case decoded.eventType == nil:
			r.Input.Lose("events whose names are missing", 1)
		case decoded.isTotal:
			r.Input.Skip("totals that have no time", 1)
		default:
			if decoded.lacksStats {
				r.Input.Flaw("events with unreadable stats")
			}
			r.emitRecord(decoded, to, base)
		}
		return nil
	})
}
