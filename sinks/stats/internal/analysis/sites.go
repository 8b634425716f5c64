package analysis

import "github.com/traceconvert/trace-convert/convert/event"

// A Split says by which parts rows are kept apart. The zero value splits nothing.
type Split struct{ Process, Device, Stream bool }

// A Site is where events happened, as far as a [Split] tells places apart. The parts
// that it does not split by are zero.
type Site struct {
	Process event.ProcessID
	Group   event.GroupID
	// Stream is the track of a stream or a queue, if HasStream.
	Stream    event.TrackID
	HasStream bool
}

// A SiteID numbers a site, in the order of the sites' first tracks.
type SiteID = uint32

// Sites knows the site of each track.
type Sites struct {
	Split   Split
	list    []Site
	byTrack []SiteID
}

// NewSites numbers the sites of a trace's tracks.
func NewSites(t *event.Trace, split Split) *Sites {
	s := &Sites{Split: split, byTrack: make([]SiteID, len(t.Tracks))}
	ids := map[Site]SiteID{}
	for i := range t.Tracks {
		site := split.siteOf(t, event.TrackID(i))
		id, known := ids[site]
		if !known {
			id = SiteID(len(s.list))
			ids[site] = id
			s.list = append(s.list, site)
		}
		s.byTrack[i] = id
	}
	return s
}

func (s Split) siteOf(t *event.Trace, id event.TrackID) Site {
	track := &t.Tracks[id]
	var site Site
	if s.Process {
		site.Process = track.Process
	}
	if s.Device {
		site.Group = track.Group
	}
	if s.Stream && (track.Role == event.StreamTrack || track.Role == event.QueueTrack) {
		site.Stream = id
		site.HasStream = true
	}
	return site
}

// Get returns the site with a number.
func (s *Sites) Get(id SiteID) Site { return s.list[id] }

func (s *Sites) ofTrack(track event.TrackID) SiteID { return s.byTrack[track] }

// ofEvent returns the site of the i-th event of a batch. That of a call is where
// its first operation ran.
func (s *Sites) ofEvent(b *event.Batch, i int) SiteID {
	e := &b.Events[i]
	if e.Kind == event.API && len(s.list) > 1 {
		arrows := b.Arrows(i)
		for j := range arrows {
			if a := &arrows[j]; a.Out && a.Kind.IsOperation() {
				return s.byTrack[a.Track]
			}
		}
	}
	return s.byTrack[e.Track]
}
