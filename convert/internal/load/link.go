package load

import (
	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/convert/internal/store"
)

// link draws an arrow from each call to each operation with its correlation id, and moves
// all events into the shard. It is a merge join, so it holds one call at a time, and no
// call expires however late its work starts.
func link(t *event.Trace, summary *store.Summary, unlinked *store.CorrelationQueue, shard *store.Shard, check checkpoint) error {
	l := linker{trace: t, summary: summary, shard: shard}
	var it store.Item
	for n := int64(0); ; n++ {
		process, ok := unlinked.Pop(&it)
		if !ok {
			break
		}
		l.take(process, &it)
		if n%checkInterval == 0 {
			if err := check(n, unlinked.Len()); err != nil {
				return err
			}
		}
	}
	l.release()
	return unlinked.Close()
}

type linker struct {
	trace   *event.Trace
	summary *store.Summary
	shard   *store.Shard

	// call is the call whose operations come next, if holding.
	call    store.Item
	process event.ProcessID
	holding bool
}

func (l *linker) take(process event.ProcessID, it *store.Item) {
	if l.holding && (it.Correlation != l.call.Correlation || process != l.process) {
		l.release()
	}
	switch {
	case it.Kind.CanLaunch() && (!l.holding || outranks(&it.Event, &l.call.Event)):
		l.release()
		l.hold(process, it)
		return
	case !l.holding:
	case it.Kind.IsOperation() && event.Launcher(it.Arrows) == nil:
		l.tie(it)
	case it.Flags.Has(event.InCall):
		it.Track = l.call.Track
		if it.Flags.Has(event.NamedByCall) {
			it.Name = l.call.Name
		}
	}
	l.shard.Push(&it.Event, it.Args, it.Arrows)
}

// outranks reports whether a, rather than b, is the launcher when both have one
// id. A call beats a range, and a runtime call beats the driver call inside it.
func outranks(a, b *event.Event) bool {
	if a.Kind != b.Kind {
		return a.Kind == event.API
	}
	return a.Start < b.Start || a.Start == b.Start && a.End > b.End
}

func (l *linker) hold(process event.ProcessID, it *store.Item) {
	l.call.Event = it.Event
	l.call.Args = append(l.call.Args[:0], it.Args...)
	l.call.Arrows = append(l.call.Arrows[:0], it.Arrows...)
	l.process, l.holding = process, true
}

func (l *linker) release() {
	if l.holding {
		l.shard.Push(&l.call.Event, l.call.Args, l.call.Arrows)
		l.holding = false
	}
}

func (l *linker) tie(op *store.Item) {
	id := l.shard.ArrowIDs.ForLaunch(op.Correlation)
	out, in := event.ArrowTo(&op.Event, id), event.ArrowFrom(&l.call.Event, id)
	out.Type, in.Type = event.LaunchArrow, event.LaunchArrow
	l.call.Arrows = append(l.call.Arrows, out)
	op.Arrows = append(op.Arrows, in)

	smallest := &l.summary.SmallestDelay[l.trace.Tracks[op.Track].Group]
	*smallest = min(*smallest, op.Start-l.call.Start)
}
