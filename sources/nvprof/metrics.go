package nvprof

import (
	"encoding/binary"
	"fmt"
	"math"
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/memo"
	"github.com/traceconvert/trace-convert/sources/internal/cuda"
	"github.com/traceconvert/trace-convert/sources/internal/sqlite"
)

// metrics holds the measurements of each kernel, by correlation id, as the
// arguments that they will be. They are few, since nvprof replays a kernel to
// take them.
type metrics map[uint64]*kernelMetrics

type kernelMetrics struct {
	args event.Args
	rows int64
	used bool
}

// addRow counts a row of a kernel's, and returns the arguments to add it to.
func (m metrics) addRow(correlation int64) *event.Args {
	id := uint64(cuda.U32(correlation))
	if m[id] == nil {
		m[id] = &kernelMetrics{}
	}
	m[id].rows++
	return &m[id].args
}

func (m metrics) addTo(args *event.Args, correlation uint64) {
	if kernel := m[correlation]; kernel != nil {
		*args = append(*args, kernel.args...)
		kernel.used = true
	}
}

func (m metrics) account(in *event.Input) {
	for _, kernel := range m {
		if !kernel.used {
			in.Skip("metrics of kernels that are not in the profile", kernel.rows)
		}
	}
}

// A metricID is a metric and, if it was measured for each unit of the GPU, the unit.
type metricID struct {
	ID       int64
	Instance sqlite.NullInt
}

func (id metricID) suffix() string {
	if id.Instance == sqlite.Null {
		return ""
	}
	return fmt.Sprintf(" #%d", id.Instance)
}

// A metric is the name and the type of a value, neither of which the file stores.
type metric struct {
	name      string
	valueType string // a word of ids/metrics.txt, or empty
}

var metricUnits = map[string]string{"percent": " (%)", "rate": " (B/s)", "level": " (0-10)"}

func describeMetric(id metricID) metric {
	entry, ok := lookUp(metricNames, id.ID)
	if !ok {
		return metric{name: fmt.Sprintf("metric %d%s (raw bits)", id.ID, id.suffix())}
	}
	name, valueType, _ := strings.Cut(entry, " ")
	return metric{name: name + id.suffix() + metricUnits[valueType], valueType: valueType}
}

// value decodes the metric's 8 bytes: as a float if isFloat, else as an integer.
func (m metric) value(stored []byte) (bits uint64, isFloat bool) {
	bits = word64(stored)
	if m.valueType == "level" {
		bits = uint64(uint32(bits)) // the upper half is junk
	}
	return bits, m.valueType == "float" || m.valueType == "percent"
}

// word64 reads a little-endian integer of up to 8 bytes.
func word64(stored []byte) uint64 {
	var padded [8]byte
	copy(padded[:], stored)
	return binary.LittleEndian.Uint64(padded[:])
}

type metricRow struct {
	metricID
	Value                []byte
	CorrelationID, Flags int64
}

// A hardwareEventRow is a raw count, from nvprof --events. Its name is not stored.
type hardwareEventRow struct {
	metricID
	Value, CorrelationID int64
}

// declareCounter says that the kernels' argument with this name is a counter, and returns its key.
func (r *reader) declareCounter(name string, counter event.KernelCounter) event.StringID {
	if r.Input.KernelCounters == nil {
		r.Input.KernelCounters = map[string]event.KernelCounter{}
	}
	r.Input.KernelCounters[name] = counter
	return r.Intern(name)
}

func (r *reader) metricTables() []sqlite.Table {
	const overflowed, invalid = 1, 2
	r.metrics = metrics{}
	described := memo.New(describeMetric)
	addMetric := func(row *metricRow) {
		m := described.Get(row.metricID)
		args := r.metrics.addRow(row.CorrelationID)
		key := r.declareCounter(m.name, event.KernelCounter{Additive: m.valueType == "count", PerSecond: m.valueType == "rate"})
		switch bits, isFloat := m.value(row.Value); {
		case row.Flags&invalid != 0:
			args.Name(key, r.Intern("invalid"))
		case row.Flags&overflowed != 0:
			args.Name(key, r.Intern("overflowed"))
		case m.valueType == "":
			args.Hex(key, bits)
		case isFloat:
			args.Float(key, math.Float64frombits(bits))
		default:
			args.Uint(key, bits)
		}
	}
	addEvent := func(row *hardwareEventRow) {
		key := r.declareCounter(fmt.Sprintf("event %d%s", row.ID, row.suffix()), event.KernelCounter{Additive: true})
		r.metrics.addRow(row.CorrelationID).Uint(key, uint64(row.Value))
	}
	return []sqlite.Table{
		sqlite.Rows(activity+"METRIC", addMetric),
		sqlite.Rows(activity+"METRIC_INSTANCE", addMetric),
		sqlite.Rows(activity+"EVENT", addEvent),
		sqlite.Rows(activity+"EVENT_INSTANCE", addEvent),
	}
}
