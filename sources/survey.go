package sources

import (
	"cmp"
	"context"
	"errors"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sources/internal/format"
	"github.com/traceconvert/trace-convert/sources/internal/input"
)

// A survey is a summary of the processes in a profile, made by reading all of it.
type survey struct {
	profile *format.Profile
	// processes are those that have events.
	processes []*surveyedProcess
	pids      map[int64]bool
	// isMerge says that several of them have calls or GPU work.
	isMerge bool
	// isNeededMerge says that it is a merge with a process that no other profile holds.
	isNeededMerge bool
	// err is the fault that ended the reading, if any.
	err error
}

// A surveyedProcess is one form of one process.
type surveyedProcess struct {
	survey *survey
	index  int // among the processes that reading the profile adds
	pid    int64
	host   string
	base   int64 // as in event.Input

	// records leaves out counters and projected ranges, which some forms derive and others do not.
	records    int64
	categories map[recordCategory]int64
	samples    map[event.Kind]*recordSample
}

// A recordCategory is a kind of record and the library that it is from.
type recordCategory struct {
	kind   event.Kind
	domain string
}

// surveyOf reads a profile, and leaves it ready to be read again.
func surveyOf(env input.Env, p *format.Profile) *survey {
	s := &survey{profile: p, pids: map[int64]bool{}}
	receiver := &surveyReceiver{ctx: env.Context, processes: map[event.ProcessID]*surveyedProcess{}}
	rec := event.NewRecorder(event.NewTrace(), receiver)
	receiver.rec = rec
	s.err = readAndSuspend(env, p, rec)
	if errors.Is(s.err, format.ErrOnlyThreadTrace) {
		s.err = nil
	}

	working := 0
	for i, described := range rec.Processes {
		process := receiver.processes[event.ProcessID(i)]
		if process == nil {
			continue
		}
		process.survey = s
		process.index = i
		process.pid = described.PID
		process.host = rec.Strings[described.Host]
		process.base = described.Input.Base
		for _, sample := range process.samples {
			sample.trim()
		}
		if process.samples[event.API] != nil || process.samples[event.Kernel] != nil {
			working++
		}
		s.processes = append(s.processes, process)
		s.pids[process.pid] = true
	}
	s.isMerge = working > 1
	return s
}

// A surveyReceiver is the event.Receiver of a survey.
type surveyReceiver struct {
	ctx       context.Context
	rec       *event.Recorder
	processes map[event.ProcessID]*surveyedProcess
}

// Receive implements event.Receiver.
func (r *surveyReceiver) Receive(e *event.Event, _ event.Args, _ []event.Arrow) {
	id := r.rec.Tracks[e.Track].Process
	process := r.processes[id]
	if process == nil {
		process = &surveyedProcess{categories: map[recordCategory]int64{}, samples: map[event.Kind]*recordSample{}}
		r.processes[id] = process
	}
	sample := process.samples[e.Kind]
	if sample == nil {
		sample = &recordSample{}
		process.samples[e.Kind] = sample
	}
	// A merge of PyTorch's traces keeps their times and drops their base.
	sample.add(hashTimes(e.Start-r.rec.Input.Base, e.Duration()))
	if e.Kind != event.Counter && e.Kind != event.GPURange {
		process.records++
	}
	process.categories[recordCategory{kind: e.Kind, domain: r.rec.Strings[e.Domain]}]++
}

// Progress implements event.Receiver.
func (r *surveyReceiver) Progress(_, _ int64) error { return context.Cause(r.ctx) }

func (c recordCategory) String() string { return cmp.Or(c.domain, c.kind.String()) }
