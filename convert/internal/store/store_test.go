package store

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/spill"
)

func TestEveryFieldSurvivesTheCodec(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := Item{
			Event:  rapid.Make[event.Event]().Draw(t, "event"),
			Args:   rapid.SliceOfN(rapid.Byte(), 1, 20).Draw(t, "args"),
			Arrows: rapid.SliceOfN(rapid.Make[event.Arrow](), 1, 3).Draw(t, "arrows"),
		}
		from := base{start: rapid.Int64().Draw(t, "start"), correlation: rapid.Uint64().Draw(t, "correlation")}
		// Each number either fits the narrow form, or just does not, or is anything.
		near := func(base, limit, anything int64) int64 {
			return rapid.SampledFrom([]int64{base, base, base + 1, base + limit, base + limit, base + limit + 1, anything}).Draw(t, "number")
		}
		want.Start = near(from.start, 0, want.Start)
		want.End = near(want.Start, math.MaxUint32, want.End)
		want.Correlation = uint64(near(int64(from.correlation), math.MaxUint32, int64(want.Correlation)))
		want.Track = event.TrackID(near(0, math.MaxUint16, int64(want.Track)))
		for i := range want.Arrows {
			a := &want.Arrows[i]
			a.ID = uint64(near(0, math.MaxUint32, int64(a.ID))) | rapid.SampledFrom([]uint64{0, OwnArrow}).Draw(t, "own")
			a.Start = near(want.Start-1, math.MaxInt32+1, a.Start)
			a.End = near(a.Start, math.MaxUint32, a.End)
			a.Track, a.Category = event.TrackID(near(0, math.MaxUint16, int64(a.Track))), event.StringID(near(0, math.MaxUint16, int64(a.Category)))
			a.Unselected = false // only a scan sets it
		}
		buf := make([]byte, maxSize(want.Args, want.Arrows))
		var got Item
		decode(buf[:encode(buf, from, &want.Event, want.Args, want.Arrows)], from, &got)
		require.Equal(t, want, got)
	})
}

func TestTimeOrder(t *testing.T) {
	require.LessOrEqual(t, len(event.Kinds()), 1<<rankBits)
	want := []event.Event{
		{Start: -5, End: math.MaxInt64 / 2, Kind: event.Range},
		{Start: 0, End: 9, Kind: event.API},
		{Start: 0, End: 5, Kind: event.Range},
		{Start: 0, End: 5, Kind: event.API, Name: 1},
		{Start: 0, End: 5, Kind: event.API, Name: 2},
		{Start: 0, End: 0, Kind: event.Counter},
		{Start: 0, End: 99, Kind: event.Kernel},
		{Start: 1, End: 2, Kind: event.Range},
	}
	q := NewTimeQueue(spill.NewBudget(spill.DefaultMemory, ""))
	defer q.Close()
	for _, i := range []int{7, 6, 3, 5, 2, 4, 1, 0} {
		q.Push(&want[i], nil, nil)
	}
	var got []event.Event
	for it := (Item{}); q.Pop(&it); {
		got = append(got, it.Event)
	}
	require.Equal(t, want, got)
}

func TestArrowIDsNeverCollide(t *testing.T) {
	number := func(ids *ArrowIDs) (final []uint64) {
		correlations := []uint64{3, 3, 7, math.MaxUint64}
		for _, correlation := range correlations {
			ids.NoteCorrelation(correlation)
		}
		stored := []uint64{ids.NoteOwn(1), ids.NoteOwn(2)}
		for i, correlation := range correlations {
			stored = append(stored, ids.ForLaunch(correlation, i != 1, int64(i)))
		}
		for _, id := range stored {
			final = append(final, ids.Final(id))
		}
		return final
	}
	first := &ArrowIDs{UseCorrelations: true}
	require.Equal(t, []uint64{8, 9, 3, 11, 7, 13}, number(first))
	require.Equal(t, []uint64{14, 15, 16, 17, 18, 19}, number(&ArrowIDs{Offset: first.Highest()}))
}
