package timeline

import (
	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/dialect"
)

// A Deriver turns an event's fields into the arguments that viewers show.
type Deriver struct {
	correlation, bytes, bandwidth, delay, domain, unclosed event.StringID

	class      event.StringID
	classWords []event.StringID // by class
}

// NewDeriver interns the arguments' names in t.
func NewDeriver(t *event.Trace) Deriver {
	d := Deriver{
		correlation: t.Intern(dialect.Correlation), bytes: t.Intern(dialect.Bytes), bandwidth: t.Intern(dialect.Bandwidth),
		delay: t.Intern(dialect.LaunchDelay), domain: t.Intern(dialect.Domain), unclosed: t.Intern(dialect.Unclosed),
		class: t.Intern(dialect.Class), classWords: []event.StringID{0},
	}
	for _, class := range event.Classes() {
		d.classWords = append(d.classWords, t.Intern(class.String()))
	}
	return d
}

// Derive returns the arguments that follow an event's own, valid until the next call with
// the same piece. The domain is among them if withDomain.
func (d *Deriver) Derive(p *Piece, e *event.Event, arrows []event.Arrow, withDomain bool) []event.Arg {
	args := p.derived[:0]
	add := func(key event.StringID, t event.ArgType, v int64) *event.Arg {
		args = args[:len(args)+1]
		arg := &args[len(args)-1]
		arg.Key, arg.Type, arg.Int = key, t, v
		return arg
	}
	if e.Flags.Has(event.Sized) {
		add(d.bytes, event.UintArg, int64(uint64(e.Value)))
		if e.Kind.MovesData() && e.End > e.Start && !e.Flags.Has(event.BandwidthStated) {
			add(d.bandwidth, event.FloatArg, 0).Float = e.Value / float64(e.Duration())
		}
	}
	if e.Correlation != 0 {
		add(d.correlation, event.UintArg, int64(e.Correlation))
	}
	if e.Kind.IsOperation() && !e.Flags.Has(event.DelayStated) {
		if call := event.Launcher(arrows); call != nil {
			add(d.delay, event.IntArg, e.Start-call.Start)
		}
	}
	if e.Class != 0 && !e.Flags.Has(event.ClassStated) {
		add(d.class, event.NameArg, int64(d.classWords[e.Class]))
	}
	if withDomain && e.Domain != 0 {
		add(d.domain, event.NameArg, int64(e.Domain))
	}
	if e.Flags.Has(event.Unclosed) {
		add(d.unclosed, event.BoolArg, 1)
	}
	return args
}

// IsInstant reports whether an event is written as a point in time.
func IsInstant(e *event.Event) bool { return e.Flags.Has(event.Instant) && e.Start == e.End }

// maxDerived is the number of arguments that a Deriver knows.
const maxDerived = 7
