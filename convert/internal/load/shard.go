package load

import (
	"cmp"
	"regexp"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/convert/internal/store"
	"github.com/traceconvert/trace-convert/internal/spill"
)

// A shardLoader takes one input through the stages.
type shardLoader struct {
	input         Input
	inputCount    int
	budget        *spill.Budget
	communication *regexp.Regexp
	progress      func(done float64) error
	// hasRule says that the job names the rule by which ranges own launches.
	hasRule bool

	// These receive the results.
	trace   *event.Trace
	summary *store.Summary
	shard   *store.Shard
}

// The shares of an input's time that are usually over when a stage ends.
const (
	afterReading = 0.7
	afterLinking = 0.92
)

// checkInterval is the number of events after which a stage reports its progress.
const checkInterval = 1 << 14

// A checkpoint takes a stage's progress. It fails if the job is cancelled or has failed.
type checkpoint func(done, total int64) error

func (s *shardLoader) checkpoint(from, to float64) checkpoint {
	return func(done, total int64) error {
		share := 0.0
		if total > 0 {
			share = min(float64(done)/float64(total), 1)
		}
		return cmp.Or(s.shard.Err(), s.progress(from+float64((to-from)*share)))
	}
}

func (s *shardLoader) run() error {
	firstTrack := event.TrackID(len(s.trace.Tracks))
	in := newIntake(s, s.checkpoint(0, afterReading))
	defer in.close()
	if err := in.read(s.input); err != nil {
		return err
	}
	if s.hasRule {
		for i := range s.trace.Processes {
			s.trace.Processes[i].RangesSpanThreads = false
		}
	}
	if err := in.closeUnclosed(); err != nil {
		return err
	}

	unlinked, linking := in.unlinked, s.checkpoint(afterReading, afterLinking)
	if in.hasInnerCalls {
		unlinked = store.NewCorrelationQueue(s.budget)
		defer unlinked.Close()
		if err := hoist(s.trace, s.budget, in.unlinked, unlinked, linking); err != nil {
			return err
		}
	}
	if err := link(s.trace, s.summary, unlinked, s.shard, linking); err != nil {
		return err
	}

	p := newProjector(s.trace, s.summary, s.shard, firstTrack)
	if err := p.run(s.budget, s.checkpoint(afterLinking, 1)); err != nil {
		return err
	}
	s.summary.Grow(s.trace)
	return cmp.Or(s.shard.Flush(), s.progress(1))
}
