package chrome

import (
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/classify"
	"github.com/traceconvert/trace-convert/internal/dialect"
	"github.com/traceconvert/trace-convert/sinks/internal/jsontext"
	"github.com/traceconvert/trace-convert/sinks/internal/timeline"
)

func newFormat(t *event.Trace) *format {
	f := &format{rows: newRows(t), deriver: timeline.NewDeriver(t)}
	f.escaped = jsontext.EscapeAll(t.Strings)
	for rank, kind := range event.Kinds() {
		f.categories[kind] = dialect.ChromeCategory(kind)
		f.kindRanks[kind] = rank
	}
	return f
}

// Encode writes each event on a line of its own, behind a comma.
func (f *format) Encode(p *timeline.Piece) {
	b := p.Body
	for i := range p.Events {
		if e := &p.Events[i]; e.Kind == event.Counter {
			b = appendCounter(b, e, p.Rows[i])
		} else {
			b = f.appendSlice(b, p, i)
		}
	}
	p.Body = b
}

func appendCounter(b []byte, e *event.Event, row *timeline.Row) []byte {
	b = append(append(b, ",\n"+`{"ph":"C","cat":"counter`...), row.Encoded...)
	b = append(appendMicros(b, e.Start), `,"args":{"value":`...)
	return append(jsontext.AppendFloat(b, e.Value), "}}"...)
}

func (f *format) appendSlice(b []byte, p *timeline.Piece, i int) []byte {
	e := &p.Events[i]
	category, domainIsCategory := f.categories[e.Kind], e.Domain != 0 && (e.Kind == event.API || e.Kind == event.Other)
	if domainIsCategory {
		category = f.escaped[e.Domain]
	}
	name := f.escaped[e.Name]
	if f.asPyTorch && isOperatorRange(e) {
		category, name = operatorCategory, classify.OperatorName(name)
	}
	isInstant := timeline.IsInstant(e)
	if isInstant {
		b = append(b, ",\n"+`{"ph":"i","s":"t","cat":"`...)
	} else {
		b = append(b, ",\n"+`{"ph":"X","cat":"`...)
	}
	b = append(b, category...)
	b = append(append(b, `","name":"`...), name...)
	from := len(b)
	b = appendMicros(append(b, p.Rows[i].Encoded...), e.Start)
	place := b[from:] // the row and the start, which the event's arrows repeat
	if !isInstant {
		b = appendMicros(append(b, `,"dur":`...), e.Duration())
	}
	statesDomain := !domainIsCategory || e.Kind == event.Other && dialect.IsReservedCategory(category)
	args, arrows := p.Args(i), p.Arrows(i)
	if derived := f.deriver.Derive(p, e, arrows, statesDomain); len(args)+len(derived) > 0 {
		b = f.appendArgs(b, p, e.Kind, args, derived)
	}
	b = append(b, '}')
	for j := range arrows {
		switch a := &arrows[j]; {
		case a.Unselected:
		case timeline.EndsWait(a):
			// It ends just after the last rank came, which puts it behind its start however viewers sort.
			b = f.appendArrow(b, e, a, appendMicros(slices.Clone(p.Rows[i].Encoded), a.Start+1))
		default:
			b = f.appendArrow(b, e, a, place)
		}
	}
	return b
}

func (f *format) appendArgs(b []byte, p *timeline.Piece, kind event.Kind, args event.Args, derived []event.Arg) []byte {
	b = append(b, `,"args":{`...)
	if len(args) > 0 {
		b = p.Cache.Append(b, kind, args, func(b []byte, args event.Args) []byte { return jsontext.AppendMembers(b, args, f.escaped) })
	}
	for i := range derived {
		b = jsontext.AppendMember(b, &derived[i], f.escaped)
	}
	b[len(b)-1] = '}'
	return b
}

// appendArrow writes one end of an arrow. It must follow its slice, or Perfetto
// v47 binds it to the slice before.
func (f *format) appendArrow(b []byte, e *event.Event, a *event.Arrow, place []byte) []byte {
	if f.pointsBack(e, a) {
		if a.Out {
			f.backward.Add(1)
		}
		return b
	}
	target := e.Kind
	if a.Out {
		target = a.Kind
		b = append(b, ",\n"+`{"ph":"s","id":`...)
	} else {
		b = append(b, ",\n"+`{"ph":"f","bp":"e","id":`...)
	}
	b = jsontext.AppendUint(b, a.ID)
	switch {
	case a.Category != 0 && a.Type != event.LaunchArrow: // tools know a launch by PyTorch's word alone
		b = append(append(b, `,"cat":"`...), f.escaped[a.Category]...)
		b = append(append(b, `","name":"`...), f.escaped[a.Category]...)
	case target.IsOperation():
		b = append(b, `,"cat":"`+dialect.LaunchFlow+`","name":"`+dialect.LaunchFlow...)
	default:
		b = append(b, `,"cat":"`+dialect.PlainFlow+`","name":"`+dialect.PlainFlow...)
	}
	return append(append(b, place...), '}')
}

// pointsBack reports whether an arrow's end comes before its start in the stream.
// Viewers would find an end without a start.
func (f *format) pointsBack(e *event.Event, a *event.Arrow) bool {
	if a.Type == event.CollectiveArrow {
		const leastOverlap = 3 // for its end to lie within the waiting kernel, though viewers round
		return min(a.End, e.End)-max(a.Start, e.Start) < leastOverlap
	}
	if a.Start != e.Start {
		return a.Out == (a.Start < e.Start)
	}
	from, to := event.ArrowTo(e, 0), *a
	if !a.Out {
		from, to = to, from
	}
	if from.Kind.IsOperation() != to.Kind.IsOperation() {
		return from.Kind.IsOperation()
	}
	return from.End < to.End || from.End == to.End && f.kindRanks[from.Kind] >= f.kindRanks[to.Kind]
}

// appendMicros writes nanoseconds as microseconds with three decimals. They are
// printed from the integer, because a float64 would round them.
func appendMicros(b []byte, ns int64) []byte {
	fraction := uint64(ns) % 1000
	return append(jsontext.AppendUint(b, uint64(ns)/1000), '.', byte('0'+fraction/100), byte('0'+fraction/10%10), byte('0'+fraction%10))
}
