package rebuild

import (
	"math"
	"strconv"
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/classify"
	"github.com/traceconvert/trace-convert/internal/dialect"
)

// A knownArg is an argument that says something about its slice's event or track.
type knownArg uint8

const (
	unknownArg knownArg = iota
	correlationArg
	bytesArg
	bandwidthArg
	launchDelayArg
	clippedArg
	domainArg
	unclosedArg
	endedOnThreadArg
	execMaskArg
	classArg
	collectiveArg
	deviceArg
	streamArg
	agentArg
	fromAgentArg
	toAgentArg
)

var knownArgKeys = [...][]string{
	correlationArg:   {dialect.Correlation, "corr_id"},
	bytesArg:         {dialect.Bytes, "copy_bytes"},
	bandwidthArg:     {dialect.Bandwidth},
	launchDelayArg:   {dialect.LaunchDelay},
	clippedArg:       {dialect.UnclippedDuration},
	domainArg:        {dialect.Domain},
	unclosedArg:      {dialect.Unclosed},
	endedOnThreadArg: {dialect.EndedOnThread},
	execMaskArg:      {dialect.ExecMask},
	classArg:         {dialect.Class},
	collectiveArg:    {dialect.CollectiveName},
	deviceArg:        {"device", "dev-id"},
	streamArg:        {"stream", "stream-id"},
	agentArg:         {"agent", "node_id"},
	fromAgentArg:     {"src_agent"},
	toAgentArg:       {"dst_agent"},
}

// KnownArgs is a table of the known arguments, indexed by their keys. It never changes.
type KnownArgs []knownArg

func newKnownArgs(t *event.Trace) (table KnownArgs) {
	for known, keys := range knownArgKeys {
		for _, key := range keys {
			id := int(t.Intern(key))
			table = append(table, make(KnownArgs, max(id+1-len(table), 0))...)
			table[id] = knownArg(known)
		}
	}
	return table
}

func (table KnownArgs) of(key event.StringID) knownArg {
	if int(key) < len(table) {
		return table[key]
	}
	return unknownArg
}

// Has reports whether an argument with this key is known.
func (table KnownArgs) Has(key event.StringID) bool { return table.of(key) != unknownArg }

// appendKnown appends those of args that are known.
func (table KnownArgs) appendKnown(list, args event.Args) event.Args {
	var arg event.Arg
	for len(args) > 0 {
		rest := args.Next(&arg)
		if table.Has(arg.Key) {
			list = append(list, args[:len(args)-len(rest)]...)
		}
		args = rest
	}
	return list
}

// applyArgs notes what the arguments say in an event and its site, and appends to kept
// those that remain arguments.
func (c *classifier) applyArgs(args event.Args, e *event.Event, at *site, kept *event.Args) {
	var arg event.Arg
	uncopied := args
	for len(args) > 0 {
		rest := args.Next(&arg)
		if known := c.known.of(arg.Key); known != unknownArg && c.applyArg(known, &arg, e, at) {
			*kept = append(*kept, uncopied[:len(uncopied)-len(args)]...)
			uncopied = rest
		}
		args = rest
	}
	*kept = append(*kept, uncopied...)
}

