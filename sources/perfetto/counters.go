package perfetto

import (
	"cmp"

	"github.com/traceconvert/trace-convert/sources/internal/rebuild"
)

// extraSamples are the counter samples of one type, integer or double, that ride on another event.
type extraSamples struct {
	tracks []uint64
	values []float64
}

func (e *extraSamples) reset() { e.tracks, e.values = e.tracks[:0], e.values[:0] }

// addExtraSamples adds the samples. defaults are the tracks for an event that names none.
func (r *reader) addExtraSamples(s *sequence, time int64, extra *extraSamples, defaults []uint64) {
	uuids := extra.tracks
	if len(uuids) == 0 {
		uuids = defaults
	}
	count := min(len(uuids), len(extra.values))
	for i, value := range extra.values[:count] {
		r.addSample(s, r.tracks.get(uuids[i]), &rebuild.Part{Time: time}, value)
	}
	r.Input.Lose("counter samples that have no track", int64(len(extra.values)-count))
}

// addSample completes a part as a sample, and adds it. A counter that comes as changes is
// summed for each sequence.
func (r *reader) addSample(s *sequence, t *track, p *rebuild.Part, sample float64) {
	p.Shape, p.Row = rebuild.Counter, t.id
	p.Value = sample * float64(cmp.Or(t.GetCounter().GetUnitMultiplier(), 1))
	if t.GetCounter().GetIsIncremental() {
		if s.areSumsLost {
			r.Input.Lose("counter samples that count from a lost one", 1)
			return
		}
		if s.sums == nil {
			s.sums = map[*track]float64{}
		}
		s.sums[t] += p.Value
		p.Value = s.sums[t]
	}
	r.timeline.Add(p)
}
