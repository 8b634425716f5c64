package analysis

import (
	"slices"
	"time"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/dialect"
)

// Leads collects how each GPU's work begins, and how far it is from its launches. It looks at all
// operations, selected or not, as [Steps] does.
type Leads struct {
	trace *event.Trace
	gpus  []gpuLead // by group
}

type gpuLead struct {
	hasOperation, hasLaunch bool
	firstStart              int64
	firstLaunch             launchTime
	// smallestDelay is the least time from the start of a launch to that of its operation.
	smallestDelay int64
}

// NewLeads returns the collector of leads.
func NewLeads(p *Pass) *Leads {
	return &Leads{trace: p.Trace, gpus: make([]gpuLead, len(p.Trace.Groups))}
}

// Add implements [Collector].
func (l *Leads) Add(b *event.Batch) {
	for i := range b.Events {
		e := &b.Events[i]
		if !e.Kind.IsOperation() {
			continue
		}
		gpu := &l.gpus[l.trace.Tracks[e.Track].Group]
		launcher := event.Launcher(b.Arrows(i))
		if !gpu.hasOperation {
			gpu.hasOperation, gpu.firstStart, gpu.firstLaunch = true, e.Start, launchTimeOf(launcher)
		}
		if launcher == nil {
			continue
		}
		delay := e.Start - launcher.Start
		if !gpu.hasLaunch || delay < gpu.smallestDelay {
			gpu.hasLaunch, gpu.smallestDelay = true, delay
		}
	}
}

// Finish implements [Collector].
func (*Leads) Finish() {}

// Of returns the part of a step's window that passes before its GPU's first operation.
func (l *Leads) Of(row *StepRow) StepParts {
	gpu := &l.gpus[row.Group]
	end := max(gpu.firstStart, row.Start)
	callStart := min(max(gpu.firstLaunch.start, row.Start), end)
	callEnd := min(max(gpu.firstLaunch.end, callStart), end)
	return StepParts{IdleHost: callStart - row.Start, IdleQueued: end - callStart, IdleLaunch: callEnd - callStart}
}

// ClocksDisagree reports whether some GPU's smallest launch delay is implausible. Then the
// times of launches say nothing of why it was idle.
func (l *Leads) ClocksDisagree() bool {
	return slices.ContainsFunc(l.gpus, func(gpu gpuLead) bool { return time.Duration(gpu.smallestDelay).Abs() > dialect.PlausibleDelay })
}
