package chrome

import (
	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sources/internal/xla"
)

// A stringCache gives a parser the ids of strings without touching the trace, which belongs
// to the goroutine that takes the records.
//
// A string that the cache lacks gets a pending id. When its record is taken it is interned,
// in the file's order, and the cache learns it for the chunks to come. So a string's id does
// not depend on which cache met it, and most records are ready as they were parsed.
type stringCache struct {
	ids map[string]event.StringID
	// missed is set whenever a string is not in the cache.
	missed bool

	pendingText []byte
	pendingEnds []int

	lastCategory   []byte
	lastCategoryID event.StringID
}

// firstPending is the lowest pending id. No trace has as many strings.
const firstPending = 1 << 31

// maxCached bounds the size of a cache.
const maxCached = 1 << 15

func isPending(id event.StringID) bool { return id >= firstPending }

// id returns the id of text, or a pending one.
func (c *stringCache) id(text []byte) event.StringID {
	if id, ok := c.ids[string(text)]; ok || len(text) == 0 {
		return id
	}
	c.missed = true
	c.pendingText = append(c.pendingText, text...)
	c.pendingEnds = append(c.pendingEnds, len(c.pendingText))
	return firstPending + event.StringID(len(c.pendingEnds)-1)
}

// categoryID is id for a category, which is mostly that of the record before.
func (c *stringCache) categoryID(text []byte) event.StringID {
	if string(text) == string(c.lastCategory) {
		return c.lastCategoryID
	}
	id := c.id(text)
	if !isPending(id) {
		c.lastCategory, c.lastCategoryID = append(c.lastCategory[:0], text...), id
	}
	return id
}

// addArg adds an argument that is a string. One that is not in the cache waits as text.
func (c *stringCache) addArg(args *event.Args, key event.StringID, text []byte) {
	if id, ok := c.ids[string(text)]; ok {
		args.Name(key, id)
		return
	}
	c.missed = true
	args.Text(key, text)
}

func (c *stringCache) dropPending() {
	c.pendingText, c.pendingEnds = c.pendingText[:0], c.pendingEnds[:0]
}

func (c *stringCache) learn(t *event.Trace, id event.StringID) {
	if c.ids == nil || len(c.ids) == maxCached {
		c.ids = map[string]event.StringID{}
	}
	c.ids[t.Strings[id]] = id
}

// resolve returns the real id for one that may be pending.
func (c *stringCache) resolve(t *event.Trace, id event.StringID) event.StringID {
	if !isPending(id) {
		return id
	}
	n, start := id-firstPending, 0
	if n > 0 {
		start = c.pendingEnds[n-1]
	}
	id = t.InternBytes(c.pendingText[start:c.pendingEnds[n]])
	c.learn(t, id)
	return id
}

// resolveRecord gives a record its real ids, and returns its arguments with theirs. Those
// are valid until the next call.
func (c *stringCache) resolveRecord(rec *event.Recorder, e *record, args event.Args) event.Args {
	for _, id := range [...]*event.StringID{&e.category, &e.name, &e.pid.text, &e.tid.text, &e.id.text, &e.bindID.text} {
		*id = c.resolve(rec.Trace, *id)
	}
	rec.Forget()
	var arg event.Arg
	for len(args) > 0 {
		args = args.Next(&arg)
		switch key := c.resolve(rec.Trace, arg.Key); arg.Type {
		case event.TextArg:
			c.addText(rec, key, arg.Text)
		case event.NameArg:
			rec.Args.Name(key, event.StringID(arg.Int))
		case event.JSONArg:
			rec.Args.JSON(key, arg.Text)
		case event.TripleArg:
			rec.Args.Triple(key, arg.Int, arg.Y, arg.Z)
		case event.FloatArg:
			rec.Args.Float(key, arg.Float)
		case event.BoolArg:
			rec.Args.Bool(key, arg.Int != 0)
		case event.UintArg:
			rec.Args.Uint(key, uint64(arg.Int))
		default:
			rec.Args.Int(key, arg.Int)
		}
	}
	return rec.Args
}

// addText gives the recorder an argument that is a string, and learns it if it gets interned.
func (c *stringCache) addText(rec *event.Recorder, key event.StringID, text []byte) {
	if isUniqueText(rec.Strings[key]) {
		rec.Args.Text(key, text)
		return
	}
	start := len(rec.Args)
	rec.String(key, text)
	var added event.Arg
	rec.Args[start:].Next(&added)
	if added.Type == event.NameArg {
		c.learn(rec.Trace, event.StringID(added.Int))
	}
}

// isUniqueText reports whether the values of an argument are strings that hardly repeat. They
// stay text: a search for each among the interned strings would fail, at a tenth of JAX's time.
func isUniqueText(key string) bool { return key == xla.CorrelationName }
