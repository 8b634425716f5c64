package raw

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/fault"
)

// An outcome is what the decoding of a file has learnt besides its records.
type outcome struct {
	generation int
	frequency  int64

	isCut           bool
	incompleteWaves int64
	// unmarkedLosses counts the losses of packets for which no hardware event stands.
	unmarkedLosses int64
	idleEvents     int64
	// These count waves: those that the code does not fit, those that it fits only with a few
	// guesses, and those that ran code that is not at hand.
	misfits, guesses, withoutCode int64

	// These are from the decoder library. unknownRecords counts by kind.
	notices        []string
	unknownRecords map[int]int64
}

// account notes in an input what is wrong with a file. lacksCode says that the user has been
// told of missing code.
func (j *job) account(in *event.Input, lacksCode bool) {
	o, name := &j.outcome, filepath.Base(j.Name)
	switch { // one cause for each file
	case j.err != nil:
		in.Lose(fmt.Sprintf("the ends of raw files that cannot be read further (%v)", fault.In(name, j.err)), 1)
	case o.incompleteWaves > 0 || j.records.RunningWaves() > 0:
		in.Flaw("raw files that end while waves run, because the trace buffer was full or they are cut short (" + name + ")")
	case o.isCut:
		in.Flaw("raw files that are cut short (" + name + ")")
	}
	in.Lose("stretches of the trace that the hardware lost", o.unmarkedLosses)
	flaw(in, o.misfits, "waves of "+name+" that do not fit the code, so that instructions lack their text or have the wrong one (is the code from this run?)")
	flaw(in, o.guesses, "waves of "+name+" in which a few instructions were matched to the code by a guess")
	if !lacksCode {
		flaw(in, o.withoutCode, "waves of "+name+" that ran code which is not at hand, and has no text (is the code from this run?)")
	}
	in.Skip("hardware events before the first wave or after the last", o.idleEvents)

	for _, notice := range o.notices {
		in.Flaw(fmt.Sprintf("%s, in which the decoder reports %s", name, notice))
	}
	for _, kind := range slices.Sorted(maps.Keys(o.unknownRecords)) {
		in.Skip(fmt.Sprintf("decoder records of kind %d", kind), o.unknownRecords[kind])
	}
}

func flaw(in *event.Input, count int64, what string) {
	for range count {
		in.Flaw(what)
	}
}
