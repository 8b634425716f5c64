package convert

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/convert/internal/store"
)

// Some programs make a stream for every task. Past maxStreamRows on a GPU, only
// its keptStreamRows busiest streams are drawn on rows of their own.
const (
	maxStreamRows  = 64
	keptStreamRows = 16
)

// foldStreams lets the quiet streams of a crowded GPU share one row. Events keep
// their own track and their "stream" argument.
func foldStreams(s *store.Store) {
	t, counted := s.Trace, s.Summary.Tracks
	streams := make([][]event.TrackID, len(t.Groups))
	for id := range counted {
		if track := &t.Tracks[id]; track.Role == event.StreamTrack && counted[id].Events > 0 {
			streams[track.Group] = append(streams[track.Group], event.TrackID(id))
		}
	}
	for gpu, ids := range streams {
		if len(ids) <= maxStreamRows {
			continue
		}
		slices.SortFunc(ids, func(a, b event.TrackID) int {
			return cmp.Or(cmp.Compare(counted[b].Busy, counted[a].Busy), cmp.Compare(t.Tracks[a].ID, t.Tracks[b].ID))
		})
		quiet := ids[keptStreamRows:]
		row := t.GroupTrack(event.GroupID(gpu), event.OtherTrack, fmt.Sprintf("Streams (%d more)", len(quiet)))
		for _, id := range quiet {
			t.Tracks[id].Row = row
		}
	}
	s.Summary.Grow(t)
}
