package rebuild

import (
	"strconv"
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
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
	domainArg
	unclosedArg
	endedOnThreadArg
	execMaskArg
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
	domainArg:        {dialect.Domain},
	unclosedArg:      {dialect.Unclosed},
	endedOnThreadArg: {dialect.EndedOnThread},
	execMaskArg:      {dialect.ExecMask},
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
		return moves
	case known == launchDelayArg:
		e.Flags |= event.DelayStated
	case known == domainArg && e.Domain == 0 && arg.Type == event.NameArg:
		e.Domain = event.StringID(arg.Int)
		return true
	case known == domainArg && e.Domain == 0 && arg.Type == event.TextArg:
		e.Domain = c.trace.InternBytes(arg.Text)
		return true
	case known == unclosedArg && arg.Type == event.BoolArg && arg.Int != 0:
		e.Flags = e.Flags&^event.Mark | event.Unclosed
		return true
	case known == endedOnThreadArg:
		e.Flags |= event.Unprojected
	case known == execMaskArg && e.Kind == event.Sample:
		e.Flags |= event.PCSample
	case !isNumber || !moves && e.Kind != event.Sync:
	case known == deviceArg:
		at.device = n
	case known == streamArg:
		at.stream = n
	case known == agentArg,
		known == fromAgentArg && strings.Contains(c.trace.Strings[e.Name], "DEVICE_TO"),
		known == toAgentArg && strings.Contains(c.trace.Strings[e.Name], "HOST_TO_DEVICE"):
		at.agent = n
	}
	return false
}

// wholeNumber returns an argument that is a whole number, even if it stands in quotes.
func wholeNumber(t *event.Trace, arg *event.Arg) (n int64, ok bool) {
	var text string
	switch arg.Type {
	case event.IntArg, event.UintArg:
		return arg.Int, arg.Int >= 0
	case event.NameArg:
		text = t.Strings[arg.Int]
	case event.TextArg:
		text = string(arg.Text)
	}
	if text == "" || text[0]-'0' > 9 { // spares ParseUint the making of an error
		return 0, false
	}
	v, err := strconv.ParseUint(text, 10, 63)
	return int64(v), err == nil
}
