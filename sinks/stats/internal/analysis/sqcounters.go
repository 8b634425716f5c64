package analysis

import (
	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/dialect"
	"github.com/traceconvert/trace-convert/internal/sq"
)

// A Utilization says how much of its time a part of the GPU was in use.
type Utilization struct {
	Name string
	// Total is the sum of the part's counter.
	Total                int64
	Percent, PeakPercent float64
}

// A counterTotal sums up one SQ counter of one process.
type counterTotal struct {
	name event.StringID
	sum  float64 // of the values of all compute units
	peak float64 // of the sums over the compute units
}

// SQCounters collects the SQ counters of a thread trace.
type SQCounters struct {
	trace                   *event.Trace
	sampleDomain, sumDomain event.StringID
	// byProcess has short lists, as the hardware samples only a few counters at once.
	byProcess [][]counterTotal
}

// NewSQCounters returns the collector of SQ counters.
func NewSQCounters(p *Pass) *SQCounters {
	t := p.Trace
	return &SQCounters{
		trace:        t,
		sampleDomain: t.Intern(dialect.CounterSample),
		sumDomain:    t.Intern(dialect.CounterSum),
		byProcess:    make([][]counterTotal, len(t.Processes)),
	}
}

// Add implements [Collector].
func (c *SQCounters) Add(b *event.Batch) {
	for i := range b.Events {
		e := &b.Events[i]
		if e.Domain != c.sampleDomain && e.Domain != c.sumDomain || !isSelected(e) {
			continue
		}
		total := c.totalOf(e)
		if e.Domain == c.sampleDomain {
			total.sum += e.Value
		} else {
			total.peak = max(total.peak, e.Value)
		}
	}
}

func (c *SQCounters) totalOf(e *event.Event) *counterTotal {
	process := c.trace.Tracks[e.Track].Process
	totals := c.byProcess[process]
	for i := range totals {
		if totals[i].name == e.Name {
			return &totals[i]
		}
	}
	c.byProcess[process] = append(totals, counterTotal{name: e.Name})
	return &c.byProcess[process][len(totals)]
}

// Finish implements [Collector].
func (*SQCounters) Finish() {}

// Utilizations returns those that a process's counters allow to be worked out.
func (c *SQCounters) Utilizations(process event.ProcessID) []Utilization {
	byName := map[string]counterTotal{}
	for _, total := range c.byProcess[process] {
		byName[c.trace.Strings[total.name]] = total
	}
	busy := byName[sq.Busy]
	var list []Utilization
	for _, u := range sq.Utilizations {
		if counter, ok := byName[u.Counter]; ok && busy.sum > 0 {
			list = append(list, Utilization{
				Name:        u.Name,
				Total:       int64(counter.sum),
				Percent:     u.Percent(counter.sum, busy.sum),
				PeakPercent: u.Percent(counter.peak, busy.peak),
			})
		}
	}
	return list
}
