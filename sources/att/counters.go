package att

import (
	"fmt"
	"math"
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/dialect"
	"github.com/traceconvert/trace-convert/internal/memo"
	"github.com/traceconvert/trace-convert/internal/spill"
	"github.com/traceconvert/trace-convert/internal/sq"
)

// A bankKey is four counters of one compute unit.
type bankKey struct {
	engine, cu int
	bank       int64
}

// A bankChange is what one bank adds to the sums over all compute units.
type bankChange struct {
	time, bank int64
	by         [4]int64
}

// counterName returns the name of the i-th counter of a bank, and whether it has one.
func (d *dispatch) counterName(bank int64, i int) (name string, named bool) {
	if bank >= 0 && bank < math.MaxInt32 && 4*bank+int64(i) < int64(len(d.tables.Counters)) {
		return sq.Short(d.tables.Counters[4*bank+int64(i)]), true
	}
	return fmt.Sprintf("counter %d", 4*bank+int64(i)), false
}

// measureSamples returns the sampling interval, and the sum over the compute units of
// the most busy cycles that each had in an interval.
func (d *dispatch) measureSamples() (interval int64, capacity float64, err error) {
	const shortest, longest = 32, 4096
	busy := slices.IndexFunc(d.tables.Counters, func(name string) bool { return sq.Short(name) == sq.Busy })
	last, peaks := map[bankKey]int64{}, map[bankKey]int64{}
	interval = longest
	err = d.eachSample(func(s *sample) {
		key := bankKey{s.engine, s.cu, s.bank}
		if before, seen := last[key]; seen && s.time-before >= shortest {
			interval = min(interval, s.time-before)
		}
		if last[key] = s.time; busy >= 0 && s.bank == int64(busy/4) {
			peaks[key] = max(peaks[key], s.values[busy%4])
		}
	})
	for _, peak := range peaks {
		capacity += float64(peak)
	}
	return interval, capacity, err
}

// A bank is the latest sample of four counters, and their rows.
type bank struct {
	sample
	tracks [4]event.TrackID
	names  [4]event.StringID
	named  [4]bool
}

// emitCounters emits each compute unit's SQ counters, their sums, and utilizations.
func (d *dispatch) emitCounters() error {
	interval, capacity, err := d.measureSamples()
	if err != nil {
		return err
	}
	changes := spill.New(d.env.Budget, func(c *bankChange) spill.Key { return spill.Key{Hi: spill.Signed(c.time)} })
	defer changes.Close()
	index, sampled := d.Intern(dialect.CounterIndex), d.Intern(dialect.CounterSample)
	set := func(b *bank, cycle int64, values [4]int64, domain event.StringID) {
		c := bankChange{time: d.clock(b.engine, cycle), bank: b.bank}
		for i, value := range values {
			if c.by[i] = value - b.values[i]; b.named[i] || value != 0 || c.by[i] != 0 {
				d.Args.Int(index, 4*b.bank+int64(i))
				d.emitValue(event.Event{Track: b.tracks[i], Name: b.names[i], Domain: domain}, c.time, float64(value))
			}
		}
		b.time, b.values = cycle, values
		changes.Put(c)
	}
	// The hardware sends no sample for an interval in which it counted nothing.
	fallSilent := func(b *bank) { set(b, b.time+interval, [4]int64{}, 0) }

	var banks []*bank
	bankOf := memo.New(func(key bankKey) *bank {
		banks = append(banks, d.newBank(key))
		return banks[len(banks)-1]
	})
	err = d.eachSample(func(s *sample) {
		b := bankOf.Get(bankKey{s.engine, s.cu, s.bank})
		if b.values != [4]int64{} && s.time-b.time > interval*3/2 {
			fallSilent(b)
		}
		set(b, s.time, s.values, sampled)
	})
	if err != nil {
		return err
	}
	for _, b := range banks {
		fallSilent(b)
	}
	return d.emitSums(changes, capacity)
}

func (d *dispatch) newBank(key bankKey) *bank {
	b, unit := &bank{sample: sample{engine: key.engine, cu: key.cu, bank: key.bank}}, computeUnit(key.engine, key.cu)
	for i := range b.tracks {
		name, named := d.counterName(key.bank, i)
		b.names[i], b.named[i] = d.Intern(name), named
		b.tracks[i] = d.rows.track(d.rows.computeUnit(unit), event.CounterTrack, name, unit, 4*int(key.bank)+i)
	}
	return b
}

func (d *dispatch) emitSums(changes *spill.Sorter[bankChange], capacity float64) error {
	group := d.rows.group(countersGroup)
	counter := func(name string) event.Event {
		return event.Event{Track: d.GroupTrack(group, event.CounterTrack, name), Name: d.Intern(name)}
	}
	byName, byIndex := map[string]*curve{}, make([]*curve, len(d.tables.Counters))
	for i, name := range d.tables.Counters {
		byIndex[i] = &curve{Event: counter(sq.Short(name))}
		byIndex[i].Domain, byName[sq.Short(name)] = d.Intern(dialect.CounterSum), byIndex[i]
	}
	sums, percent := curves{dispatch: d}, map[string]float64{}
	sums.flushed = func() {
		for _, u := range sq.Utilizations {
			if c := byName[u.Counter]; c != nil && capacity > 0 {
				percent[u.Name] = u.Percent(c.Value, capacity)
				d.emitValue(counter(u.Name+"_util"), sums.time, percent[u.Name])
			}
		}
		if len(percent) > 0 {
			d.emitValue(counter("GPUutil"), sums.time, sq.Overall(percent))
		}
	}
	for c, _ := changes.Next(); c != nil; c, _ = changes.Next() {
		for i, by := range c.by {
			if _, named := d.counterName(c.bank, i); named {
				sums.add(byIndex[4*c.bank+int64(i)], c.time, float64(by))
			}
		}
	}
	sums.flush()
	return changes.Close()
}
