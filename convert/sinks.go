package convert

import (
	"context"
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/collective"
	"github.com/traceconvert/trace-convert/internal/spill"
)

// A sinkList is the sinks of a job, with what only some of them can do.
type sinkList []Sink

func (sinks sinkList) each(do func(Sink) error) error {
	for _, sink := range sinks {
		if err := do(sink); err != nil {
			return err
		}
	}
	return nil
}

// interruptWith lets the end of ctx wake the sinks that may block, until stop is called.
func (sinks sinkList) interruptWith(ctx context.Context) (stop func() bool) {
	return context.AfterFunc(ctx, func() {
		for _, sink := range sinks {
			if s, mayBlock := sink.(interface{ Interrupt() }); mayBlock {
				go s.Interrupt()
			}
		}
	})
}

// useSelection gives the flags of the job's selection to the sinks that record them.
func (sinks sinkList) useSelection(flags []string) {
	for _, sink := range sinks {
		if s, records := sink.(interface{ UseSelection(flags []string) }); records {
			s.UseSelection(flags)
		}
	}
}

// begin starts the sinks. It shares the job's budget with those that sort, and the collectives with those that report them.
func (sinks sinkList) begin(t *event.Trace, collectives *collective.Matching, budget *spill.Budget) error {
	return sinks.each(func(sink Sink) error {
		if s, sorts := sink.(interface{ UseBudget(*spill.Budget) }); sorts {
			s.UseBudget(budget)
		}
		if s, reports := sink.(collective.User); reports {
			s.UseCollectives(collectives)
		}
		return sink.Begin(t)
	})
}

// memoryForEvents returns the part of a job's memory that holds events. Sinks that want the
// events' context keep tables that cannot spill, such as the values for medians, so half is left for those.
func (sinks sinkList) memoryForEvents(memory int64) int64 {
	if sinks.wantContext() {
		return memory - memory/2
	}
	return memory
}

func (sinks sinkList) wantContext() bool { return slices.ContainsFunc(sinks, wantsContext) }

func wantsContext(sink Sink) bool {
	s, ok := sink.(ContextSink)
	return ok && s.WantsContext()
}
