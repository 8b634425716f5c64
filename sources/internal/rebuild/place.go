package rebuild

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/dialect"
	"github.com/traceconvert/trace-convert/internal/memo"
)

const unknown = -1

// A site is all that decides a slice's track.
type site struct {
	row                   RowID
	kind                  event.Kind
	onHost                bool
	device, stream, agent int64
}

// equals compares two sites of one row.
func (s *site) equals(o *site) bool {
	return s.kind == o.kind && s.device == o.device && s.stream == o.stream && s.agent == o.agent
}

// A placer finds the tracks that the rows stand for.
type placer struct {
	recorder  *event.Recorder
	rows      []*Row
	hosts     soleHosts
	processes *memo.Memo[*Owner, event.ProcessID]
	tracks    *memo.Memo[site, event.TrackID]
}

func newPlacer(rec *event.Recorder, rows []*Row) *placer {
	p := &placer{recorder: rec, rows: rows, hosts: findSoleHosts(rows)}
	p.processes, p.tracks = memo.New(p.process), memo.New(p.track)
	return p
}

func (p *placer) process(o *Owner) event.ProcessID {
	rec := p.recorder
	rank, name := o.Rank, o.Name
	if match := rankPattern().FindStringSubmatch(name); match != nil {
		rank, name = int(number(match[1])), match[2]
	}
	id := rec.AddProcess(max(o.PID, 0), processName(name, isOurs(rec)))
	rec.Processes[id].Rank, rec.Processes[id].Host = rank, rec.Intern(o.Host)
	return id
}

func (p *placer) processOf(row *Row) event.ProcessID { return p.processes.Get(p.hosts.of(row.Owner)) }

// gpu returns a process's device. model is what the device's own title says, if anything.
func (p *placer) gpu(host *Owner, device int64, model string) event.GroupID {
	rec := p.recorder
	id := rec.GPU(p.processes.Get(host), int(device))
	g, stated := &rec.Groups[id], host.device(int(device))
	// Our files list one device of each number, which may be another process's.
	if rec.Strings[stated.Model] != model && (model != "" || isOurs(rec)) {
		stated = event.Group{Model: rec.Intern(model)}
	}
	if g.Model == 0 {
		g.Model, g.MemoryBytes, g.Processors = stated.Model, stated.MemoryBytes, stated.Processors
		g.ComputeMajor, g.ComputeMinor = stated.ComputeMajor, stated.ComputeMinor
	}
	return id
}

// gpuTitle returns the text that may say which GPU a site is on.
func gpuTitle(o *Owner, at site) string {
	needsGPU := at.kind.MovesData() || at.kind == event.GPURange || at.kind == event.Sync
	switch {
	case o.GPULabel != "" && (needsGPU || !at.onHost && !o.isHost()):
		return o.GPULabel
	case o.GPULabel != "" || o.hasCalls:
		return ""
	}
	return cmp.Or(o.Group, o.Name)
}

// group returns the hardware that a site is on, or 0.
func (p *placer) group(row *Row, at site) event.GroupID {
	rec, o := p.recorder, row.Owner
	host := p.hosts.of(o)
	if match := gpuPattern().FindStringSubmatch(gpuTitle(o, at)); match != nil {
		return p.gpu(host, number(match[1]), match[2])
	}
	switch {
	case o.Group != "":
		return p.labelledGroup(host, o.Group, row.Name)
	case at.agent != unknown:
		id := rec.Group(p.processes.Get(host), "Agent "+strconv.FormatInt(at.agent, 10))
		// The Systems Profiler's kernel rows tell which GPU an agent is.
		if match := kernelRowPattern().FindStringSubmatch(row.Name); match != nil {
			rec.Groups[id].Label, rec.Groups[id].Device = "GPU "+match[1], int(number(match[1]))
		}
		return id
	case at.device != unknown:
		return p.gpu(host, at.device, "")
	case o.hasWork && !o.hasCalls && host != o && !at.onHost:
		return p.gpu(host, max(o.PID, 0), "")
	}
	return 0
}

// labelledGroup returns a group that is no GPU. Its title may be "LABEL (MODEL)", of which its
// rows repeat only the label.
func (p *placer) labelledGroup(host *Owner, title, rowName string) event.GroupID {
	rec := p.recorder
	label, rest, _ := strings.Cut(title, " (")
	model, hasModel := strings.CutSuffix(rest, ")")
	if !hasModel || !strings.HasPrefix(rowName, label+" ") || strings.HasPrefix(rowName, title) {
		return rec.Group(p.processes.Get(host), title)
	}
	id := rec.Group(p.processes.Get(host), label)
	rec.Groups[id].Model = rec.Intern(model)
	return id
}

func (p *placer) track(at site) event.TrackID {
	rec, row := p.recorder, p.rows[at.row]
	row = cmp.Or(row.LaneOf, row)
	group := p.group(row, at)
	if group == 0 {
		return p.processTrack(row, at.kind)
	}
	name := strings.TrimPrefix(p.rowName(row, at.kind), rec.Groups[group].Label+" ")
	stream, queue := streamPattern().FindStringSubmatch(name), queuePattern().FindStringSubmatch(name)
	switch {
	case at.kind == event.Counter:
		return rec.GroupTrack(group, event.CounterTrack, name)
	case at.kind == event.GPURange:
		return rec.GroupTrack(group, event.RangesTrack, dialect.RangesRow)
	case at.kind == event.Sync:
		return rec.GroupTrack(group, event.OtherTrack, "Synchronization")
	case stream != nil:
		id, label := rec.Stream(group, number(stream[1])), rec.Intern(stream[2])
		rec.Tracks[id].Name = label
		return id
	case queue != nil && at.kind.IsOperation():
		return rec.Queue(group, number(queue[1]))
	case at.agent != unknown && at.kind == event.Memcpy || name == "Copies":
		return rec.GroupTrack(group, event.OtherTrack, "Copies")
	case at.stream != unknown:
		return rec.Stream(group, at.stream)
	case name == "":
		return rec.Stream(group, row.TID)
	}
	return rec.GroupTrack(group, event.OtherTrack, name)
}

func (p *placer) processTrack(row *Row, kind event.Kind) event.TrackID {
	rec := p.recorder
	process := p.processOf(row)
	if kind == event.Counter {
		return rec.ProcessTrack(process, event.CounterTrack, cmp.Or(p.rowName(row, kind), "Counter"))
	}
	tid, name := row.TID, p.rowName(row, kind)
	if row.Owner.GPULabel != "" && streamPattern().MatchString(name) {
		name = "" // that of a stream, which has this thread's pid and tid
	}
	if match := threadPattern().FindStringSubmatch(name); match != nil {
		tid, name = number(match[1]), ""
	} else if match := namedThreadPattern().FindStringSubmatch(name); match != nil {
		tid, name = number(match[2]), match[1]
	} else if helper, helperName, ok := dialect.ParseHelperRow(name); ok && !row.IsThread && isOurs(rec) {
		tid, name = helper, helperName
	} else if !row.IsThread {
		return rec.ProcessTrack(process, event.OtherTrack, cmp.Or(name, "Events"))
	}
	id := rec.Thread(process, tid)
	if name != "" && name != "Thread" {
		label := rec.Intern(name)
		rec.Tracks[id].Name = label
	}
	return id
}
