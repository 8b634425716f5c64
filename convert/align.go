package convert

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/dialect"
	"github.com/traceconvert/trace-convert/internal/fault"
)

// An Alignment says how inputs are placed on one axis. The zero value keeps the
// recorded times where the inputs share a clock, and otherwise aligns their starts.
type Alignment struct {
	// At most one of the first three is set.
	Clock bool   // keep the recorded times
	Start bool   // let each input's first event coincide
	Range string // let each input's first range of this name start together
	// GPUs moves each GPU whose clock is wrong back to its launches.
	GPUs bool
}

// align moves inputs and GPUs as the job asks, and then fixes the origin.
func (p *pipeline) align() error {
	nameProcesses(p.trace)
	m := mover{pipeline: p, before: p.extents, byTrack: make([]int64, len(p.trace.Tracks)), byGPU: make([]int64, len(p.trace.Groups))}
	if p.job.Align.GPUs {
		m.byGPU = p.clocks.corrections()
	} else {
		p.clocksDoubted = p.clocks.warn()
	}
	m.moveTracks(func(id event.TrackID) int64 {
		if track := &p.trace.Tracks[id]; p.census.tracks[id].onGPU || track.Role == event.RangesTrack {
			return m.byGPU[track.Group]
		}
		return 0
	})
	if err := p.shiftInputs(); err != nil {
		return err
	}
	m.moveTracks(func(id event.TrackID) int64 { return p.inputOf(id).Shift })
	m.moveLandmarks()
	p.census.measure(p.trace)
	return m.moveEvents()
}

// shiftInputs sets each input's Shift. The earliest input stays where it is.
func (p *pipeline) shiftInputs() error {
	anchors := map[*event.Input]int64{}
	switch how := p.job.Align; {
	case how.Range != "":
		for process, marks := range p.landmarks.named(how.Range) {
			in := p.trace.Processes[process].Input
			if at, seen := anchors[in]; !seen || marks[0].times.start < at {
				anchors[in] = marks[0].times.start
			}
		}
		for _, in := range p.trace.Inputs {
			_, anchored := anchors[in]
			if _, filled := p.extents[in]; filled && !anchored {
				return fault.In(in.Path, p.landmarks.missing(how.Range))
			}
		}
	case how.Clock || !how.Start && p.sharesClock():
	default:
		for in, e := range p.extents {
			anchors[in] = e.start
		}
	}
	first := int64(math.MaxInt64)
	for _, at := range anchors {
		first = min(first, at)
	}
	for in, at := range anchors {
		in.Shift = first - at
	}
	return nil
}

// sharesClock reports whether the inputs' times can be compared, and warns if not.
func (p *pipeline) sharesClock() bool {
	if len(p.extents) < 2 {
		return true
	}
	clocks, hosts, starts := map[event.Clock]bool{}, map[event.StringID]bool{}, noExtent
	for _, process := range p.trace.Processes {
		if e, filled := p.extents[process.Input]; filled {
			clocks[process.Input.Clock], starts = true, starts.with(extent{e.start, e.start})
			if process.Host != 0 && process.Input.Clock != event.UnixClock {
				hosts[process.Host] = true
			}
		}
	}
	var reason string
	switch apart := time.Duration(starts.end - starts.start); {
	case clocks[event.CycleClock]:
		p.trace.Notes = append(p.trace.Notes, "each dispatch counts cycles from an origin of its own, so all start at 0; --clock auto places them in real time")
		return false
	case len(clocks) > 1 || clocks[event.UnknownClock]:
		reason = "the inputs' clocks cannot be compared"
	case len(hosts) > 1:
		reason = "the inputs count from the boots of different hosts"
	case apart > time.Hour:
		reason = fmt.Sprintf("the inputs begin %s apart", apart.Round(time.Minute))
	default:
		return true
	}
	p.trace.Warnings = append(p.trace.Warnings, reason+", so each starts at 0; --align clock keeps the recorded times, and --align range:NAME lines up a range")
	return false
}

// A mover adds to the times of tracks.
type mover struct {
	*pipeline
	before         map[*event.Input]extent
	byTrack, byGPU []int64
}

func (m *mover) moveTracks(by func(event.TrackID) int64) {
	for id := range m.census.tracks {
		track, move := &m.census.tracks[id], by(event.TrackID(id))
		track.all, track.core = track.all.moved(move), track.core.moved(move)
		m.byTrack[id] += move
	}
	m.extents = m.census.extents(m.trace)
}

func (m *mover) moveLandmarks() {
	for _, list := range m.landmarks.found {
		for i := range list {
			mark := &list[i]
			mark.times = mark.times.moved(m.byTrack[mark.track])
			for j := range mark.work {
				w := &mark.work[j]
				move := m.byGPU[w.Site] + m.inputOf(mark.track).Shift
				w.Start, w.End = w.Start+move, w.End+move
			}
		}
	}
}

// moveEvents sorts the events once more. Only a job that moves any pays for this.
func (m *mover) moveEvents() error {
	if !slices.ContainsFunc(m.byTrack, func(move int64) bool { return move != 0 }) {
		return nil
	}
	unmoved := m.ordered
	m.ordered = newQueue(m.budget, byTime)
	defer unmoved.Close()
	var it item
	var args event.Args
	delay := m.trace.Intern(dialect.LaunchDelay)
	for n := 0; unmoved.pop(&it); n++ {
		if it.Flags.Has(event.DelayStated) && m.byGPU[m.gpuOf(it.Track)] != 0 {
			args = args[:0]
			args.AppendWithout(it.args, delay)
			it.args, it.Flags = args, it.Flags&^event.DelayStated
		}
		it.Start, it.End = m.move(it.Track, it.Start, it.End, it.Flags.Has(event.Unclosed))
		for i := range it.arrows {
			a := &it.arrows[i]
			a.Start, a.End = m.move(a.Track, a.Start, a.End, a.Unclosed)
		}
		if m.ordered.push(&it); n%progressInterval == 0 {
			if err := cmp.Or(m.err(), m.progress.step(0, 0)); err != nil {
				return err
			}
		}
	}
	return unmoved.Close()
}

func (m *mover) move(track event.TrackID, start, end int64, unclosed bool) (int64, int64) {
	// The end of an input changes when its GPU moves.
	if unclosed && end == m.before[m.inputOf(track)].end {
		return start + m.byTrack[track], max(m.extents[m.inputOf(track)].end, start+m.byTrack[track])
	}
	return start + m.byTrack[track], end + m.byTrack[track]
}
