package nvprof

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/memo"
	"github.com/traceconvert/trace-convert/sources/internal/sqlite"
)

// sampleTables are those of values that were read from a GPU now and then.
func (r *reader) sampleTables() []sqlite.Table {
	described := memo.New(describeMetric)
	sampledMetric := func(row *sampledMetricRow) {
		m := described.Get(row.metricID)
		bits, isFloat := m.value(row.Value)
		value := float64(bits)
		if isFloat {
			value = math.Float64frombits(bits)
		}
		r.count(row.sample, m.name, value)
	}
	sampledEvent := func(row *sampledEventRow) {
		r.count(row.sample, fmt.Sprintf("event %d%s", row.ID, row.suffix()), float64(uint64(row.Value)))
	}
	return []sqlite.Table{
		sqlite.Rows(activity+"ENVIRONMENT", r.environment),
		sqlite.Rows(activity+"INSTANTANEOUS_METRIC", sampledMetric),
		sqlite.Rows(activity+"INSTANTANEOUS_METRIC_INSTANCE", sampledMetric),
		sqlite.Rows(activity+"INSTANTANEOUS_EVENT", sampledEvent),
		sqlite.Rows(activity+"INSTANTANEOUS_EVENT_INSTANCE", sampledEvent),
	}
}

type sample struct {
	Timestamp sqlite.NullInt `sql:",required"`
	DeviceID  int64
}

type sampledMetricRow struct {
	sample
	metricID
	Value []byte
}

type sampledEventRow struct {
	sample
	metricID
	Value int64
}

func (r *reader) count(s sample, name string, value float64) {
	r.emit(sqlite.Instant(s.Timestamp), event.Event{
		Kind: event.Counter, Name: r.Intern(name), Value: value,
		Track: r.GroupTrack(r.gpu(s.DeviceID), event.CounterTrack, name),
	})
}

type environmentRow struct {
	sample
	EnvironmentKind int64
	Data            []byte
}

// A gauge is one 32-bit word of an environment sample.
type gauge struct {
	name    string
	divisor float64
}

var gauges = map[int64][]gauge{
	1: {{"SM clock (MHz)", 1}, {"Memory clock (MHz)", 1}, {"PCIe generation", 1}, {"PCIe width", 1}, {"Throttle reasons (bits)", 1}},
	2: {{"Temperature (C)", 1}},
	3: {{"Power (W)", 1000}, {"Power limit (W)", 1000}},
	4: {{"Fan speed (%)", 1}},
}

func (r *reader) environment(row *environmentRow) {
	words := gauges[row.EnvironmentKind]
	if words = words[:min(len(words), len(row.Data)/4)]; len(words) == 0 {
		r.Drop("environment samples of an unknown kind")
	}
	for i, g := range words {
		r.count(row.sample, g.name, float64(binary.LittleEndian.Uint32(row.Data[4*i:]))/g.divisor)
	}
}
