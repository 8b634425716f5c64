package load

import (
	"cmp"
	"fmt"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/convert/internal/store"
	"github.com/traceconvert/trace-convert/internal/classify"
	"github.com/traceconvert/trace-convert/internal/fault"
)

// An intake is the [event.Receiver] of one input. It checks and counts each event, and
// sends it to the first stage that it needs.
type intake struct {
	trace      *event.Trace
	summary    *store.Summary
	shard      *store.Shard
	checkpoint checkpoint
	inputCount int

	checker checker
	outside *outsideSource // nil for our own sources
	misuse  error

	classes *classify.Classifier

	times         *timeCheck
	unclosed      *store.TimeQueue // until the end of their input is known
	unlinked      *store.CorrelationQueue
	hasInnerCalls bool
}

func newIntake(s *shardLoader, check checkpoint) *intake {
	in := &intake{
		trace: s.trace, summary: s.summary, shard: s.shard, checkpoint: check, inputCount: s.inputCount,
		checker: newChecker(s.trace), times: newTimeCheck(s.trace, s.budget),
		classes:  classify.New(s.trace, s.communication),
		unclosed: store.NewTimeQueue(s.budget), unlinked: store.NewCorrelationQueue(s.budget),
	}
	if s.input.Outside {
		in.outside = newOutsideSource(s.trace)
	}
	return in
}

// close frees the queues. The stages that drained them have reported their errors.
func (in *intake) close() {
	defer in.unlinked.Close()
	defer in.times.held.Close()
	_ = in.unclosed.Close()
}

func (in *intake) read(input Input) error {
	rec := event.NewRecorder(in.trace, in)
	rec.Input = in.checker.noInput
	err := input.Read(rec)
	if err == nil && in.misuse == nil {
		in.misuse = in.checker.checkTables()
	}
	if in.misuse != nil {
		name := cmp.Or(rec.Input.Path, fmt.Sprintf("source %d", input.Source))
		return fault.In(name, fmt.Errorf("the source %w", in.misuse))
	}
	if err != nil {
		return err
	}
	in.summary.Grow(in.trace)
	if in.outside != nil {
		in.outside.completeTables()
	}
	if err := in.times.judge(in.summary, in.accept); err != nil {
		return err
	}
	return in.Progress(1, 1)
}

// Recorders tells the recorder how many others share the room for interned values.
func (in *intake) Recorders() int { return in.inputCount }

// Progress implements [event.Receiver].
func (in *intake) Progress(done, total int64) error {
	return cmp.Or(in.misuse, in.times.held.Err(), in.unclosed.Err(), in.unlinked.Err(), in.checkpoint(done, total))
}

// Receive implements [event.Receiver].
func (in *intake) Receive(e *event.Event, args event.Args, arrows []event.Arrow) {
	if !in.checker.isKnownGood(e) || in.outside != nil {
		in.misuse = cmp.Or(in.misuse, in.checker.checkEvent(e, args, arrows))
		if in.misuse != nil {
			return
		}
		in.summary.Grow(in.trace)
	}
	if in.outside != nil {
		in.outside.completeEvent(e, args)
	}
	e.Class = in.classes.Of(e)
	for i := range arrows {
		arrows[i].Class = in.classes.OfOtherEnd(&arrows[i])
	}

	if in.times.isDoubtful(e, arrows) {
		in.times.hold(e, args, arrows)
	} else {
		in.accept(e, args, arrows)
	}
}

func (in *intake) accept(e *event.Event, args event.Args, arrows []event.Arrow) {
	in.summary.Count(e)
	if e.Class == event.Communication {
		in.summary.Collectives.Add(in.trace, e, args, arrows)
	}
	in.shard.ArrowIDs.NoteCorrelation(e.Correlation)
	in.hasInnerCalls = in.hasInnerCalls || e.Flags.Has(event.Inner)
	for i := range arrows {
		a := &arrows[i]
		a.ID = in.shard.ArrowIDs.NoteOwn(a.ID)
		if a.Type == event.PlainArrow && isLaunch(e, a) {
			a.Type = event.LaunchArrow
		}
	}
	if e.Flags.Has(event.Unclosed) && e.End == e.Start {
		in.unclosed.Push(e, args, arrows)
	} else {
		in.route(e, args, arrows)
	}
}

func isLaunch(e *event.Event, a *event.Arrow) bool {
	if a.Out {
		return e.Kind.CanLaunch() && a.Kind.IsOperation()
	}
	return a.Kind.CanLaunch() && e.Kind.IsOperation()
}

func (in *intake) route(e *event.Event, args event.Args, arrows []event.Arrow) {
	if e.Correlation != 0 {
		in.unlinked.Push(in.trace.Tracks[e.Track].Process, e, args, arrows)
	} else {
		in.shard.Push(e, args, arrows)
	}
}

// closeUnclosed lets each slice with no end run to the end of its input.
func (in *intake) closeUnclosed() error {
	if in.unclosed.Len() == 0 {
		return nil
	}
	extents := in.summary.InputExtents(in.trace)
	for it := (store.Item{}); in.unclosed.Pop(&it); {
		it.End = extents[store.InputOf(in.trace, it.Track)].End
		in.route(&it.Event, it.Args, it.Arrows)
	}
	return in.unclosed.Close()
}
