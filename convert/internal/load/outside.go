package load

import (
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/dialect"
)

// An outsideSource supplies the typed facts that a source of another program may state only
// in text, as the first release let it. Sinks then need to know one form.
type outsideSource struct {
	trace      *event.Trace
	firstInput int
}

func newOutsideSource(t *event.Trace) *outsideSource {
	return &outsideSource{trace: t, firstInput: len(t.Inputs)}
}

func (o *outsideSource) completeEvent(e *event.Event, args event.Args) {
	t := o.trace
	if args.Find(t.Intern(dialect.Class), &event.Arg{}) {
		e.Flags |= event.ClassStated
	}
	switch {
	case e.Kind == event.Memcpy || e.Kind == event.Memset:
		dialect.NoteCopyName(t, e.Name)
	case e.Kind == event.Kernel && args.Find(t.Intern(dialect.CollectiveName), &event.Arg{}):
		e.Class = event.Communication
	case e.Kind == event.Sample && args.Find(t.Intern(dialect.ExecMask), &event.Arg{}):
		e.Flags |= event.PCSample
	case e.Kind == event.Other && t.Tracks[e.Track].Unit != nil && t.Tracks[e.Track].Pipe == "":
		if domain := t.Strings[e.Domain]; domain == dialect.Pipe || domain == dialect.OtherSIMD {
			title := t.Strings[t.Tracks[e.Track].Name]
			t.Tracks[e.Track].Pipe = title[strings.LastIndexByte(title, ' ')+1:]
		}
	}
}

func (o *outsideSource) completeTables() {
	for _, in := range o.trace.Inputs[o.firstInput:] {
		if in.ThreadTrace == nil {
			continue
		}
		for i := range in.ThreadTrace.Code {
			row := &in.ThreadTrace.Code[i]
			row.IsLabel = row.IsLabel || strings.HasPrefix(o.trace.Strings[row.Text], ";")
		}
	}
}
