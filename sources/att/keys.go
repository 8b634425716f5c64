package att

import (
	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/dialect"
)

// keys are the names of arguments and domains.
type keys struct {
	wave, line, class, stall, idle, address, source, cycles event.StringID
	hidden                                                  [3]event.StringID
	pipe                                                    event.StringID
	classes, states                                         words
}

func newKeys(t *event.Trace) keys {
	k := t.Intern
	return keys{
		k(dialect.Wave), k(dialect.Line), k(dialect.Type), k(dialect.Stall), k(dialect.Idle), k(dialect.Address), k(dialect.Source), k(dialect.Cycles),
		[3]event.StringID{k(dialect.HiddenIdle), k(dialect.HiddenStall), k(dialect.HiddenIssue)},
		k(dialect.Pipe),
		newWords(t, dialect.InstructionTypes), newWords(t, dialect.WaveStates),
	}
}

// words are the interned names of the decoder's numbers.
type words struct {
	trace *event.Trace
	ids   []event.StringID
}

func newWords(t *event.Trace, names []string) words {
	w := words{trace: t}
	for _, name := range names {
		w.ids = append(w.ids, t.Intern(name))
	}
	return w
}

func (w words) of(n int64) event.StringID {
	if n >= 0 && n < int64(len(w.ids)) {
		return w.ids[n]
	}
	return w.trace.Intern(dialect.Word(nil, n))
}
