package rebuild

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/dialect"
	"github.com/traceconvert/trace-convert/internal/memo"
	"github.com/traceconvert/trace-convert/sources/internal/gpu"
)

// A RowID is an index into the rows that [Timeline.Emit] is given.
type RowID uint32

// A Row is a row as the file describes it.
type Row struct {
	Owner *Owner
	Name  string
	// IsThread says that the file calls the row a thread, with this TID.
	IsThread bool
	TID      int64
	// LaneOf is the row that this one is a further lane of, if it is one.
	LaneOf *Row
}

// An Owner is what the file calls a process. It may really be a GPU.
type Owner struct {
	PID  int64
	Name string
	Rank int // or event.NoRank
	Host string
	// Group is the name of the hardware that this is, such as "GPU 0 (Tesla T4)".
	Group string
	// Of is the process that the hardware belongs to, if the file says.
	Of *Owner
	// GPUs has what the file says about the process's devices, by number.
	GPUs map[int]event.Group

	hasCalls, hasWork bool
}

// The names that AMD's tools and our own sinks give to rows.
var patterns = sync.OnceValue(func() (p struct{ gpu, rank, thread, namedThread, stream, queue, kernelRow *regexp.Regexp }) {
	p.gpu = regexp.MustCompile(`(?s)^GPU ?(\d+)(?: \((.*)\))?$`)
	p.rank = regexp.MustCompile(`(?s)^Rank (\d+): (.*)$`)
	p.thread = regexp.MustCompile(`^(?:Thread |THREAD \d+ \()(\d+)\)?$`)
	p.namedThread = regexp.MustCompile(`(?s)^(.*) \(thread (\d+)\)$`)
	p.stream = regexp.MustCompile(`(?is)^stream \[?(\d+)\]? ?(?:\((.*)\))?$`)
	p.queue = regexp.MustCompile(`(?i)\bqueue \[?(\d+)`)
	p.kernelRow = regexp.MustCompile(`^GPU Kernel Dispatch \[(\d+)\]`)
	return p
})

func number(digits string) int64 {
	n, _ := strconv.ParseInt(digits, 10, 64)
	return n
}

// uncategorised says what the slices of a row are if they have no category, as in
// the files of the first rocprof and of rocmProfileData.
func (r *Row) uncategorised(t *event.Trace) event.Event {
	switch name := r.Owner.Name; {
	case name == "CPU HIP API" || strings.HasPrefix(r.Name, "Hip "):
		return gpu.Classify(t, gpu.Runtime)
	case name == "CPU HSA API":
		return gpu.Classify(t, gpu.HSA)
	case name == "Markers and Ranges":
		return event.Event{Kind: event.Range}
	case name == "COPY":
		return event.Event{Kind: event.Memcpy}
	case !strings.Contains(name, " ") && patterns().gpu.MatchString(name):
		return event.Event{Kind: event.Kernel}
	}
	return event.Event{Kind: event.Other}
}

const unknown = -1

// A site is all that decides a slice's track.
type site struct {
	row                   RowID
	kind                  event.Kind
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
	caller    *Owner // the one owner with calls, if there is just one
	processes *memo.Memo[*Owner, event.ProcessID]
	tracks    *memo.Memo[site, event.TrackID]
}

func newPlacer(rec *event.Recorder, rows []*Row) *placer {
	p := &placer{recorder: rec, rows: rows}
	callers := map[int64]*Owner{}
	for _, row := range rows {
		if row.Owner.hasCalls {
			callers[row.Owner.PID] = cmp.Or(callers[row.Owner.PID], row.Owner)
		}
	}
	for _, only := range callers {
		if len(callers) == 1 {
			p.caller = only
		}
	}
	p.processes, p.tracks = memo.New(p.process), memo.New(p.track)
	return p
}

// host returns the process that an owner is or belongs to. PyTorch gives each GPU
// a pid of its own, and does not say whose it is.
func (p *placer) host(o *Owner) *Owner {
	isGPU := !o.hasCalls && (o.hasWork || o.Group != "" || patterns().gpu.MatchString(o.Name))
	switch {
	case o.Of != nil:
		return o.Of
	case p.caller != nil && (isGPU || o.PID == p.caller.PID || o.PID == unknown):
		return p.caller
	}
	return o
}

func (p *placer) process(o *Owner) event.ProcessID {
	rec := p.recorder
	if match := patterns().rank.FindStringSubmatch(o.Name); match != nil {
		o.Rank, o.Name = int(number(match[1])), match[2]
	}
	id := rec.AddProcess(max(o.PID, 0), o.Name)
	rec.Processes[id].Rank, rec.Processes[id].Host = o.Rank, rec.Intern(o.Host)
	return id
}

func (p *placer) processOf(row *Row) event.ProcessID { return p.processes.Get(p.host(row.Owner)) }

func (p *placer) gpu(host *Owner, device int64, model string) event.GroupID {
	rec := p.recorder
	id := rec.GPU(p.processes.Get(host), int(device))
	g, stated := &rec.Groups[id], host.GPUs[int(device)]
	g.Model = cmp.Or(g.Model, stated.Model, rec.Intern(model))
	g.MemoryBytes, g.Processors, g.ComputeMajor, g.ComputeMinor = stated.MemoryBytes, stated.Processors, stated.ComputeMajor, stated.ComputeMinor
	return id
}

// group returns the hardware that a site is on, or 0.
func (p *placer) group(row *Row, at site) event.GroupID {
	rec, o := p.recorder, row.Owner
	host := p.host(o)
	if match := patterns().gpu.FindStringSubmatch(cmp.Or(o.Group, o.Name)); match != nil && !o.hasCalls {
		return p.gpu(host, number(match[1]), match[2])
	}
	switch {
	case o.Group != "":
		return rec.Group(p.processes.Get(host), o.Group)
	case at.agent != unknown:
		id := rec.Group(p.processes.Get(host), "Agent "+strconv.FormatInt(at.agent, 10))
		// The Systems Profiler's kernel rows tell which GPU an agent is.
		if match := patterns().kernelRow.FindStringSubmatch(row.Name); match != nil {
			rec.Groups[id].Label, rec.Groups[id].Device = "GPU "+match[1], int(number(match[1]))
		}
		return id
	case at.device != unknown:
		return p.gpu(host, at.device, "")
	case o.hasWork && !o.hasCalls && host != o:
		return p.gpu(host, max(o.PID, 0), "")
	}
	return 0
}

func (p *placer) track(at site) event.TrackID {
	rec, row := p.recorder, p.rows[at.row]
	row = cmp.Or(row.LaneOf, row)
	group := p.group(row, at)
	if group == 0 {
		return p.processTrack(row, at.kind)
	}
	name := strings.TrimPrefix(row.Name, rec.Groups[group].Label+" ")
	stream, queue := patterns().stream.FindStringSubmatch(name), patterns().queue.FindStringSubmatch(name)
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
		return rec.ProcessTrack(process, event.CounterTrack, cmp.Or(row.Name, "(unnamed counter)"))
	}
	tid, name := row.TID, row.Name
	if match := patterns().thread.FindStringSubmatch(name); match != nil {
		tid, name = number(match[1]), ""
	} else if match := patterns().namedThread.FindStringSubmatch(name); match != nil {
		tid, name = number(match[2]), match[1]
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
