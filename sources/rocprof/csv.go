package rocprof

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/fault"
	"github.com/traceconvert/trace-convert/internal/human"
	"github.com/traceconvert/trace-convert/sources/internal/jsonscan"
)

// Name returns what messages call the set.
func (s *csvSet) Name() string {
	if len(s.Files) == 1 {
		return s.Files[0].Name
	}
	if s.Prefix != "" {
		return filepath.Join(filepath.Dir(s.Files[0].Name), s.Prefix+"_*.csv")
	}
	return fmt.Sprintf("%s and %s", s.Files[0].Name, human.Plural(int64(len(s.Files)-1), "other file"))
}

// Read emits the events of the set's files.
func (s *csvSet) Read(rec *event.Recorder) error {
	rec.BeginInput(event.Input{Path: s.Name(), Format: "rocprofv3 CSV", Clock: event.BootClock, EmptyHint: emptyHint})
	r := csvReader{set: s, rec: rec, agents: map[string]map[int64]agent{}, byGUID: map[string]*csvProcess{}}
	defer r.close()
	for _, f := range s.members {
		rec.Input.Files = append(rec.Input.Files, f.Name)
		r.total += f.Size
		if t := newCSVTable(bytes.NewReader(f.Head)); f.kind == kernelsCSV && t.column("dispatch_id") == absent {
			r.joinByCorrelation = true
		}
	}
	for _, f := range s.members {
		if err := f.Broken(rec.Input, r.read(f)); err != nil {
			return fault.In(f.Name, err)
		}
		r.done += f.Size
	}
	for _, p := range r.processes {
		if err := cmp.Or(p.join.emit(), p.finish()); err != nil {
			return err
		}
	}
	return nil
}

type csvReader struct {
	set         *csvSet
	rec         *event.Recorder
	done, total int64
	// joinByCorrelation is for ROCm 6.2, whose kernel traces have no dispatch id.
	joinByCorrelation bool

	// A set holds several processes if rocpd convert wrote it, and a Guid tells them apart.
	agents    map[string]map[int64]agent
	byGUID    map[string]*csvProcess
	processes []*csvProcess
}

type csvProcess struct {
	*process
	join *kernelJoin
	// dispatchAgents is kept for PC samples, which name only their dispatch.
	dispatchAgents map[int64]int64
}

func (r *csvReader) close() {
	for _, p := range r.processes {
		p.close()
		p.join.close()
	}
}

func (r *csvReader) process(guid []byte, pid, thread int64) *csvProcess {
	p, ok := r.byGUID[string(guid)]
	if !ok {
		p = &csvProcess{process: newProcess(r.set.Files[0].Env, r.rec, max(r.set.PID, 0))}
		if pid > 0 || r.set.PID <= 0 {
			p.Processes[p.id].PID = max(cmp.Or(max(pid, 0), thread), 0) // the main thread's id is the pid
		}
		if agents := r.agents[string(guid)]; agents != nil {
			p.agents = agents
		}
		if p.join = newKernelJoin(p.process); r.set.has(samplesCSV) {
			p.dispatchAgents = map[int64]int64{}
		}
		r.byGUID[string(guid)], r.processes = p, append(r.processes, p)
	}
	return p
}

func (r *csvReader) read(f csvFile) error {
	file, err := f.Reader()
	if err != nil {
		return err
	}
	defer file.Close()
	t := newCSVTable(file)
	guid, pid, thread := t.column("guid"), t.column("process_id"), t.column("thread_id")
	rowOf := r.rowReader(t)
	for n := 1; t.next(); n++ {
		switch f.kind {
		case statisticsCSV:
			r.rec.Input.Skip("rows of statistics", 1)
		case agentsCSV:
			r.agentRow(t, string(t.word(guid)))
		default:
			rowOf(r.process(t.word(guid), t.integer(pid), t.integer(thread)))
		}
		if n%4096 == 0 {
			done, _ := file.Position()
			t.err = cmp.Or(t.err, r.rec.Progress(r.done+done, r.total))
		}
	}
	return t.err
}

// The ids of agents that a cell names by their type, as in "GPU 0", start here.
const (
	namedGPUs = 1 << 32
	namedCPUs = 2 << 32
)

func (r *csvReader) agentRow(t *csvTable, guid string) {
	if r.agents[guid] == nil {
		r.agents[guid] = map[int64]agent{}
	}
	a := agent{
		isGPU: string(t.word(t.column("agent_type"))) == "GPU", processors: max(t.integer(t.column("cu_count")), 0),
		model: modelName(string(t.word(t.column("product_name"))), string(t.word(t.column("name")))),
	}
	id := t.integer(t.column("logical_node_id", "node_id"))
	for other, b := range r.agents[guid] {
		if b.isGPU && other < id {
			a.number++
		}
	}
	if r.agents[guid][id] = a; a.isGPU {
		r.agents[guid][namedGPUs+a.number] = a
	}
}

// agentIn reads "1", "Agent 1", "GPU 0" or "CPU 0".
func (p *csvProcess) agentIn(t *csvTable, column int) int64 {
	word, digits, named := bytes.Cut(t.word(column), []byte{' '})
	n, ok := jsonscan.ParseInt(digits)
	switch {
	case !named || !ok:
		return t.integer(column)
	case string(word) == "CPU":
		p.agents[namedCPUs+n] = agent{}
		return namedCPUs + n
	case string(word) == "GPU":
		if _, listed := p.agents[namedGPUs+n]; !listed {
			p.agents[namedGPUs+n] = agent{isGPU: true, number: n}
		}
		return namedGPUs + n
	}
	return n
}
