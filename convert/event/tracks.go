package event

import (
	"cmp"
	"strconv"
)

type (
	// A ProcessID is an index into [Trace.Processes].
	ProcessID uint32
	// A GroupID is an index into [Trace.Groups]. Zero is no group.
	GroupID uint32
	// A TrackID is an index into [Trace.Tracks].
	TrackID uint32
)

// NoDevice and NoRank stand for numbers that do not apply or are not known.
const (
	NoDevice = -1
	NoRank   = -1
)

// A Process is one profiled process of one input. Two inputs never share one,
// whatever their pids.
type Process struct {
	Input *Input
	PID   int64
	Name  StringID
	Host  StringID
	Rank  int
	// RangesSpanThreads says that a range also owns the calls that the other threads make
	// inside it, unless they lie in a range of its family. PyTorch's traces have it, since
	// backward runs on threads of its own. A job that names another rule clears it.
	RangesSpanThreads bool
}

// A Group gathers the tracks of one piece of hardware, as one process used it.
type Group struct {
	Process ProcessID
	Label   string   // "GPU 0"
	Model   StringID // "Tesla T4"
	Device  int      // the number that users know a GPU by, or NoDevice

	// The properties of a GPU. Each is zero when unknown.
	MemoryBytes                int64
	Processors                 int
	ComputeMajor, ComputeMinor int
}

// A Role says what a track holds. Tracks are listed in this order.
type Role uint8

// The roles.
const (
	ThreadTrack  Role = iota // the ranges and calls of a host thread
	RangesTrack              // ranges projected onto a GPU
	StreamTrack              // the operations of a stream
	QueueTrack               // the operations of a hardware queue
	OtherTrack               // any other slices
	CounterTrack             // the values of one counter
)

// A Track is a sequence of events that belong together. They may overlap.
type Track struct {
	Process ProcessID
	Group   GroupID
	Role    Role
	// ID is the number of the thread, stream or queue. It orders the tracks of a role.
	ID int64
	// Name may be empty for a track that has an ID.
	Name StringID
	// Row is the track on which timelines draw this one: itself, unless it
	// shares a row with others.
	Row TrackID
	// Unit is the hardware that a track of a thread trace shows, and otherwise nil.
	Unit *Unit
	// Pipe is the pipe of that hardware that the track shows, such as "VALU", if it shows one.
	Pipe string
}

type groupKey struct {
	process ProcessID
	device  int
	label   string // if it is no device
}

// trackKey has no padding, which lets a map hash it as plain memory.
type trackKey struct {
	id      int64
	name    StringID
	process ProcessID
	group   GroupID
	role    uint32
}

// GPU returns the group of a process's device, adding it if it is new.
func (t *Trace) GPU(p ProcessID, device int) GroupID {
	return t.group(groupKey{process: p, device: device})
}

// Group returns a process's group that has this label and no device number,
// adding it if it is new.
func (t *Trace) Group(p ProcessID, label string) GroupID {
	return t.group(groupKey{process: p, device: NoDevice, label: label})
}

func (t *Trace) group(key groupKey) GroupID {
	id, ok := t.groupIDs[key]
	if !ok {
		id = GroupID(len(t.Groups))
		label := cmp.Or(clean(key.label), "GPU "+strconv.Itoa(key.device))
		t.Groups = append(t.Groups, Group{Process: key.process, Label: label, Device: key.device})
		t.groupIDs[key] = id
	}
	return id
}

// Thread returns the track of a host thread, adding it if it is new.
func (t *Trace) Thread(p ProcessID, tid int64) TrackID { return t.track(p, 0, ThreadTrack, tid, 0) }

// Stream returns the track of a GPU's stream, adding it if it is new.
func (t *Trace) Stream(g GroupID, id int64) TrackID {
	return t.track(t.processOf(g), g, StreamTrack, id, 0)
}

// Queue returns the track of a GPU's hardware queue, adding it if it is new.
func (t *Trace) Queue(g GroupID, id int64) TrackID {
	return t.track(t.processOf(g), g, QueueTrack, id, 0)
}

// ProcessTrack returns the track of a process that has this name and role,
// adding it if it is new. The role is OtherTrack or CounterTrack.
func (t *Trace) ProcessTrack(p ProcessID, role Role, name string) TrackID {
	return t.track(p, 0, role, 0, t.Intern(name))
}

// GroupTrack is ProcessTrack for a group. The role may also be RangesTrack.
func (t *Trace) GroupTrack(g GroupID, role Role, name string) TrackID {
	return t.track(t.processOf(g), g, role, 0, t.Intern(name))
}

// processOf returns 0 for a group that does not exist, which convert.Run then reports.
func (t *Trace) processOf(g GroupID) ProcessID {
	if int(g) >= len(t.Groups) {
		return 0
	}
	return t.Groups[g].Process
}

func (t *Trace) track(p ProcessID, g GroupID, role Role, id int64, name StringID) TrackID {
	key := trackKey{id: id, name: name, process: p, group: g, role: uint32(role)}
	track, ok := t.trackIDs[key]
	if !ok {
		track = TrackID(len(t.Tracks))
		t.Tracks = append(t.Tracks, Track{Process: p, Group: g, Role: role, ID: id, Name: name, Row: track})
		t.trackIDs[key] = track
	}
	return track
}

// ProcessName returns the title of a process, never empty.
func (t *Trace) ProcessName(id ProcessID) string {
	p := &t.Processes[id]
	name := cmp.Or(t.Strings[p.Name], "Process "+strconv.FormatInt(p.PID, 10))
	if p.Rank != NoRank {
		return "Rank " + strconv.Itoa(p.Rank) + ": " + name
	}
	return name
}

// GroupName returns the title of a group, such as "GPU 0 (Tesla T4)".
func (t *Trace) GroupName(id GroupID) string {
	g := &t.Groups[id]
	if g.Model == 0 {
		return g.Label
	}
	return g.Label + " (" + t.Strings[g.Model] + ")"
}

// TrackName returns the title of a track, such as "GPU 0 Stream 7". It repeats
// the group's label, because some viewers merge a process's rows by name alone.
func (t *Trace) TrackName(id TrackID) string {
	track := &t.Tracks[id]
	name := t.Strings[track.Name]
	if noun := numberedRoles[track.Role]; noun != "" {
		numbered := noun + strconv.FormatInt(track.ID, 10)
		switch {
		case name == "":
			name = numbered
		case track.Role != ThreadTrack:
			name = numbered + " (" + name + ")"
		}
	}
	if track.Group != 0 {
		return t.Groups[track.Group].Label + " " + name
	}
	return name
}

var numberedRoles = map[Role]string{ThreadTrack: "Thread ", StreamTrack: "Stream ", QueueTrack: "Queue "}
