package nvprof

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/memo"
	"github.com/traceconvert/trace-convert/sources/internal/cuda"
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

// gauges lists the 32-bit words of each kind of environment sample.
var gauges = map[int64][]cuda.Gauge{
	1: slices.Concat(cuda.ClockGauges, []cuda.Gauge{
		{Name: "PCIe generation", Divisor: 1},
		{Name: "PCIe width", Divisor: 1},
		{Name: "Throttle reasons (bits)", Divisor: 1},
	}),
	2: cuda.TemperatureGauges,
	3: cuda.PowerGauges,
	4: cuda.FanGauges,
}

func (r *reader) environment(row *environmentRow) {
	words := gauges[row.EnvironmentKind]
	words = words[:min(len(words), len(row.Data)/4)]
	if len(words) == 0 {
		r.Drop("environment samples of an unknown kind")
	}
	for i, g := range words {
		r.emitSample(row.sample, g.Name, float64(binary.LittleEndian.Uint32(row.Data[4*i:]))/g.Divisor)
	}
}
