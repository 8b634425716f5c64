package perfetto

import (
	"github.com/traceconvert/trace-convert/convert/event"
	pb "github.com/traceconvert/trace-convert/proto"
	"github.com/traceconvert/trace-convert/sinks/internal/timeline"
)

// rows describes the tree of tracks: process, then thread or GPU, then row.
// The lanes of a row are siblings with one name, which viewers draw as one.
type rows struct {
	trace   *event.Trace
	numbers *timeline.Numbers
	// These hold uuids, or 0 for what is not yet described.
	processes, groups, threads []uint64
	lastUUID                   uint64
}

func newRows(t *event.Trace) rows {
	return rows{
		trace: t, numbers: timeline.NewNumbers(t),
		processes: make([]uint64, len(t.Processes)), groups: make([]uint64, len(t.Groups)), threads: make([]uint64, len(t.Tracks)),
	}
}

func (r *rows) Describe(head []byte, row *timeline.Row) []byte {
	track := &r.trace.Tracks[row.Track]
	head, parent := r.parent(head, track)
	name := r.trace.TrackName(row.Track)
	d := &pb.TrackDescriptor{Name: &name, ParentUuid: &parent, SiblingOrderRank: new(int32(r.numbers.TrackRank[row.Track]))}
	switch {
	case track.Role == event.CounterTrack:
		d.Counter = &pb.CounterDescriptor{}
	case track.Role == event.ThreadTrack && row.Lane == 0:
		d = &pb.TrackDescriptor{ParentUuid: &parent, Thread: &pb.ThreadDescriptor{
			Pid: new(int32(r.numbers.PID[track.Process])), Tid: new(r.numbers.TID[row.Track]),
			ThreadName: new(r.numbers.ThreadName(r.trace, row.Track)),
		}}
		r.threads[row.Track] = r.lastUUID + 1
	case track.Role == event.ThreadTrack:
		d.ParentUuid = &r.threads[row.Track]
	}
	head, row.ID = r.describe(head, d)
	return head
}

// parent returns the uuid of a track's group or process, described if it is new.
func (r *rows) parent(head []byte, track *event.Track) ([]byte, uint64) {
	process, group := &r.processes[track.Process], &r.groups[track.Group]
	if *process == 0 {
		head, *process = r.describe(head, &pb.TrackDescriptor{Process: &pb.ProcessDescriptor{
			Pid: new(int32(r.numbers.PID[track.Process])), ProcessName: new(r.trace.ProcessName(track.Process)),
		}})
	}
	if track.Group == 0 {
		return head, *process
	}
	if *group == 0 {
		head, *group = r.describe(head, &pb.TrackDescriptor{
			Name: new(r.trace.GroupName(track.Group)), ParentUuid: process,
			ChildOrdering:    pb.TrackDescriptor_EXPLICIT.Enum(),
			SiblingOrderRank: new(int32(len(r.trace.Tracks) + r.numbers.GroupRank[track.Group])),
		})
	}
	return head, *group
}

func (r *rows) describe(head []byte, d *pb.TrackDescriptor) ([]byte, uint64) {
	r.lastUUID++
	d.Uuid = new(r.lastUUID)
	return appendPacket(head, &pb.TracePacket{TrackDescriptor: d}), r.lastUUID
}
