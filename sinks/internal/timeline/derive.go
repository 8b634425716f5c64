package timeline

import (
	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/dialect"
)

// A Deriver turns an event's fields into the arguments that viewers show.
type Deriver struct {
	correlation, bytes, bandwidth, delay, domain, unclosed event.StringID
}

// NewDeriver interns the arguments' names in t.
func NewDeriver(t *event.Trace) Deriver {
	return Deriver{
		t.Intern(dialect.Correlation), t.Intern(dialect.Bytes), t.Intern(dialect.Bandwidth),
		t.Intern(dialect.LaunchDelay), t.Intern(dialect.Domain), t.Intern(dialect.Unclosed),
	}
}

// Args returns all arguments of a piece's i-th event, valid until the next call.
// The domain is among them if withDomain.
func (d *Deriver) Args(p *Piece, i int, withDomain bool) event.Args {
	e, args := &p.Events[i], &p.Derived
	*args = append((*args)[:0], p.Args(i)...)
	if e.Flags.Has(event.Sized) {
		args.Uint(d.bytes, uint64(e.Value))
		if moves := e.Kind.IsOperation() || e.Kind == event.Migration; moves && e.End > e.Start {
			args.Float(d.bandwidth, e.Value/float64(e.Duration()))
		}
	}
	if e.Correlation != 0 {
		args.Uint(d.correlation, e.Correlation)
	}
	if e.Kind.IsOperation() && !e.Flags.Has(event.DelayStated) {
		if call := event.Launcher(p.Arrows(i)); call != nil {
			args.Int(d.delay, e.Start-call.Start)
		}
	}
	if withDomain && e.Domain != 0 {
		args.Name(d.domain, e.Domain)
	}
	if e.Flags.Has(event.Unclosed) {
		args.Bool(d.unclosed, true)
	}
	return *args
}
