package stats

import (
	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sinks/internal/table"
)

// A site is what --by splits rows by. The parts that it does not split by are zero.
type site struct {
	process event.ProcessID
	group   event.GroupID
	stream  event.TrackID // plus 1
}

// sites numbers the sites of a trace's tracks.
type sites struct {
	trace   *event.Trace
	by      string
	list    []site
	byTrack []uint32
}

func newSites(t *event.Trace, by string) *sites {
	s := &sites{trace: t, by: by, byTrack: make([]uint32, len(t.Tracks))}
	numbers := map[site]uint32{}
	for id, track := range t.Tracks {
		var at site
		if by != "" {
			at.process = track.Process
		}
		if s.splitsGPUs() {
			at.group = track.Group
		}
		if by == "stream" && (track.Role == event.StreamTrack || track.Role == event.QueueTrack) {
			at.stream = event.TrackID(id + 1)
		}
		if _, listed := numbers[at]; !listed {
			numbers[at], s.list = uint32(len(s.list)), append(s.list, at)
		}
		s.byTrack[id] = numbers[at]
	}
	return s
}

func (s *sites) splitsGPUs() bool { return s.by == "device" || s.by == "stream" }

func (s *sites) ofTrack(track event.TrackID) uint32 { return s.byTrack[track] }

// ofEvent puts a call where its first operation ran.
func (s *sites) ofEvent(e *event.Event, arrows []event.Arrow) uint32 {
	for i := range arrows {
		if a := &arrows[i]; e.Kind == event.API && a.Out && a.Kind.IsOperation() {
			return s.byTrack[a.Track]
		}
	}
	return s.byTrack[e.Track]
}

// siteColumns returns the columns that say where a row is from.
func siteColumns[Row any](s *sites, of func(Row) uint32) []table.Column[Row] {
	t := s.trace
	column := func(key, title string, unit table.Unit, cell func(site) table.Value) table.Column[Row] {
		return table.Col(key, title, unit, func(r Row) table.Value { return cell(s.list[of(r)]) })
	}
	processTitle := ""
	if len(t.Processes) > 1 || s.by == "process" {
		processTitle = "Process"
	}
	all := []table.Column[Row]{
		column("process", processTitle, table.Name, func(at site) table.Value { return table.String(t.ProcessName(at.process)) }),
		column("pid", "", table.Number, func(at site) table.Value { return table.Int(t.Processes[at.process].PID) }),
		column("device", "GPU", table.Number, func(at site) table.Value {
			if t.Groups[at.group].Device == event.NoDevice {
				return table.Value{}
			}
			return table.Int(int64(t.Groups[at.group].Device))
		}),
		column("stream", "Stream", table.Number, func(at site) table.Value {
			if at.stream == 0 {
				return table.Value{}
			}
			return table.Int(t.Tracks[at.stream-1].ID)
		}),
	}
	return all[:map[string]int{"process": 2, "device": 3, "stream": 4}[s.by]]
}
