package convert

import (
	"cmp"

	"github.com/traceconvert/trace-convert/convert/event"
)

// link draws an arrow from each call to each operation with its correlation id.
// It is a merge join, so it holds one call at a time, and no call expires
// however late its work starts.
func (p *pipeline) link() error {
	p.progress.begin(linkShare)
	l := linker{pipeline: p, freshID: p.census.highestCorrelation + p.census.highestArrow}
	p.clocks = newClockCheck(p.trace)
	var it item
	for n := int64(0); p.unlinked.pop(&it); n++ {
		l.take(&it)
		if n%progressInterval == 0 {
			if err := cmp.Or(p.err(), p.progress.step(n, p.unlinked.len)); err != nil {
				return err
			}
		}
	}
	l.release()
	return p.unlinked.Close()
}

type linker struct {
	*pipeline

	// call is the call whose operations come next, if its Event is set.
	call      item
	callEvent event.Event

	spentID uint64 // the correlation id that last served as an arrow's id
	freshID uint64
	scratch []event.Arrow
}

func (l *linker) take(it *item) {
	if l.call.Event != nil && (it.Correlation != l.call.Correlation || it.process != l.call.process) {
		l.release()
	}
	switch {
	case it.Kind.CanLaunch() && (l.call.Event == nil || outranks(it.Event, l.call.Event)):
		l.release()
		l.hold(it)
		return
	case l.call.Event == nil:
	case it.Kind.IsOperation() && event.Launcher(it.arrows) == nil:
		l.tie(it)
	case it.Flags.Has(event.InCall):
		if it.Track = l.call.Track; it.Flags.Has(event.NamedByCall) {
			it.Name = l.call.Name
		}
	}
	l.order(it)
}

// outranks reports whether a, rather than b, is the launcher when both have one
// id. A call beats a range, and a runtime call beats the driver call inside it.
func outranks(a, b *event.Event) bool {
	if a.Kind != b.Kind {
		return a.Kind == event.API
	}
	return a.Start < b.Start || a.Start == b.Start && a.End > b.End
}

func (l *linker) hold(it *item) {
	l.callEvent = *it.Event
	l.call.Event, l.call.process = &l.callEvent, it.process
	l.call.args = append(l.call.args[:0], it.args...)
	l.call.arrows = append(l.call.arrows[:0], it.arrows...)
}

func (l *linker) release() {
	if l.call.Event != nil {
		l.order(&l.call)
		l.call.Event = nil
	}
}

func (l *linker) tie(op *item) {
	id := l.arrowID(op.Correlation)
	l.call.arrows = append(l.call.arrows, event.ArrowTo(op.Event, id))
	l.scratch = append(append(l.scratch[:0], op.arrows...), event.ArrowFrom(l.call.Event, id))
	op.arrows = l.scratch
	l.clocks.note(op.Track, op.Start-l.call.Start)
}

// arrowID returns the correlation id the first time, since tools for PyTorch
// traces expect that, and otherwise an id above all that the inputs use.
func (l *linker) arrowID(correlation uint64) uint64 {
	if correlation != l.spentID && correlation <= maxArrowID {
		l.spentID = correlation
		return correlation
	}
	l.freshID++
	return l.freshID
}
