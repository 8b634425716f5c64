// Package chrome reads Chrome trace JSON: PyTorch's, the first rocprof's, our own
// and any other. Programs reach it through sources.Open.
package chrome

import (
	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sources/internal/input"
	"github.com/traceconvert/trace-convert/sources/internal/jsonscan"
	"github.com/traceconvert/trace-convert/sources/internal/rebuild"
)

// readTrace emits the events of a trace.
func readTrace(f *input.File, rec *event.Recorder) error {
	rec.BeginInput(event.Input{Path: f.Name, Format: "Chrome trace JSON", EmptyHint: "its list of events has no slices and no counters"})
	file, err := f.Reader()
	if err != nil {
		return err
	}
	defer file.Close()
	r := &reader{Recorder: rec, s: jsonscan.New(file), file: file, timeline: rebuild.New(rec, f.Budget), rows: newRows(), rank: event.NoRank}
	defer r.timeline.Close()
	if r.s.Peek() == '[' {
		r.events(true)
	} else {
		r.members()
	}
	if !r.unclosed {
		if err := f.Broken(rec.Input, r.s.End()); err != nil {
			return err
		}
	}
	const year2001 = 1e18
	if r.timeline.Offset+r.latest > year2001 {
		rec.Input.Clock = event.UnixClock
	}
	for _, o := range r.rows.owners {
		o.Rank, o.Host, o.GPUs = r.rank, r.host, r.gpus
	}
	return r.timeline.Emit(r.rows.list)
}

type reader struct {
	*event.Recorder
	s        *jsonscan.Scanner
	file     *input.Reader
	timeline *rebuild.Timeline
	rows     *rows
	unclosed bool // the file is a bare array that was never closed, as the format allows
	latest   int64

	rank int
	host string
	gpus map[int]event.Group

	record record
	nested []byte
}

func (r *reader) members() {
	s := r.s
	for ok := s.Object(); ok; ok = s.NextKey() {
		switch string(s.Key()) {
		case "traceEvents":
			r.events(false)
		case "baseTimeNanoseconds":
			r.timeline.Offset = s.Int()
		case "host_name":
			r.host = s.String()
		case "distributedInfo":
			for ok := s.Object(); ok; ok = s.NextKey() {
				if string(s.Key()) == "rank" {
					r.rank = int(s.Int())
				} else {
					s.Skip()
				}
			}
		case "deviceProperties":
			r.devices()
		case "samples":
			for ok := s.Array(); ok; ok = s.NextItem() {
				s.Skip()
				r.Input.Lose("stack samples outside the list of events", 1)
			}
		default:
			s.Skip()
		}
	}
}

func (r *reader) events(bare bool) {
	s := r.s
	for n, ok := 0, s.Array(); ok; n, ok = n+1, s.NextItem() {
		if r.unclosed = bare && s.AtEnd(); r.unclosed {
			return
		}
		if bare && s.Peek() == ']' { // behind a last comma
			continue
		}
		if r.readRecord(); s.Err() == nil {
			r.take(&r.record)
		}
		if r.timeline.Forget(); n%4096 == 0 {
			s.Stop(r.Progress(r.file.Position()))
		}
		if r.unclosed = bare && s.Err() == nil && s.AtEnd(); r.unclosed {
			return
		}
	}
}

func (r *reader) devices() {
	s := r.s
	r.gpus = map[int]event.Group{}
	for ok := s.Array(); ok; ok = s.NextItem() {
		var g event.Group
		for ok := s.Object(); ok; ok = s.NextKey() {
			switch string(s.Key()) {
			case "id":
				g.Device = int(s.Int())
			case "name":
				g.Model = r.InternBytes(s.Text())
			case "totalGlobalMem":
				g.MemoryBytes = s.Int()
			case "numSms":
				g.Processors = int(s.Int())
			case "computeMajor":
				g.ComputeMajor = int(s.Int())
			case "computeMinor":
				g.ComputeMinor = int(s.Int())
			default:
				s.Skip()
			}
		}
		r.gpus[g.Device] = g
	}
}
