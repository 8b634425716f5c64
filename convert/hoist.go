package convert

import (
	"cmp"
	"math"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/spill"
)

// hoist hands the work of inner calls to the calls around them. AMD's profiler
// ties a kernel to the innermost traced call, such as hsa_signal_store_screlease,
// and users look for hipLaunchKernel. Only traces with inner calls pay for this.
func (p *pipeline) hoist() error {
	if !p.census.hasInnerCalls {
		return nil
	}
	h := hoister{
		pipeline: p,
		calls:    spill.New(p.budget, callSpanKey),
		hoisted:  spill.New(p.budget, func(c *callSpan) spill.Key { return spill.Key{Hi: c.id, Lo: uint64(c.process)} }),
		work:     newQueue(p.budget, byCorrelation),
	}
	all := p.unlinked
	p.unlinked = newQueue(p.budget, byCorrelation)
	h.separate(all)
	h.findOuterCalls()
	h.relabel()
	return cmp.Or(all.Close(), h.calls.Close(), h.hoisted.Close(), h.work.Close(), p.progress.step(0, 0))
}

type hoister struct {
	*pipeline
	calls   *spill.Sorter[callSpan] // outer calls, and inner ones that started work, by time
	hoisted *spill.Sorter[callSpan] // inner calls that have an outer one, by id
	work    *queue                  // what inner calls started
}

type callSpan struct {
	start, end  int64
	id, outerID uint64
	thread      event.TrackID
	process     event.ProcessID
	inner       bool
}

func callSpanKey(c *callSpan) spill.Key {
	key := spill.Key{Hi: spill.Signed(c.start), Lo: math.MaxInt64 - uint64(c.end-c.start)}
	if c.inner {
		key.Lo |= 1 << 63
	}
	return key
}

// separate sets aside the operations of inner calls, and passes on the rest.
func (h *hoister) separate(all *queue) {
	var call callSpan // the latest
	var noted bool
	for it := (item{}); all.pop(&it); {
		if it.Kind == event.API {
			call = callSpan{start: it.Start, end: it.End, id: it.Correlation, thread: it.Track, process: it.process, inner: it.Flags.Has(event.Inner)}
			if noted = !call.inner; noted {
				h.calls.Put(call)
			}
		}
		if !it.Kind.IsOperation() || !call.inner || call.id != it.Correlation || call.process != it.process {
			h.unlinked.push(&it)
			continue
		}
		if !noted {
			h.calls.Put(call)
			noted = true
		}
		h.work.push(&it)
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
	var args event.Args
	c, _ := h.hoisted.Next()
	for it := (item{}); h.work.pop(&it); {
		for c != nil && cmp.Or(cmp.Compare(c.id, it.Correlation), cmp.Compare(c.process, it.process)) < 0 {
			c, _ = h.hoisted.Next()
		}
		if c != nil && c.id == it.Correlation && c.process == it.process {
			args = append(args[:0], it.args...)
			args.Uint(recorded, it.Correlation)
			it.Correlation, it.args = c.outerID, args
		}
		h.unlinked.push(&it)
	}
}
