package chrome

import (
	"strconv"
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/memo"
	"github.com/traceconvert/trace-convert/sources/internal/rebuild"
	"github.com/traceconvert/trace-convert/sources/internal/xla"
)

// An xlaTranslator reads the trace.json that JAX and TensorFlow 2 make of an .xplane.pb. A pid is
// a plane, a tid a line, and the arguments are the stats, all as strings.
type xlaTranslator struct {
	r      *reader
	planes map[*rebuild.Owner]xlaPlane
	hosts  *memo.Memo[string, *xla.Interpreter]
	// interpreters are those of hosts, in the order of their first events.
	interpreters []*xla.Interpreter
	lines        *memo.Memo[*rebuild.Row, xla.Line]
	roles        *memo.Memo[event.StringID, xla.Role]
	// longNameKey is the argument that has an event's name, if the file shows a shorter one.
	longNameKey event.StringID

	record xla.Record
	kept   event.Args
}

// An xlaPlane is a host's threads, or one of its GPUs.
type xlaPlane struct {
	host   string // empty in a file of one host
	isGPU  bool
	device int
}

// parseXLAPlane reads a name such as "/host:CPU" or "node1 /device:GPU:0".
func parseXLAPlane(name string) (plane xlaPlane, ok bool) {
	if host, rest, _ := strings.Cut(name, " "); !strings.HasPrefix(name, "/") {
		plane.host, name = host, rest
	}
	if strings.HasPrefix(name, "/device:GPU:") {
		plane.device, plane.isGPU = xla.GPUOfPlane(name)
	}
	return plane, plane.isGPU || strings.HasPrefix(name, "/host:")
}

func newXLATranslator(r *reader) rebuild.Translator {
	planes := parseOwnerNames(r.rows, parseXLAPlane)
	if len(planes) == 0 {
		return nil
	}
	t := &xlaTranslator{r: r, planes: planes, longNameKey: r.Intern("long_name")}
	t.hosts, t.lines = memo.New(t.addHost), memo.New(t.addLine)
	t.roles = memo.New(func(key event.StringID) xla.Role { return xla.RoleOf(r.Strings[key]) })
	return t
}

func (t *xlaTranslator) Claims(row *rebuild.Row, category string) bool {
	_, isPlane := t.planes[row.Owner]
	return isPlane && category == ""
}

func (t *xlaTranslator) addHost(host string) *xla.Interpreter {
	in := xla.New(t.r.Recorder, host, t.r.budget)
	t.interpreters = append(t.interpreters, in)
	return in
}

func (t *xlaTranslator) addLine(row *rebuild.Row) xla.Line {
	plane := t.planes[row.Owner]
	in := t.hosts.Get(plane.host)
	if plane.isGPU {
		return in.GPULine(plane.device, row.Name)
	}
	return in.HostLine(row.TID, rebuild.ThreadName(row))
}

func (t *xlaTranslator) Translate(s *rebuild.Slice) {
	r, record, line := t.r, &t.record, t.lines.Get(s.Row)
	*record = xla.Record{Event: s.Event}
	record.Track, t.kept = line.Track, t.kept[:0]
	var arg event.Arg
	for args := s.Args; len(args) > 0; {
		rest := args.Next(&arg)
		role := t.roles.Get(arg.Key)
		if role != xla.Plain {
			t.setStat(role, &arg)
		}
		if arg.Key == t.longNameKey {
			record.Name = r.Intern(r.argText(&arg))
		} else if role.StaysArgument() {
			t.kept = append(t.kept, args[:len(args)-len(rest)]...)
		}
		args = rest
	}
	line.Interpret(record)
	r.Args = append(r.Args, t.kept...)
	r.Emit(record.Event)
}

func (t *xlaTranslator) Finish() error {
	for _, in := range t.interpreters {
		if err := in.Finish(); err != nil {
			return err
		}
	}
	return nil
}

func (t *xlaTranslator) Close() {
	for _, in := range t.interpreters {
		in.Close()
	}
}

// setStat gives the current record a stat. A correlation id is parsed in place, since a string
// of it would be an allocation for each event.
func (t *xlaTranslator) setStat(role xla.Role, arg *event.Arg) {
	if role == xla.Correlation && arg.Type == event.TextArg {
		id, err := strconv.ParseInt(string(arg.Text), 10, 64)
		if err == nil {
			t.record.SetIntegerStat(role, id)
			return
		}
	}
	t.record.SetStat(role, t.r.argText(arg))
}
