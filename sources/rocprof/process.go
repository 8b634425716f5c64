// Package rocprof reads what AMD's rocprofv3 and ROCm Systems Profiler write:
// JSON, rocpd databases and sets of CSV files. Programs reach it through sources.Open.
//
// Each form has its own decoder. All fill the records of this file and the next
// few, and so share one mapping to events.
package rocprof

import (
	"cmp"
	"path"
	"strconv"
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/memo"
	"github.com/traceconvert/trace-convert/sources/internal/gpu"
	"github.com/traceconvert/trace-convert/sources/internal/input"
)

const emptyHint = "rocprofv3 leaves such a file for a helper process, or when no kind of tracing was asked for (add --runtime-trace). " +
	"With a fixed -o name processes overwrite each other's files, so put %pid% in it"

// absent is the value of a field that a form of output does not have.
const absent = -1

// A process maps the records of one profiled process to events.
type process struct {
	*event.Recorder
	*keys
	env *input.Env
	id  event.ProcessID

	agents     map[int64]agent // by the id that records use
	places     *memo.Memo[int64, place]
	threads    *memo.Memo[int64, event.TrackID]
	categories *memo.Memo[event.StringID, event.Event]
	copyNames  *memo.Memo[[3]string, event.StringID]
	memory     *memoryInUse
}

type keys struct {
	gpu.Keys
	dispatch, scratch, scalarRegisters, accumulators, symbol event.StringID
}

func newProcess(env *input.Env, rec *event.Recorder, pid int64) *process {
	k := rec.Intern
	p := &process{
		Recorder: rec, env: env, id: rec.AddProcess(pid, ""), agents: map[int64]agent{},
		keys: &keys{
			gpu.NewKeys(rec.Trace), k("dispatch id"), k("scratch per thread"), k("scalar registers"), k("accumulation registers"), k("kernel"),
		},
	}
	p.places, p.copyNames = memo.New(p.place), memo.New(p.copyName)
	p.threads = memo.New(func(tid int64) event.TrackID {
		if tid <= 0 { // as for a range that no one thread owns
			return p.ProcessTrack(p.id, event.OtherTrack, "Process")
		}
		return p.Thread(p.id, tid)
	})
	p.categories = memo.New(func(id event.StringID) event.Event { return gpu.Classify(p.Trace, p.Strings[id]) })
	p.memory = newMemoryInUse(p)
	return p
}

// describe names the process after its program. The rest of a command line can
// hold secrets, and makes a poor title.
func (p *process) describe(command []string, host string) {
	var words []string
	if len(command) > 0 {
		words = append(words, path.Base(command[0]))
	}
	for _, arg := range command[len(words):] {
		if strings.HasSuffix(arg, ".py") {
			words = append(words, path.Base(arg))
			break
		}
	}
	name, hostName := p.Intern(strings.Join(words, " ")), p.Intern(host)
	p.Processes[p.id].Name, p.Processes[p.id].Host = name, hostName
}

// finish emits what had to wait for all records.
func (p *process) finish() error { return p.memory.emit() }

// close frees what finish would have.
func (p *process) close() { _ = p.memory.changes.Close() }

// An agent is a CPU or a GPU of the machine.
type agent struct {
	isGPU bool
	// number counts GPUs only, as users do. The agents' own numbers count CPUs too.
	number     int64
	model      string
	processors int64
}

// modelName prefers the product's name, unless it is the one that AMD gives to many.
func modelName(product, architecture string) string {
	if product == "AMD Radeon Graphics" && architecture != "" {
		return product + ", " + architecture
	}
	return cmp.Or(product, architecture)
}

// A place is where an agent's events are drawn.
type place struct {
	group  event.GroupID // 0 for a CPU
	device int64         // absent if the profile does not say which GPU it is
}

func (p *process) place(id int64) place {
	a, listed := p.agents[id]
	switch {
	case !listed && id <= 0: // the first agent is always a CPU
		return place{device: absent}
	case !listed:
		return place{p.Group(p.id, "Agent "+strconv.FormatInt(id, 10)), absent}
	case !a.isGPU:
		return place{device: absent}
	}
	g, model := p.GPU(p.id, int(a.number)), p.Intern(a.model)
	p.Groups[g].Model, p.Groups[g].Processors = model, int(a.processors)
	return place{g, a.number}
}

// gpuOf is the place of an agent that ran work, and so must be a GPU.
func (p *process) gpuOf(id int64) place {
	at := p.places.Get(id)
	if at.device == absent && len(p.agents) > 0 {
		p.Input.Flaw("operations on an agent that is not listed as a GPU")
	}
	if at.group == 0 {
		at.group = p.Group(p.id, "Agent "+strconv.FormatInt(max(id, 0), 10))
	}
	return at
}

// row returns a named row of a GPU, or of the process for a CPU.
func (p *process) row(at place, role event.Role, name string) event.TrackID {
	if at.group == 0 {
		return p.ProcessTrack(p.id, role, name)
	}
	return p.GroupTrack(at.group, role, name)
}

// A span is the times of a record and its correlation id.
type span struct {
	start, end  int64
	correlation int64
}

func (p *process) emit(s span, e event.Event) {
	if s.start == 0 && s.end == 0 {
		p.Drop(e.Kind.String() + " records with no timestamps")
		return
	}
	e.Start, e.End, e.Correlation = s.start, s.end, uint64(s.correlation)
	p.Emit(e)
}

// optional adds an argument unless its value is absent.
func (p *process) optional(key event.StringID, v int64) {
	if v != absent {
		p.Args.Int(key, v)
	}
}

// positive adds an argument that is not worth showing when it is 0.
func (p *process) positive(key event.StringID, v int64) {
	if v > 0 {
		p.Args.Int(key, v)
	}
}
