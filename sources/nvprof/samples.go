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
		r.emitSample(row.sample, m.name, value)
	}
	sampledEvent := func(row *sampledEventRow) {
		r.emitSample(row.sample, fmt.Sprintf("event %d%s", row.ID, row.suffix()), float64(uint64(row.Value)))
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

func (r *reader) emitSample(s sample, name string, value float64) {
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

// gauges lists the words of each kind of sample.
var gauges = map[int64][]gauge{
	1: {
		{name: "SM clock (MHz)", divisor: 1},
		{name: "Memory clock (MHz)", divisor: 1},
		{name: "PCIe generation", divisor: 1},
		{name: "PCIe width", divisor: 1},
		{name: "Throttle reasons (bits)", divisor: 1},
	},
	2: {{name: "Temperature (C)", divisor: 1}},
	3: {{name: "Power (W)", divisor: 1000}, {name: "Power limit (W)", divisor: 1000}},
	4: {{name: "Fan speed (%)", divisor: 1}},
}

func (r *reader) environment(row *environmentRow) {
	words := gauges[row.EnvironmentKind]
	words = words[:min(len(words), len(row.Data)/4)]
	if len(words) == 0 {
		r.Drop("environment samples of an unknown kind")
	}
	for i, g := range words {
		r.emitSample(row.sample, g.name, float64(binary.LittleEndian.Uint32(row.Data[4*i:]))/g.divisor)
	}
}
