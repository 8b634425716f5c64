// Package convert runs the stream from sources to sinks.
//
//	sources ──► link ──────► project ──► align ──► order ──► select ──► sinks
//	decode      calls to     ranges onto inputs    by start  window,    encode or
//	one format  GPU work     the GPU     and GPUs  time      filters    aggregate
//
// Package sources opens inputs and package sinks creates outputs.
package convert

import (
	"cmp"
	"context"
	"errors"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/spill"
)

// A Source decodes one profiler's output.
type Source interface {
	// Read begins an input on rec for each profile that the source holds, and
	// emits its events in any order. It is called once.
	Read(rec *event.Recorder) error
	// Close releases the source's files.
	Close() error
}

// A Sink turns the stream into one output. If it also has a method Interrupt(), that is
// called from another goroutine when the job is cancelled.
type Sink interface {
	// Begin comes first, once every table of the trace is complete.
	Begin(t *event.Trace) error
	// Write takes the next events. They come by start. Of those that start
	// together GPU operations come last, and otherwise the longest first, then by
	// kind, then in an order that depends only on the input. The sink must neither
	// change the batch nor keep it.
	Write(b *event.Batch) error
	// End completes the output. It may add to the trace's warnings.
	End() error
	// Commit makes the output visible. It comes only after every sink has ended.
	Commit() error
	// Close discards an output that was not committed.
	Close() error
}

// A ContextSink is a sink that may also want the events that the selection leaves
// out, to know what surrounds the others. They have the flag [event.Unselected].
type ContextSink interface {
	Sink
	WantsContext() bool
}

// A Job is one conversion. Only Sources is required.
type Job struct {
	Sources []Source
	Sinks   []Sink

	// Align says how the inputs are placed on one axis, and Select what the sinks get.
	Align  Alignment
	Select Selection

	// Strict makes Run fail with ErrStrict, before it writes anything, if a
	// timed record is damaged or would be left out.
	Strict bool
	// AcrossThreads credits a launch on a thread with no open range to the ranges
	// that are open on the other threads of its process.
	AcrossThreads bool
	// Memory is the number of bytes of events to hold before spilling to disk.
	// Zero means 128 MiB. Distinct names and tracks come on top.
	Memory int64
	// TempDir is where to spill. Empty means the system's temporary folder.
	TempDir string
	// Progress, if set, is told now and then how far the job is, from 0 to 1.
	// Calls never overlap.
	Progress func(fraction float64)
}

const defaultMemory = 128 << 20

// ErrStrict is the error of a strict job whose inputs have losses. Run returns
// it together with the report that lists them.
var ErrStrict = errors.New("records are damaged or would be left out")

// Run reads each source once and writes every sink. If it fails before the
// commits, no output appears. It closes neither sources nor sinks.
func Run(ctx context.Context, job Job) (*Report, error) {
	p := newPipeline(ctx, job)
	defer p.close()
	for _, sink := range job.Sinks {
		if s, mayBlock := sink.(interface{ Interrupt() }); mayBlock {
			defer context.AfterFunc(ctx, s.Interrupt)()
		}
	}

	if err := p.read(); err != nil {
		return nil, err
	}
	if job.Strict && p.report.lost() {
		return p.report, ErrStrict
	}
	for _, stage := range []func() error{p.closeUnclosed, p.hoist, p.link, p.project, p.align, p.foldStreams, p.deliver, p.commit} {
		if err := stage(); err != nil {
			return nil, err
		}
	}
	return p.report, nil
}

// A pipeline is the state that the stages share. An event waits in exactly one
// of its queues, and ends up in ordered.
type pipeline struct {
	job       Job
	trace     *event.Trace
	report    *Report
	progress  progress
	census    census
	extents   map[*event.Input]extent
	landmarks landmarks
	clocks    clockCheck
	// clocksDoubted says that the user has been warned of a clock.
	clocksDoubted bool
	budget        *spill.Budget

	unclosed *queue // until the end of their input is known
	unlinked *queue // by correlation id
	ordered  *queue // by time
	// nesting holds the outlines of ranges and launching calls, by time.
	nesting *spill.Sorter[outline]
}

func newPipeline(ctx context.Context, job Job) *pipeline {
	budget := spill.NewBudget(cmp.Or(job.Memory, defaultMemory), job.TempDir)
	trace := event.NewTrace()
	trace.AcrossThreads = job.AcrossThreads
	return &pipeline{
		job:       job,
		trace:     trace,
		budget:    budget,
		landmarks: newLandmarks(trace, job),
		report:    &Report{Trace: trace, Events: map[event.Kind]int64{}},
		progress:  progress{ctx: ctx, tell: job.Progress},
		unclosed:  newQueue(budget, byTime),
		unlinked:  newQueue(budget, byCorrelation),
		ordered:   newQueue(budget, byTime),
		nesting:   spill.New(budget, outlineKey),
	}
}

func (p *pipeline) commit() error {
	if err := p.progress.step(1, 1); err != nil {
		return err
	}
	for _, sink := range p.job.Sinks {
		if err := sink.Commit(); err != nil {
			return err
		}
	}
	return nil
}

// err returns the first failure of a queue.
func (p *pipeline) err() error {
	return cmp.Or(p.unclosed.Err(), p.unlinked.Err(), p.ordered.Err(), p.nesting.Err())
}

func (p *pipeline) close() {
	// The stage that drained a queue has already reported its error.
	_, _, _, _ = p.unclosed.Close(), p.unlinked.Close(), p.ordered.Close(), p.nesting.Close()
}
