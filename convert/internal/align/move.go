package align

import (
	"cmp"
	"context"
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/convert/internal/store"
	"github.com/traceconvert/trace-convert/internal/dialect"
	"github.com/traceconvert/trace-convert/internal/spill"
)

// A mover adds to the times of tracks: first in the summary, and last in the events.
type mover struct {
	*store.Store
	byTrack, byGPU []int64
	// before and after are the extents of the inputs.
	before, after map[*event.Input]store.Extent
}

func newMover(s *store.Store) *mover {
	return &mover{
		Store: s, byTrack: make([]int64, len(s.Trace.Tracks)), byGPU: make([]int64, len(s.Trace.Groups)),
		before: s.Summary.InputExtents(s.Trace),
	}
}

func (m *mover) moveGPUs(byGPU []int64) {
	m.byGPU = byGPU
	for id, track := range m.Trace.Tracks {
		if m.Summary.Tracks[id].OnGPU || track.Role == event.RangesTrack {
			m.moveTrack(id, byGPU[track.Group])
		}
	}
}

// moveInputs applies each input's Shift.
func (m *mover) moveInputs() {
	for id := range m.Trace.Tracks {
		m.moveTrack(id, store.InputOf(m.Trace, event.TrackID(id)).Shift)
	}
	m.Summary.Ranges.Each(func(r *store.NamedRange) {
		r.Times = r.Times.Moved(m.byTrack[r.Track])
		for i := range r.Work {
			w := &r.Work[i]
			by := m.byGPU[w.Site] + store.InputOf(m.Trace, r.Track).Shift
			w.Start, w.End = w.Start+by, w.End+by
		}
	})
	m.after = m.Summary.InputExtents(m.Trace)
}

func (m *mover) moveTrack(id int, by int64) {
	track := &m.Summary.Tracks[id]
	track.All, track.Core = track.All.Moved(by), track.Core.Moved(by)
	m.Summary.Collectives.Move(event.TrackID(id), by)
	m.byTrack[id] += by
}

// moveEvents costs nothing for a shard whose tracks all move alike, since a scan adds the
// shift. Any other is sorted once more.
func (m *mover) moveEvents(ctx context.Context, budget *spill.Budget) error {
	for _, shard := range m.Shards {
		moves := m.byTrack[shard.FirstTrack:shard.EndTrack]
		if len(moves) == 0 {
			continue
		}
		movesGPU := slices.ContainsFunc(m.Trace.Tracks[shard.FirstTrack:shard.EndTrack], func(t event.Track) bool { return m.byGPU[t.Group] != 0 })
		if !movesGPU && slices.Min(moves) == slices.Max(moves) {
			shard.Shift = moves[0]
		} else if err := m.resort(ctx, shard, budget); err != nil {
			return err
		}
	}
	return nil
}

func (m *mover) resort(ctx context.Context, shard *store.Shard, budget *spill.Budget) error {
	const checkInterval = 1 << 14
	unmoved := *shard
	defer unmoved.Close()
	shard.Launchers, shard.Rest = store.NewTimeQueue(budget), store.NewTimeQueue(budget)

	delayKey := shard.OwnID(m.Trace.Intern(dialect.LaunchDelay))
	var it store.Item
	var args event.Args
	for _, queue := range unmoved.Queues() {
		for n := 0; queue.Pop(&it); n++ {
			track := it.Track + shard.TrackOffset
			if it.Flags.Has(event.DelayStated) && m.byGPU[m.Trace.Tracks[track].Group] != 0 {
				args = args[:0]
				args.AppendWithout(it.Args, delayKey)
				it.Args, it.Flags = args, it.Flags&^event.DelayStated
			}
			it.Start, it.End = m.move(track, it.Start, it.End, it.Flags.Has(event.Unclosed))
			for i := range it.Arrows {
				a := &it.Arrows[i]
				a.Start, a.End = m.move(a.Track+shard.TrackOffset, a.Start, a.End, a.Unclosed)
			}
			shard.Push(&it.Event, it.Args, it.Arrows)
			if n%checkInterval == 0 {
				if err := cmp.Or(shard.Err(), context.Cause(ctx)); err != nil {
					return err
				}
			}
		}
	}
	return cmp.Or(unmoved.Err(), shard.Flush())
}

func (m *mover) move(track event.TrackID, start, end int64, unclosed bool) (int64, int64) {
	by := m.byTrack[track]
	// The end of an input changes when its GPU moves.
	if unclosed && end == m.before[store.InputOf(m.Trace, track)].End {
		return start + by, max(m.after[store.InputOf(m.Trace, track)].End, start+by)
	}
	return start + by, end + by
}
