package analysis

import (
	"cmp"
	"math"
	"math/big"
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
)

// counterPrecision is the number of bits that hold any sum of 64-bit integers exactly.
const counterPrecision = 128

// A CounterRow has the values that one counter took in the runs of one kernel.
type CounterRow struct {
	// Key names the kernel.
	Key
	Counter event.StringID
	// Count is the number of values. Unusable is that of the measurements which gave no number.
	Count, Unusable int64

	isAdditive     bool
	sum, low, high big.Float
	// For a rate, time is the sum of the runs' durations, and amount that of each rate times its duration.
	time   int64
	amount big.Float
}

// Min returns the least value, or nil if there is none.
func (r *CounterRow) Min() *big.Float { return r.ifCounted(&r.low) }

// Max returns the greatest value, or nil if there is none.
func (r *CounterRow) Max() *big.Float { return r.ifCounted(&r.high) }

// Mean returns the mean, or nil if there is no value. All runs weigh the same, except that a
// rate is the whole amount over the whole time, as in nvprof's summary.
func (r *CounterRow) Mean() *big.Float {
	switch {
	case r.Count == 0:
		return nil
	case r.time > 0:
		return new(big.Float).Quo(&r.amount, new(big.Float).SetInt64(r.time))
	}
	return new(big.Float).Quo(&r.sum, new(big.Float).SetInt64(r.Count))
}

// Total returns the sum of the values. It is nil if there are none, or they are not known to add up.
func (r *CounterRow) Total() *big.Float {
	if !r.isAdditive {
		return nil
	}
	return r.ifCounted(&r.sum)
}

func (r *CounterRow) ifCounted(x *big.Float) *big.Float {
	if r.Count == 0 {
		return nil
	}
	return x
}

func (r *CounterRow) add(value *big.Float) {
	if r.Count == 0 || value.Cmp(&r.low) < 0 {
		r.low.Copy(value)
	}
	if r.Count == 0 || value.Cmp(&r.high) > 0 {
		r.high.Copy(value)
	}
	r.sum.Add(&r.sum, value)
	r.Count++
}

// weigh adds a rate that held for a duration to the mean.
func (r *CounterRow) weigh(rate *big.Float, duration int64) {
	r.amount.Add(&r.amount, new(big.Float).Mul(rate, new(big.Float).SetInt64(duration)))
	r.time += duration
}

// A countedKernel has the rows of one kernel.
type countedKernel struct {
	time      int64 // of its runs
	rows      []*CounterRow
	byCounter map[event.StringID]*CounterRow
}

// Counters collects the hardware counters and metrics of each kernel.
type Counters struct {
	trace *event.Trace
	sites *Sites
	names KernelNames
	// isIdle says that no input has counters, so that no event needs a look.
	isIdle  bool
	kernels rowIndex[countedKernel]
	value   big.Float // the one at hand
	rows    []*CounterRow
}

// HasCounters reports whether any input declares counters of kernels.
func HasCounters(t *event.Trace) bool {
	return slices.ContainsFunc(t.Inputs, func(in *event.Input) bool { return len(in.KernelCounters) > 0 })
}

// NewCounters returns the collector of counters.
func NewCounters(p *Pass) *Counters {
	c := &Counters{trace: p.Trace, sites: p.EventSites, names: p.KernelNames, isIdle: !HasCounters(p.Trace)}
	c.value.SetPrec(counterPrecision)
	return c
}

// Add implements [Collector].
func (c *Counters) Add(b *event.Batch) {
	if c.isIdle {
		return
	}
	for i := range b.Events {
		e := &b.Events[i]
		if e.Kind != event.Kernel || !isSelected(e) {
			continue
		}
		if in := c.trace.Processes[c.trace.Tracks[e.Track].Process].Input; in != nil && len(in.KernelCounters) > 0 {
			c.addRun(b, i, in.KernelCounters)
		}
	}
}

// addRun adds the counters of the kernel that is the i-th event of a batch.
func (c *Counters) addRun(b *event.Batch, i int, declared map[string]event.KernelCounter) {
	e := &b.Events[i]
	key := Key{Name: c.names.Readable(e.Name), Site: c.sites.ofEvent(b, i)}
	kernel, isNew := c.kernels.get(key)
	if isNew {
		kernel.byCounter = map[event.StringID]*CounterRow{}
	}
	kernel.time += e.End - e.Start

	var arg event.Arg
	for args := b.Args(i); len(args) > 0; {
		args = args.Next(&arg)
		counter, isCounter := declared[c.trace.Strings[arg.Key]]
		if !isCounter {
			continue
		}
		row := kernel.byCounter[arg.Key]
		if row == nil {
			row = &CounterRow{Key: key, Counter: arg.Key, isAdditive: true}
			kernel.byCounter[arg.Key] = row
			kernel.rows = append(kernel.rows, row)
		}
		row.isAdditive = row.isAdditive && counter.Additive
		value := c.numberOf(&arg)
		if value == nil {
			row.Unusable++
			continue
		}
		row.add(value)
		if counter.PerSecond {
			row.weigh(value, e.End-e.Start)
		}
	}
}

// numberOf returns an argument's number, which lasts until the next call, or nil if it has none.
func (c *Counters) numberOf(arg *event.Arg) *big.Float {
	switch {
	case arg.Type == event.IntArg:
		return c.value.SetInt64(arg.Int)
	case arg.Type == event.UintArg:
		return c.value.SetUint64(uint64(arg.Int))
	case arg.Type == event.FloatArg && !math.IsNaN(arg.Float) && !math.IsInf(arg.Float, 0):
		return c.value.SetFloat64(arg.Float)
	}
	return nil
}

// Finish implements [Collector].
func (c *Counters) Finish() {
	slices.SortStableFunc(c.kernels.rows, func(a, b *countedKernel) int { return cmp.Compare(b.time, a.time) })
	for _, kernel := range c.kernels.rows {
		c.rows = append(c.rows, kernel.rows...)
	}
}

// Rows returns the rows, those of the kernel that ran the longest first. A kernel's counters
// are in the profiler's order.
func (c *Counters) Rows() []*CounterRow { return c.rows }
