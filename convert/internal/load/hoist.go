package load

import (
	"cmp"
	"math"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/convert/internal/store"
	"github.com/traceconvert/trace-convert/internal/spill"
)

// hoist moves all events from one queue to another, and hands the work of inner calls to
// the calls around them. AMD's profiler ties a kernel to the innermost traced call, such as
// hsa_signal_store_screlease, and users look for hipLaunchKernel.
func hoist(t *event.Trace, budget *spill.Budget, from, to *store.CorrelationQueue, check checkpoint) error {
	h := hoister{
		trace:   t,
		out:     to,
		calls:   spill.New(budget, callByTime),
		hoisted: spill.New(budget, callByID),
		work:    store.NewCorrelationQueue(budget),
	}
	defer h.calls.Close()
	defer h.hoisted.Close()
	defer h.work.Close()
	if err := h.separate(from, check); err != nil {
		return err
	}
	h.findOuterCalls()
	h.relabel()
	return cmp.Or(from.Close(), h.calls.Close(), h.hoisted.Close(), h.work.Close(), check(0, 0))
}

type hoister struct {
	trace   *event.Trace
	out     *store.CorrelationQueue
	calls   *spill.Sorter[callSpan] // outer calls, and inner ones that started work, by time
	hoisted *spill.Sorter[callSpan] // inner calls that have an outer one, by id
	work    *store.CorrelationQueue // what inner calls started
}

// A callSpan is as much of a call as hoisting needs.
type callSpan struct {
	start, end  int64
	id, outerID uint64
	thread      event.TrackID
	process     event.ProcessID
	inner       bool
}

// callByTime orders by start, outer calls before inner ones, and then longest first.
func callByTime(c *callSpan) spill.Key {
	key := spill.Key{Hi: spill.Signed(c.start), Lo: math.MaxInt64 - uint64(c.end-c.start)}
	if c.inner {
		key.Lo |= 1 << 63
	}
	return key
}

func callByID(c *callSpan) spill.Key { return spill.Key{Hi: c.id, Lo: uint64(c.process)} }

// separate sets aside the operations of inner calls, and passes on the rest.
func (h *hoister) separate(all *store.CorrelationQueue, check checkpoint) error {
	var call callSpan // the latest
	var listed bool   // it is in calls
	var it store.Item
	for n := 0; ; n++ {
		process, ok := all.Pop(&it)
		if !ok {
			return nil
		}
		if it.Kind == event.API {
			call = callSpan{start: it.Start, end: it.End, id: it.Correlation, thread: it.Track, process: process, inner: it.Flags.Has(event.Inner)}
			listed = false
		}
		isInnerWork := it.Kind.IsOperation() && call.inner && call.id == it.Correlation && call.process == process
		if !listed && (isInnerWork || it.Kind == event.API && !call.inner) {
			h.calls.Put(call)
			listed = true
		}
		if isInnerWork {
			h.work.Push(process, &it.Event, it.Args, it.Arrows)
		} else {
			h.out.Push(process, &it.Event, it.Args, it.Arrows)
		}
		if n%checkInterval == 0 {
			if err := check(0, 0); err != nil {
				return err
			}
		}
	}
}

func (h *hoister) findOuterCalls() {
	open := make([][]callSpan, len(h.trace.Tracks))
	for c, _ := h.calls.Next(); c != nil; c, _ = h.calls.Next() {
		stack := open[c.thread]
		for len(stack) > 0 && stack[len(stack)-1].end < c.end {
			stack = stack[:len(stack)-1]
		}
		if !c.inner {
			stack = append(stack, *c)
		} else if len(stack) > 0 {
			c.outerID = stack[len(stack)-1].id
			h.hoisted.Put(*c)
		}
		open[c.thread] = stack
	}
}

// relabel gives each operation the id of its outer call, and keeps the recorded
// one as an argument.
func (h *hoister) relabel() {
	recorded := h.trace.Intern("inner correlation")
	var it store.Item
	var args event.Args
	c, _ := h.hoisted.Next()
	for process, ok := h.work.Pop(&it); ok; process, ok = h.work.Pop(&it) {
		for c != nil && cmp.Or(cmp.Compare(c.id, it.Correlation), cmp.Compare(c.process, process)) < 0 {
			c, _ = h.hoisted.Next()
		}
		if c != nil && c.id == it.Correlation && c.process == process {
			args = append(args[:0], it.Args...)
			args.Uint(recorded, it.Correlation)
			it.Correlation, it.Args = c.outerID, args
		}
		h.out.Push(process, &it.Event, it.Args, it.Arrows)
	}
}
