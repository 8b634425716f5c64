package emit

import (
	"fmt"
	"math"
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/dialect"
	"github.com/traceconvert/trace-convert/internal/memo"
	"github.com/traceconvert/trace-convert/internal/spill"
	"github.com/traceconvert/trace-convert/internal/sq"
	"github.com/traceconvert/trace-convert/sources/att/internal/capture"
)

type bankValues = [capture.BankSize]int64

// A bankKey is four counters of one compute unit.
type bankKey struct {
	engine, cu int
	bank       int64
}

func bankKeyOf(s *capture.CounterSample) bankKey {
	return bankKey{engine: s.Engine, cu: s.CU, bank: s.Bank}
}

// A bankChange is what one bank adds to the sums over all compute units.
type bankChange struct {
	time, bank int64
	by         bankValues
}

func bankChangeKey(c *bankChange) spill.Key { return spill.Key{Hi: spill.Signed(c.time)} }

// counterIndex returns the place of a bank's i-th counter among the names, and whether it has one.
func counterIndex(names []string, bank int64, i int) (index int64, isNamed bool) {
	index = capture.BankSize*bank + int64(i)
	return index, bank >= 0 && bank < math.MaxInt32 && index < int64(len(names))
}

// emitCounters emits each compute unit's SQ counters, their sums, and utilizations.
func emitCounters(out *output, c *capture.Capture, budget *spill.Budget) error {
	interval, capacity, err := measureSamples(c)
	if err != nil {
		return err
	}
	units := &unitCounters{
		out:      out,
		names:    c.Tables.Counters,
		interval: interval,
		index:    out.Intern(dialect.CounterIndex),
		changes:  spill.New(budget, bankChangeKey),
	}
	defer units.changes.Close()
	if err := units.emit(c); err != nil {
		return err
	}
	emitSums(out, c.Tables.Counters, units.changes, capacity)
	return units.changes.Close()
}

// measureSamples returns the sampling interval, and the sum over the compute units of
// the most busy cycles that each had in an interval.
func measureSamples(c *capture.Capture) (interval int64, capacity float64, err error) {
	const shortest, longest = 32, 4096
	busy := slices.IndexFunc(c.Tables.Counters, func(name string) bool { return sq.Short(name) == sq.Busy })
	latest, peaks := map[bankKey]int64{}, map[bankKey]int64{}
	interval = longest
	err = c.EachCounterSample(func(s *capture.CounterSample) {
		key := bankKeyOf(s)
		if before, seen := latest[key]; seen && s.Time-before >= shortest {
			interval = min(interval, s.Time-before)
		}
		latest[key] = s.Time
		if busy >= 0 && s.Bank == int64(busy/capture.BankSize) {
			peaks[key] = max(peaks[key], s.Values[busy%capture.BankSize])
		}
	})
	for _, peak := range peaks {
		capacity += float64(peak)
	}
	return interval, capacity, err
}

// unitCounters emits the counters of each compute unit, and sorts their changes.
type unitCounters struct {
	out      *output
	names    []string
	interval int64
	index    event.StringID // the name of the argument
	banks    []*bank
	changes  *spill.Sorter[bankChange]
}

// A bank is the latest sample of four counters, and their tracks.
type bank struct {
	bankKey
	time     int64
	values   bankValues
	counters [capture.BankSize]event.Event
}

func (u *unitCounters) emit(c *capture.Capture) error {
	sampled := u.out.Intern(dialect.CounterSample)
	banks := memo.New(u.addBank)
	err := c.EachCounterSample(func(s *capture.CounterSample) {
		b := banks.Get(bankKeyOf(s))
		if b.values != (bankValues{}) && s.Time-b.time > u.interval*3/2 {
			u.reset(b)
		}
		u.set(b, s.Time, s.Values, sampled)
	})
	if err != nil {
		return err
	}
	for _, b := range u.banks {
		u.reset(b)
	}
	return nil
}

func (u *unitCounters) addBank(key bankKey) *bank {
	b := &bank{bankKey: key}
	unit := capture.ComputeUnit(key.engine, key.cu)
	for i := range b.counters {
		index, isNamed := counterIndex(u.names, key.bank, i)
		name := fmt.Sprintf("counter %d", index)
		if isNamed {
			name = sq.Short(u.names[index])
		}
		b.counters[i].Name = u.out.Intern(name)
		b.counters[i].Track = u.out.layout.track(u.out.layout.computeUnitGroup(unit), event.CounterTrack, name, unit, int(index))
	}
	u.banks = append(u.banks, b)
	return b
}

// reset sets a bank to zero after its latest interval, since the hardware sends no
// sample for an interval in which it counted nothing.
func (u *unitCounters) reset(b *bank) { u.set(b, b.time+u.interval, bankValues{}, 0) }

func (u *unitCounters) set(b *bank, cycle int64, values bankValues, domain event.StringID) {
	change := bankChange{time: u.out.clocks.Get(b.engine).Time(cycle), bank: b.bank}
	for i, value := range values {
		change.by[i] = value - b.values[i]
		if index, isNamed := counterIndex(u.names, b.bank, i); isNamed || value != 0 || change.by[i] != 0 {
			e := b.counters[i]
			e.Domain = domain
			u.out.Args.Int(u.index, index)
			u.out.emitValue(e, change.time, float64(value))
		}
	}
	b.time = cycle
	b.values = values
	u.changes.Put(change)
}

// emitSums emits each named counter summed over the compute units, and the utilizations.
func emitSums(out *output, names []string, changes *spill.Sorter[bankChange], capacity float64) {
	group := out.layout.group(countersGroup)
	counters := memo.New(func(name string) event.Event {
		return event.Event{Track: out.GroupTrack(group, event.CounterTrack, name), Name: out.Intern(name)}
	})
	byName, byIndex := map[string]*curve{}, make([]*curve, len(names))
	for i, name := range names {
		c := &curve{Event: counters.Get(sq.Short(name))}
		c.Domain = out.Intern(dialect.CounterSum)
		byIndex[i] = c
		byName[sq.Short(name)] = c
	}
	sums := curveSet{out: out}
	percent := map[string]float64{}
	sums.flushed = func() {
		for _, u := range sq.Utilizations {
			if c := byName[u.Counter]; c != nil && capacity > 0 {
				percent[u.Name] = u.Percent(c.Value, capacity)
				out.emitValue(counters.Get(u.Name+"_util"), sums.time, percent[u.Name])
			}
		}
		if len(percent) > 0 {
			out.emitValue(counters.Get("GPUutil"), sums.time, sq.Overall(percent))
		}
	}
	for c, _ := changes.Next(); c != nil; c, _ = changes.Next() {
		for i, by := range c.by {
			if index, isNamed := counterIndex(names, c.bank, i); isNamed {
				sums.add(byIndex[index], c.time, float64(by))
			}
		}
	}
	sums.flush()
}