// applyArg notes what an argument says. It reports whether sinks will derive the
// argument anew, so that it must not be kept too.
func (c *classifier) applyArg(known knownArg, arg *event.Arg, e *event.Event, at *site) (derived bool) {
	n, isNumber := wholeNumber(c.trace, arg)
	moves := e.Kind.MovesData()
	switch {
	case known == correlationArg && isNumber && n > 0 && n < 1<<53:
		e.Correlation = uint64(n)
		return true
	case known == bytesArg && isNumber && moves:
		e.Value, e.Flags = float64(n), e.Flags|event.Sized
		return true
	case known == bandwidthArg:
		if e.Flags.Has(event.Sized) && moves && e.End > e.Start && arg.Type == event.FloatArg && arg.Float == e.Value/float64(e.Duration()) {
			return true
		}
		e.Flags |= event.BandwidthStated
	case known == clippedArg:
		c.hasClipped = true
	case known == launchDelayArg:
		e.Flags |= event.DelayStated
	case known == domainArg && e.Domain == 0 && arg.Type == event.NameArg:
		c.setDomain(e, event.StringID(arg.Int))
		return true
	case known == domainArg && e.Domain == 0 && arg.Type == event.TextArg:
		c.setDomain(e, c.trace.InternBytes(arg.Text))
		return true
	case known == unclosedArg && arg.Type == event.BoolArg && arg.Int != 0:
		e.Flags = e.Flags&^(event.Mark|event.Instant) | event.Unclosed
		return true
	case known == endedOnThreadArg:
		e.Flags |= event.Unprojected
	case known == execMaskArg, known == collectiveArg:
		dialect.NoteArgument(e, c.trace.Strings[arg.Key])
	case known == classArg:
		return c.applyClass(arg, e)

	case !moves && e.Kind != event.Sync:
	case known == deviceArg && isNumber:
		at.device = n
	case known == streamArg && isNumber:
		at.stream = n
	case known == agentArg,
		known == fromAgentArg && strings.Contains(c.trace.Strings[e.Name], "DEVICE_TO"),
		known == toAgentArg && strings.Contains(c.trace.Strings[e.Name], "HOST_TO_DEVICE"):
		c.applyAgent(arg, at)
	}
	return false
}

// applyClass gives an event the class that our own file states, and reports whether it did.
// Any other argument of that name is the input's own.
func (c *classifier) applyClass(arg *event.Arg, e *event.Event) bool {
	if c.isOurs {
		if class := classify.Parse(textOf(c.trace, arg)); classify.Suits(class, e.Kind) {
			e.Class = class
			return true
		}
	}
	e.Flags |= event.ClassStated
	return false
}

// correlationOf returns the correlation id among the arguments, or 0.
func (c *classifier) correlationOf(args event.Args) uint64 {
	for arg := (event.Arg{}); len(args) > 0; {
		args = args.Next(&arg)
		if c.known.of(arg.Key) == correlationArg {
			n, _ := wholeNumber(c.trace, &arg)
			return uint64(n)
		}
	}
	return 0
}

// setDomain gives an event the domain that an argument states. One that repeats a
// reserved category says that the category is the input's own word, and no kind.
func (c *classifier) setDomain(e *event.Event, domain event.StringID) {
	e.Domain = domain
	if word := c.trace.Strings[domain]; dialect.IsReservedCategory(word) && word == e.Kind.String() {
		e.Kind = event.Other
	}
}

// applyAgent notes the GPU that rocprofv3 names as 4 or "Agent-4" or, if it counts each type
// of agent apart, as "GPU-0".
func (c *classifier) applyAgent(arg *event.Arg, at *site) {
	if n, ok := wholeNumber(c.trace, arg); ok {
		at.agent = n
		return
	}
	noun, digits, _ := strings.Cut(textOf(c.trace, arg), "-")
	n, ok := parseWhole(digits)
	switch {
	case ok && noun == "Agent":
		at.agent = n
	case ok && noun == "GPU":
		at.device = n
	}
}

// wholeNumber returns an argument that is a whole number, even if it stands in quotes, or
// has the decimal point that pandas gives it.
func wholeNumber(t *event.Trace, arg *event.Arg) (n int64, ok bool) {
	if arg.Type == event.IntArg || arg.Type == event.UintArg {
		return arg.Int, arg.Int >= 0
	}
	if arg.Type == event.FloatArg {
		if arg.Float < 0 || arg.Float >= 1<<53 || arg.Float != math.Trunc(arg.Float) {
			return 0, false
		}
		return int64(arg.Float), true
	}
	return parseWhole(textOf(t, arg))
}

// textOf returns an argument that is a string, and "" for any other.
func textOf(t *event.Trace, arg *event.Arg) string {
	switch arg.Type {
	case event.NameArg:
		return t.Strings[arg.Int]
	case event.TextArg:
		return string(arg.Text)
	}
	return ""
}

func parseWhole(text string) (n int64, ok bool) {
	if text == "" || text[0]-'0' > 9 { // spares ParseUint the making of an error
		return 0, false
	}
	v, err := strconv.ParseUint(text, 10, 63)
	return int64(v), err == nil
}
