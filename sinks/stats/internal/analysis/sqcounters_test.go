package analysis

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/dialect"
	"github.com/traceconvert/trace-convert/internal/sq"
)

func TestUtilizations(t *testing.T) {
	trace := newTestTrace()
	sample := func(domain, name string, values ...float64) {
		for _, value := range values {
			e := trace.add(event.Counter, name, trace.main, 0, 0)
			e.Domain = trace.Intern(domain)
			e.Value = value
		}
	}
	sample(dialect.CounterSample, "ACTIVE_INST_LDS", 10, 20)
	sample(dialect.CounterSum, "ACTIVE_INST_LDS", 20, 10)
	sample("another domain", "ACTIVE_INST_LDS", 999)
	assert.Empty(t, collect(trace, Split{}, NewSQCounters).Utilizations(0), "there are no busy cycles to divide by")

	sample(dialect.CounterSample, sq.Busy, 100, 100)
	sample(dialect.CounterSum, sq.Busy, 100, 100)
	// An LDS instruction counts twice.
	assert.Equal(t, []Utilization{{Name: "LDS", Total: 30, Percent: 30, PeakPercent: 40}}, collect(trace, Split{}, NewSQCounters).Utilizations(0))
}
