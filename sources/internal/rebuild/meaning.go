package rebuild

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/dialect"
	"github.com/traceconvert/trace-convert/internal/memo"
	"github.com/traceconvert/trace-convert/sources/internal/gpu"
)

// A fact is something that an argument says about its slice.
type fact uint8

const (
	noFact fact = iota
	correlationFact
	bytesFact
	bandwidthFact
	delayFact
	domainFact
	unclosedFact
	handedOverFact
	deviceFact
	streamFact
	agentFact
	fromAgentFact
	toAgentFact
)

var factKeys = []struct {
	fact fact
	keys []string
}{
	{correlationFact, []string{dialect.Correlation, "corr_id"}},
	{bytesFact, []string{dialect.Bytes, "copy_bytes"}},
	{bandwidthFact, []string{dialect.Bandwidth}},
	{delayFact, []string{dialect.LaunchDelay}},
	{domainFact, []string{dialect.Domain}},
	{unclosedFact, []string{dialect.Unclosed}},
	{handedOverFact, []string{dialect.EndedOnThread}},
	{deviceFact, []string{"device", "dev-id"}},
	{streamFact, []string{"stream", "stream-id"}},
	{agentFact, []string{"agent", "node_id"}},
	{fromAgentFact, []string{"src_agent"}},
	{toAgentFact, []string{"dst_agent"}},
}

// meaning turns slices into events.
type meaning struct {
	*Timeline
	*placer
	facts      map[event.StringID]fact
	categories *memo.Memo[rowCategory, event.Event]
}

func newMeaning(t *Timeline, rows []*Row) *meaning {
	m := &meaning{Timeline: t, facts: map[event.StringID]fact{}}
	for _, f := range factKeys {
		for _, key := range f.keys {
			m.facts[t.rec.Intern(key)] = f.fact
		}
	}
	m.categories = memo.New(func(k rowCategory) event.Event {
		if k.category == 0 {
			return rows[k.row].uncategorised(t.rec.Trace)
		}
		return gpu.Classify(t.rec.Trace, t.rec.Strings[k.category])
	})
	for _, k := range slices.SortedFunc(maps.Keys(t.contents), func(a, b rowCategory) int {
		return cmp.Or(cmp.Compare(a.row, b.row), cmp.Compare(a.category, b.category))
	}) {
		owner, kind := rows[k.row].Owner, m.categories.Get(k).Kind
		owner.hasCalls, owner.hasWork = owner.hasCalls || kind == event.API, owner.hasWork || kind.IsOperation()
	}
	m.placer = newPlacer(t.rec, rows)
	return m
}

// event returns a slice's event, and leaves its arguments in the recorder.
func (m *meaning) event(s *slice) event.Event {
	e := m.categories.Get(rowCategory{s.Row, s.Category})
	if s.Shape == Counter {
		e = event.Event{Kind: event.Counter, Value: s.Value}
	}
	e.Name, e.Start, e.End = s.Name, m.Offset+s.Time+int64(s.Refine[0]), m.Offset+s.End+int64(s.Refine[1])
	name := m.rec.Strings[s.Name]
	if e.Kind == event.Kernel {
		e.Kind = operationKind(name)
	}
	if e.Kind == event.Memcpy || e.Kind == event.Memset {
		gpu.NoteDetail(m.rec.Trace, e.Name)
	}
	if e.Kind == event.Range && e.Start == e.End && !s.unclosed {
		e.Flags |= event.Mark
	}
	if s.unclosed {
		e.Flags |= event.Unclosed
	}
	site := site{row: s.Row, kind: e.Kind, device: unknown, stream: unknown, agent: unknown}
	var arg event.Arg
	for args := s.args; len(args) > 0; {
		rest := args.Next(&arg)
		if f := m.facts[arg.Key]; f == noFact || !m.absorb(f, &arg, &e, &site, name) {
			m.rec.Args = append(m.rec.Args, args[:len(args)-len(rest)]...)
		}
		args = rest
	}
	if e.Track = m.tracks.Get(site); s.Shape == Counter {
		e.Name = m.rec.Tracks[e.Track].Name
	}
	return e
}

// operationKind tells copies from kernels in files that have one category for both.
func operationKind(name string) event.Kind {
	switch {
	case strings.HasPrefix(name, "CopyHostTo") || strings.HasPrefix(name, "CopyDeviceTo") || strings.HasPrefix(name, "MEMORY_COPY_"):
		return event.Memcpy
	case name == "FillBuffer":
		return event.Memset
	}
	return event.Kernel
}

// absorb notes what an argument says. It reports whether sinks will derive the
// argument anew, so that it must not be kept too.
func (m *meaning) absorb(f fact, arg *event.Arg, e *event.Event, at *site, name string) bool {
	n, isNumber := m.number(arg)
	moves := e.Kind.IsOperation() || e.Kind == event.Migration
	switch {
	case f == correlationFact && isNumber && n > 0 && n < 1<<53:
		e.Correlation = uint64(n)
		return true
	case f == bytesFact && isNumber && moves:
		e.Value, e.Flags = float64(n), e.Flags|event.Sized
		return true
	case f == bandwidthFact:
		return moves
	case f == delayFact:
		e.Flags |= event.DelayStated
	case f == domainFact && e.Domain == 0 && (arg.Type == event.NameArg || arg.Type == event.TextArg):
		if e.Domain = event.StringID(arg.Int); arg.Type == event.TextArg {
			e.Domain = m.rec.InternBytes(arg.Text)
		}
		return true
	case f == unclosedFact && arg.Type == event.BoolArg && arg.Int != 0:
		e.Flags = e.Flags&^event.Mark | event.Unclosed
		return true
	case f == handedOverFact:
		e.Flags |= event.Unprojected
	case !isNumber || !moves && e.Kind != event.Sync:
	case f == deviceFact:
		at.device = n
	case f == streamFact:
		at.stream = n
	case f == agentFact, f == fromAgentFact && strings.Contains(name, "DEVICE_TO"), f == toAgentFact && strings.Contains(name, "HOST_TO_DEVICE"):
		at.agent = n
	}
	return false
}

// number returns an argument that is a whole number, even if it stands in quotes.
func (m *meaning) number(arg *event.Arg) (n int64, ok bool) {
	switch arg.Type {
	case event.IntArg, event.UintArg:
		return arg.Int, arg.Int >= 0
	case event.NameArg:
		n, err := strconv.ParseUint(m.rec.Strings[arg.Int], 10, 63)
		return int64(n), err == nil
	}
	return 0, false
}
