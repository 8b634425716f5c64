package chrome

import (
	"slices"
	"time"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/dialect"
	"github.com/traceconvert/trace-convert/sources/internal/rebuild"
)

// A producer is a program that writes Chrome JSON, with what it adds to the format. Files do
// not name their producer, and may merge several, so each convention applies wherever it is met.
type producer struct {
	name     string
	baseTime baseTimePlace
	// Of its top-level members, runMembers describe the run and are kept, logMembers list
	// what the profiler logged, and fileMembers describe only the file.
	runMembers, logMembers, fileMembers []string
	// bookkeepingPIDs hold the profiler's own events, which belong to the host's process.
	bookkeepingPIDs []string
	// localFlows are the categories of arrows that stay within a process. Their ids repeat
	// between the traces that a file merges.
	localFlows []string
	exact      exactKeys
	// newTranslator is for a producer whose categories do not say what its slices are. It
	// returns nil if the file has none of them.
	newTranslator func(r *reader) rebuild.Translator
}

// A baseTimePlace says where a producer states the time from which its events count.
type baseTimePlace struct {
	member string // at the top level
	key    string // within the member, if that is an object
	unit   time.Duration
}

// exactKeys name the arguments that hold a slice's times in nanoseconds and its real pid, where
// its own fields hold whole microseconds and a pid for each group of rows.
type exactKeys struct{ start, end, pid string }

var producers = []producer{
	{
		name:     "PyTorch",
		baseTime: baseTimePlace{member: "baseTimeNanoseconds", unit: time.Nanosecond},
		runMembers: []string{
			dialect.DistributedInfo, dialect.DeviceProperties, "host_name", "trace_id",
			"record_shapes", "profile_memory", "with_stack", "with_flops", "with_modules",
			"cupti_version", "cuda_runtime_version", "cuda_driver_version",
			"roctracer_version", "hip_runtime_version", "hip_driver_version",
		},
		logMembers:      []string{"WARNING", "ERROR"},
		fileMembers:     []string{"schemaVersion", "traceName", "INFO"},
		bookkeepingPIDs: []string{"Spans", "Traces", ""},
		localFlows:      []string{dialect.LaunchFlow, dialect.BackwardFlow},
	},
	{name: "rocprof v1", exact: exactKeys{start: "BeginNs", end: "EndNs", pid: "pid"}},
	{name: "VizTracer", baseTime: baseTimePlace{member: "viztracer_metadata", key: "baseTimeNanoseconds", unit: time.Nanosecond}},
	{name: "LLVM", baseTime: baseTimePlace{member: "beginningOfTime", unit: time.Microsecond}},
	{name: "TensorFlow 1", newTranslator: newTensorFlow1Translator},
	{name: "JAX or TensorFlow 2", newTranslator: newXLATranslator},
	{name: "ONNX Runtime", newTranslator: newONNXTranslator},
}

// anyProducerLists reports whether a word is in one of the lists of some producer.
func anyProducerLists(word string, list func(*producer) []string) bool {
	for i := range producers {
		if slices.Contains(list(&producers[i]), word) {
			return true
		}
	}
	return false
}

func isBookkeeping(pid string) bool {
	return anyProducerLists(pid, func(p *producer) []string { return p.bookkeepingPIDs })
}

func isLocalFlow(category string) bool {
	return anyProducerLists(category, func(p *producer) []string { return p.localFlows })
}

// exactKeyIDs are exactKeys in a trace.
type exactKeyIDs struct{ start, end, pid event.StringID }

func internExactKeys(t *event.Trace) (ids []exactKeyIDs) {
	for i := range producers {
		if keys := producers[i].exact; keys != (exactKeys{}) {
			ids = append(ids, exactKeyIDs{start: t.Intern(keys.start), end: t.Intern(keys.end), pid: t.Intern(keys.pid)})
		}
	}
	return ids
}

// addTranslators gives the timeline the translators that the file needs. It comes after the
// last record, since rows may be named last.
func (r *reader) addTranslators() {
	if r.rows.ours {
		return
	}
	for i := range producers {
		p := &producers[i]
		if p.newTranslator == nil {
			continue
		}
		if translator := p.newTranslator(r); translator != nil {
			r.timeline.Translators = append(r.timeline.Translators, translator)
			r.Input.Format += " (" + p.name + ")"
		}
	}
}

// addProcess adds a translator's process, with the file's rank and host.
func (r *reader) addProcess(pid int64, name string) event.ProcessID {
	id, host := r.AddProcess(pid, name), r.Intern(r.host)
	r.Processes[id].Rank, r.Processes[id].Host = r.rank, host
	return id
}

// parseOwnerNames returns what parse makes of the name of each pid, for the names that it accepts.
func parseOwnerNames[T any](rows *rowTable, parse func(name string) (T, bool)) map[*rebuild.Owner]T {
	parsed := map[*rebuild.Owner]T{}
	for _, owner := range rows.owners {
		if value, ok := parse(owner.Name); ok {
			parsed[owner] = value
		}
	}
	return parsed
}
