package chrome

import (
	"cmp"
	"strconv"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sources/internal/jsonscan"
	"github.com/traceconvert/trace-convert/sources/internal/rebuild"
)

var shapes = map[byte]rebuild.Shape{
	'X': rebuild.Complete, 'B': rebuild.Begin, 'E': rebuild.End, 'i': rebuild.Instant, 'I': rebuild.Instant, 'R': rebuild.Instant,
	'b': rebuild.Begin, 'e': rebuild.End, 'n': rebuild.Instant, 'S': rebuild.Begin, 'F': rebuild.End, 'T': rebuild.Instant,
	's': rebuild.Point, 't': rebuild.Point, 'f': rebuild.NextPoint, 'C': rebuild.Counter,
}

func (r *reader) take(e *record) {
	shape, known := shapes[e.phase]
	switch {
	case e.phase == 'M':
		r.metadata(e)
		return
	case *e == record{}: // writers put {} first, to simplify their commas
		return
	case !known:
		r.Input.Lose("events of the phase "+strconv.QuoteRune(rune(e.phase)), 1)
		return
	case !e.hasTime || shape == rebuild.Complete && !e.hasDuration:
		r.Input.Lose("events with no timestamp or no duration", 1)
		return
	case e.time == 0 && e.duration == 0 && r.latest > 1e18:
		r.Input.Lose("events with no timestamp or no duration", 1) // among events in Unix time
		return
	}
	r.latest = max(r.latest, e.time)
	p := rebuild.Part{Shape: shape, Time: e.time, End: e.time + e.duration, Name: e.name, Category: e.category}
	switch e.phase {
	case 'C':
		r.counters(e, p)
		return
	case 'b', 'e', 'n', 'S', 'F', 'T':
		p.Row, p.Stack = r.rows.named(r.Trace, e.pid, r.Strings[cmp.Or(e.category, e.name)]), e.key(0, true)|1<<63
	default:
		if p.Row = r.rows.thread(r.Trace, e.pid, e.tid); shape == rebuild.Instant && !e.tid.given {
			p.Row = r.rows.named(r.Trace, e.pid, "")
		}
		p.Stack = uint64(p.Row)
	}
	r.addFlows(e, &p)
	if shape == rebuild.Complete && e.category == 0 {
		r.refine(&p)
	}
	r.timeline.Add(p)
}

// key mixes what must agree for two records to belong together. Ids that count up
// give keys that count up, which sort fast.
func (e *record) key(name event.StringID, inProcess bool) uint64 {
	const prime = 0x9e3779b97f4a7c15
	mixed := (uint64(e.category)<<32 | uint64(name)) * prime
	if mixed = (mixed + uint64(e.id.text)) * prime; inProcess || e.localID {
		mixed = (mixed + uint64(e.pid.number) + uint64(e.pid.text)<<32 + 1) * prime
	}
	return mixed + uint64(e.id.number)
}

func (r *reader) addFlows(e *record, p *rebuild.Part) {
	flow := rebuild.Flow{Key: e.key(e.name, false)}
	switch {
	case e.phase == 's':
		flow.Role = rebuild.FlowStart
	case e.phase == 't':
		flow.Role = rebuild.FlowStep
	case e.phase == 'f':
		if flow.Role = rebuild.FlowFan; e.enclosed {
			p.Shape = rebuild.Point
		}
	case !e.bindID.given || !e.flowIn && !e.flowOut:
		return
	default:
		flow.Key = (&record{id: e.bindID}).key(^event.StringID(0), false)
		if e.flowIn && e.flowOut {
			flow.Role = rebuild.FlowStep
		} else if e.flowIn {
			flow.Role = rebuild.FlowFan
		}
	}
	r.timeline.Flows = append(r.timeline.Flows, flow)
}

// eachArg calls do with the name of each argument at hand, and its value as text.
func (r *reader) eachArg(do func(name, value string)) {
	var arg event.Arg
	for args := r.Args; len(args) > 0; {
		args = args.Next(&arg)
		value := string(arg.Text)
		switch arg.Type {
		case event.NameArg:
			value = r.Strings[arg.Int]
		case event.IntArg, event.BoolArg:
			value = strconv.FormatInt(arg.Int, 10)
		case event.UintArg:
			value = strconv.FormatUint(uint64(arg.Int), 10)
		case event.FloatArg:
			value = strconv.FormatFloat(arg.Float, 'g', -1, 64)
		}
		do(r.Strings[arg.Key], value)
		arg.Text = nil
	}
}

// refine takes the first rocprof's exact times and real pid from its arguments.
// Its own fields hold whole microseconds, and a pid for each group of rows.
func (r *reader) refine(p *rebuild.Part) {
	const slack = 2000
	var start, end, pid int64
	r.eachArg(func(name, value string) {
		switch n, _ := jsonscan.ParseInt([]byte(value)); name {
		case "BeginNs":
			start = n
		case "EndNs":
			end = n
		case "pid":
			pid = n
		}
	})
	if late, lateEnd := start-p.Time, end-p.End; start > 0 && min(late, lateEnd) > -slack && max(late, lateEnd) < slack {
		p.Refine = [2]int16{int16(late), int16(lateEnd)}
		owner := r.rows.list[p.Row].Owner
		owner.PID = cmp.Or(pid, owner.PID)
	}
}

// counters makes a counter of each argument.
func (r *reader) counters(e *record, p rebuild.Part) {
	var series []rebuild.Part
	r.eachArg(func(name, text string) {
		value, err := strconv.ParseFloat(text, 64)
		if err != nil {
			r.Input.Lose("values of counters that are not numbers", 1)
			return
		}
		title := r.Strings[e.name]
		if e.id.given {
			title += " " + e.id.label(r.Trace)
		}
		if name != "value" {
			title += " " + name
		}
		p.Row, p.Value = r.rows.named(r.Trace, e.pid, title), value
		series = append(series, p)
	})
	r.timeline.Forget()
	for _, p := range series {
		r.timeline.Add(p)
	}
}
