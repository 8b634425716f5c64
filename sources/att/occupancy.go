package att

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/dialect"
	"github.com/traceconvert/trace-convert/internal/human"
	"github.com/traceconvert/trace-convert/internal/memo"
	"github.com/traceconvert/trace-convert/internal/spill"
)

// A startKey finds a traced wave from its occupancy record. The old layouts keep
// those times in steps of 8.
type startKey struct {
	event.Unit
	eighth int64
}

// survey returns the compute units that ran waves, in order, and finds the traced ones.
func (d *dispatch) survey() ([]event.Unit, error) {
	starts := map[startKey]bool{}
	for _, w := range d.waves {
		starts[startKey{w.Unit, w.begin >> 3}] = true
	}
	votes := map[event.Unit]int{}
	err := d.eachOccupancy(func(o *occupancy) {
		key, vote := startKey{o.Unit, o.time >> 3}, 0
		if key.CU = event.NoUnit; o.start && starts[key] {
			vote = 1
		}
		votes[computeUnit(o.Engine, o.CU)] += vote
	})
	units := slices.SortedFunc(maps.Keys(votes), compareUnits)
	d.tracedCU = map[int]int{}
	for _, u := range units {
		if votes[u] > votes[computeUnit(u.Engine, d.tracedCU[u.Engine])] {
			d.tracedCU[u.Engine] = u.CU
		}
	}
	return units, err
}

// A pairing makes waves of occupancy records.
type pairing struct {
	*dispatch
	running  map[event.Unit]*occupancy
	numbers  map[startKey]int // of the traced waves
	matched  []bool           // by number: the wave has been emitted
	changes  *spill.Sorter[change]
	unclosed int64
}

// A change is a wave's start or end, as the counters of resident waves see it.
type change struct {
	time, kernel int64
	engine, by   int
}

// emitOccupancy emits every wave, and the number of resident waves over time.
func (d *dispatch) emitOccupancy() error {
	p := &pairing{dispatch: d, running: map[event.Unit]*occupancy{}, numbers: map[startKey]int{}, matched: make([]bool, len(d.traced))}
	p.changes = spill.New(d.env.Budget, func(c *change) spill.Key { return spill.Key{Hi: spill.Signed(c.time)} })
	defer p.changes.Close()
	for number, w := range d.traced {
		p.numbers[startKey{w.Unit, w.begin >> 3}] = number
	}
	if err := d.eachOccupancy(p.take); err != nil {
		return err
	}
	for _, unit := range slices.SortedFunc(maps.Keys(p.running), compareUnits) {
		if start := p.running[unit]; start.start {
			p.emitWave(start, nil, start.time)
		}
	}
	for number, w := range d.traced {
		if !p.matched[number] {
			d.Args.Int(d.keys.wave, int64(number))
			d.Args.Name(d.Intern(dialect.Recorded), d.Intern(dialect.Neither))
			d.emitSlice(event.Event{Kind: event.Wave, Track: d.rows.slot(w.Unit, waveRow), Name: d.Intern("wave")}, w.Engine, w.begin, w.end)
		}
	}
	if p.unclosed > 0 {
		d.Input.Warn("%s began and never ended, so the trace was cut or lost data; a larger --att-buffer-size may help", human.Plural(p.unclosed, "wave"))
	}
	return p.emitResidents()
}

func compareUnits(a, b event.Unit) int {
	return cmp.Or(cmp.Compare(a.Engine, b.Engine), cmp.Compare(a.CU, b.CU), cmp.Compare(a.SIMD, b.SIMD), cmp.Compare(a.Slot, b.Slot))
}

func (p *pairing) take(o *occupancy) {
	held := p.running[o.Unit]
	if held == nil {
		held = new(occupancy)
		p.running[o.Unit] = held
	}
	switch {
	case held.start && o.start:
		p.emitWave(held, nil, o.time)
	case held.start:
		p.emitWave(held, o, o.time)
	case !o.start:
		p.emitWave(nil, o, o.time)
	}
	*held = occupancy{o.Unit, o.time, o.kernel, o.start, append(held.more[:0], o.more...)}
}

// emitWave emits the wave between two records, of which one may be missing.
func (p *pairing) emitWave(start, end *occupancy, until int64) {
	known := cmp.Or(start, end)
	e := event.Event{Kind: event.Wave, Track: p.rows.slot(known.Unit, waveRow), Name: p.Intern(p.kernelName(known.kernel))}
	from, to := known.time, until
	p.Args.Int(p.Intern(dialect.KernelID), known.kernel)
	if start == nil {
		p.Args.Name(p.Intern(dialect.Recorded), p.Intern(dialect.OnlyEnd))
	} else if len(start.more) > 0 {
		p.Args.JSON(p.Intern(dialect.AtStart), start.more)
	}
	if end == nil {
		p.Args.Name(p.Intern(dialect.Recorded), p.Intern(dialect.OnlyStart))
		e.Flags, p.unclosed = event.Unclosed, p.unclosed+1
	} else if len(end.more) > 0 {
		p.Args.JSON(p.Intern(dialect.AtEnd), end.more)
	}
	if number, traced := p.numbers[startKey{known.Unit, from >> 3}]; traced && start != nil && !p.matched[number] {
		w := &p.traced[number]
		if p.Args.Int(p.keys.wave, int64(number)); from != w.begin {
			p.Args.Int(p.Intern(dialect.StartRecordLag), from-w.begin)
		}
		if end != nil && to != w.end {
			p.Args.Int(p.Intern(dialect.EndRecordLag), to-w.end)
		}
		from, to, p.matched[number] = w.begin, w.end, true
	}
	p.emitSlice(e, known.Engine, from, to)

	if start != nil {
		p.changes.Put(change{p.clock(known.Engine, start.time), known.kernel, known.Engine, +1})
		if end != nil {
			p.changes.Put(change{p.clock(known.Engine, end.time), known.kernel, known.Engine, -1})
		}
	}
}

func (d *dispatch) kernelName(id int64) string {
	if name := d.tables.Kernels[id]; name != "" {
		return name
	}
	return "kernel_" + strconv.FormatInt(id, 10)
}

func (p *pairing) emitResidents() error {
	group, name := p.rows.group(occupancyGroup), p.Intern("waves")
	sums := curves{dispatch: p.dispatch}
	engines := memo.New(func(engine int) *curve {
		track := p.rows.track(group, event.CounterTrack, fmt.Sprintf("SE%d", engine), engineUnit(engine), engine)
		return &curve{Event: event.Event{Track: track, Name: name}}
	})
	kernels := memo.New(func(id int64) *curve {
		track := p.GroupTrack(group, event.CounterTrack, fmt.Sprintf("%d-%s", id, p.kernelName(id)))
		p.Tracks[track].ID = math.MaxInt32 + id
		return &curve{Event: event.Event{Track: track, Name: name}}
	})
	for c, _ := p.changes.Next(); c != nil; c, _ = p.changes.Next() {
		sums.add(engines.Get(c.engine), c.time, float64(c.by))
		sums.add(kernels.Get(c.kernel), c.time, float64(c.by))
	}
	sums.flush()
	return p.changes.Close()
}
