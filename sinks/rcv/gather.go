package rcv

import (
	"cmp"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/dialect"
	"github.com/traceconvert/trace-convert/internal/memo"
	"github.com/traceconvert/trace-convert/sinks/internal/listing"
)

// A gatherer makes entries of the events of thread traces.
type gatherer struct {
	entries *entrySorter
	keys    threadTraceKeys
	// classes and states give the decoder's number for a name.
	classes, states *memo.Memo[event.StringID, int64]

	numbers        []int64
	atStart, atEnd dialect.ExtraColumns
}

// threadTraceKeys are the interned names that the thread trace source uses.
type threadTraceKeys struct {
	wave, kernel, recorded, startLag, endLag, atStart, atEnd event.StringID
	record, value, flags, wgp, index                         event.StringID
	onlyStart, onlyEnd, neither                              event.StringID
	otherSIMD, shaderData, hardwareEvent, counterSample      event.StringID
}

func newGatherer(t *event.Trace, entries *entrySorter) *gatherer {
	numbersOf := func(names []string) *memo.Memo[event.StringID, int64] {
		return memo.New(func(id event.StringID) int64 { return dialect.Number(names, t.Strings[id]) })
	}
	return &gatherer{
		entries: entries,
		classes: numbersOf(dialect.InstructionTypes),
		states:  numbersOf(dialect.WaveStates),
		keys: threadTraceKeys{
			wave:          t.Intern(dialect.Wave),
			kernel:        t.Intern(dialect.KernelID),
			recorded:      t.Intern(dialect.Recorded),
			startLag:      t.Intern(dialect.StartRecordLag),
			endLag:        t.Intern(dialect.EndRecordLag),
			atStart:       t.Intern(dialect.AtStart),
			atEnd:         t.Intern(dialect.AtEnd),
			record:        t.Intern(dialect.Record),
			value:         t.Intern(dialect.Value),
			flags:         t.Intern(dialect.Flags),
			wgp:           t.Intern(dialect.WGP),
			index:         t.Intern(dialect.CounterIndex),
			onlyStart:     t.Intern(dialect.OnlyStart),
			onlyEnd:       t.Intern(dialect.OnlyEnd),
			neither:       t.Intern(dialect.Neither),
			otherSIMD:     t.Intern(dialect.OtherSIMD),
			shaderData:    t.Intern(dialect.ShaderData),
			hardwareEvent: t.Intern(dialect.HardwareEvent),
			counterSample: t.Intern(dialect.CounterSample),
		},
	}
}

// find returns the argument with a key, or one that is all zero.
func find(args event.Args, key event.StringID) (arg event.Arg) {
	if !args.Find(key, &arg) {
		return event.Arg{}
	}
	return arg
}

// positionOf returns the position of an event, in the file of its shader engine.
func (p *part) positionOf(unit *event.Unit, e *event.Event) position {
	return position{part: p.index, file: uint32(unit.Engine), time: e.Start + p.shift - p.tables.Offsets[unit.Engine], unit: *unit}
}

func waveFile(wave int64, list int64) uint32 { return uint32(wave*waveLists + list) }

// An arrowEnd is the id of an arrow, and in the lowest bit whether it starts here.
type arrowEnd int64

func (a arrowEnd) id() int64   { return int64(a >> 1) }
func (a arrowEnd) isOut() bool { return a&1 != 0 }

func (g *gatherer) addInstruction(p *part, unit *event.Unit, e *event.Event, d *listing.Details, arrows []event.Arrow) {
	at := p.positionOf(unit, e)
	at.file = waveFile(d.Wave, instructionList)
	g.numbers = append(g.numbers[:0], g.classes.Get(d.Type), d.Stall, e.Duration(), d.Line)
	for i := range arrows {
		if a := &arrows[i]; a.Out {
			g.numbers = append(g.numbers, int64(a.ID<<1|1))
		} else if !a.Unselected {
			g.numbers = append(g.numbers, int64(a.ID<<1))
		}
	}
	g.entries.put(&at, g.numbers...)
}

// add takes any event but an instruction. Those that are derived from others, such as
// pipes and sums, make no entries.
func (g *gatherer) add(p *part, unit *event.Unit, e *event.Event, args event.Args) error {
	k := &g.keys
	in := func(s section) *position {
		at := p.positionOf(unit, e)
		at.section = s
		return &at
	}
	switch {
	case e.Kind == event.WaveState:
		g.addState(p.positionOf(unit, e), find(args, k.wave).Int, g.states.Get(e.Name), e.Duration())
	case e.Kind == event.Wave:
		return g.addWave(p, p.positionOf(unit, e), e.Duration(), args)
	case e.Domain == k.counterSample:
		g.entries.put(in(counterSection), find(args, k.index).Int, int64(e.Value))
	case e.Domain == k.otherSIMD:
		g.entries.put(in(otherSIMDSection), e.Duration(), g.classes.Get(e.Name), find(args, k.wgp).Int)
	case e.Domain == k.shaderData:
		g.entries.put(in(shaderDataSection), find(args, k.value).Int, find(args, k.flags).Int)
	case e.Domain == k.hardwareEvent:
		p.hasEvents = true
		g.entries.putWithText(in(eventSection), nil, find(args, k.record).Text)
	}
	return nil
}

func (g *gatherer) addState(at position, wave, state, cycles int64) {
	at.file = waveFile(wave, stateList)
	at.isLate = cycles > 0
	g.entries.put(&at, state, cycles)
	if state > 0 && state < int64(len(dialect.WaveStates)) && cycles > 0 {
		change := position{part: at.part, section: waveStateSection, file: uint32(state), time: at.time}
		g.entries.put(&change, +1)
		change.time += cycles
		g.entries.put(&change, -1)
	}
}

func (g *gatherer) addWave(p *part, at position, cycles int64, args event.Args) error {
	k := &g.keys
	end := at.time + cycles
	if wave := find(args, k.wave); wave.Key != 0 {
		bounds := at
		bounds.file = waveFile(wave.Int, boundsList)
		g.entries.put(&bounds, end)
	}
	if err := cmp.Or(g.atStart.Read(args, k.atStart), g.atEnd.Read(args, k.atEnd)); err != nil {
		return err
	}
	p.isWide = p.isWide || len(g.atStart)+len(g.atEnd) > 0

	at.section = occupancySection
	opening, closing := at, at
	opening.time += find(args, k.startLag).Int
	closing.time = end + find(args, k.endLag).Int
	opening.isLate = opening.time != closing.time // ends come first, but not a wave's own
	kernel := find(args, k.kernel).Int
	recorded := event.StringID(find(args, k.recorded).Int)
	if recorded != k.neither && recorded != k.onlyEnd {
		g.entries.put(&opening, append([]int64{waveStarts, kernel}, g.atStart...)...)
	}
	if recorded != k.neither && recorded != k.onlyStart {
		g.entries.put(&closing, append([]int64{waveEnds, kernel}, g.atEnd...)...)
	}
	return nil
}

// The values of an occupancy record's column "start".
const waveEnds, waveStarts = 0, 1
