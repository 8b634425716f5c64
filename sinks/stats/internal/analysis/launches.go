package analysis

import (
	"cmp"
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
)

// A LaunchRow has the times around the launches of one kernel.
type LaunchRow struct {
	Key
	// Call has the durations of the calls.
	Call Distribution
	// Delay has the times from the call's start to the kernel's.
	Delay Distribution
	// Queue has those from the call's end, as NVIDIA counts. A kernel that starts
	// sooner has none.
	Queue Distribution
}

// Launches collects, for each kernel, the time of its calls and the wait until it ran.
type Launches struct {
	sites *Sites
	names KernelNames
	index rowIndex[LaunchRow]
}

// NewLaunches returns the collector of launches.
func NewLaunches(p *Pass) *Launches { return &Launches{sites: p.EventSites, names: p.KernelNames} }

// Add implements [Collector].
func (l *Launches) Add(b *event.Batch) {
	for i := range b.Events {
		e := &b.Events[i]
		if e.Kind != event.Kernel || !isSelected(e) {
			continue
		}
		if call := event.Launcher(b.Arrows(i)); call != nil && call.Kind == event.API {
			l.addLaunch(e, call, l.sites.ofEvent(b, i))
		}
	}
}

func (l *Launches) addLaunch(kernel *event.Event, call *event.Arrow, site SiteID) {
	key := Key{Name: l.names.Readable(kernel.Name), Site: site}
	row, isNew := l.index.get(key)
	if isNew {
		row.Key = key
	}
	row.Call.Add(call.End - call.Start)
	row.Delay.Add(kernel.Start - call.Start)
	if kernel.Start >= call.End {
		row.Queue.Add(kernel.Start - call.End)
	}
}

// Finish implements [Collector].
func (l *Launches) Finish() {
	slices.SortStableFunc(l.index.rows, func(a, b *LaunchRow) int { return cmp.Compare(b.Call.Total, a.Call.Total) })
}

// Rows returns the rows, the largest total time of calls first.
func (l *Launches) Rows() []*LaunchRow { return l.index.rows }
