package synth

import (
	"cmp"
	"encoding/json"
	"strings"
)

// WriteRocprofJSON writes the run as the JSON of rocprofv3 in ROCm 7.
func WriteRocprofJSON(path string, run Run) error {
	w := &jsonWriter{textFile: createText(path), run: run, operations: map[string]*numbering{}}
	w.kinds.id("NONE")
	w.kernels.id("0")
	w.printf(`{"rocprofiler-sdk-tool":[{"metadata":{"node":{"hostname":%q},"pid":%d,"command":[%s,"--token=never-export-the-environment"]},"agents":[`, hostname, run.PID, quote(run.Program))
	w.printf(`{"id":{"handle":%d},"type":1,"node_id":0,"logical_node_id":0,"gpu_index":-1,"name":"CPU","hive_id":17332996360099338395}`, firstHandle)
	for i, name := range run.GPUs {
		w.printf(`,{"id":{"handle":%d},"type":2,"node_id":%d,"logical_node_id":%[2]d,"gpu_index":%d,"name":"gfx942","product_name":%s}`, firstHandle+i+1, i+1, i, quote(name))
	}
	w.printf(`],"counters":[{"id":{"handle":5},"name":%q}],"strings":{`, counterName)
	w.tables()
	w.printf(`],"callback_records":{`)
	w.list("counter_collection", func(r *Record) bool { return r.Waves > 0 }, w.counters)
	w.printf(`},"buffer_records":{`)
	for _, list := range [][2]string{
		{"kernel_dispatch", "KERNEL"}, {"hip_api", "HIP"}, {"hsa_api", "HSA"}, {"marker_api", "MARKER"}, {"memory_copy", "MEMORY_COPY"}, {"memory_allocation", "MEMORY_ALLOCATION"},
	} {
		w.list(list[0], func(r *Record) bool {
			kind, _ := r.amdKind()
			return strings.HasPrefix(kind, list[1])
		}, w.record)
		w.printf(",")
	}
	w.printf(`"scratch_memory":[]}}]}`)
	return w.close()
}

func quote(text string) []byte {
	quoted, _ := json.Marshal(text)
	return quoted
}

type jsonWriter struct {
	*textFile
	run            Run
	kinds, kernels numbering
	operations     map[string]*numbering
}

func (w *jsonWriter) list(key string, takes func(*Record) bool, write func(*Record)) {
	w.printf(`%q:[`, key)
	comma := ""
	for r := range amdRecords(w.run) {
		if takes(&r) {
			_, _ = w.WriteString(comma)
			write(&r)
			comma = ","
		}
	}
	w.printf("]")
}

func (w *jsonWriter) tables() {
	w.list("marker_api", func(r *Record) bool {
		kind, operation := r.amdKind()
		if w.kinds.id(kind); w.operations[kind] == nil {
			w.operations[kind] = &numbering{}
		}
		if w.operations[kind].id(operation); r.Type == Kernel {
			w.kernels.id(r.Name)
		}
		return r.Type == Range || r.Type == Mark
	}, func(r *Record) { w.printf(`{"key":%d,"value":%s}`, r.Correlation, quote(r.Name)) })
	w.printf(`,"buffer_records":[{"kind":"NONE","operations":[]}`)
	for _, kind := range w.kinds.names[1:] {
		operations, _ := json.Marshal(w.operations[kind].names)
		w.printf(`,{"kind":%q,"operations":%s}`, kind, operations)
	}
	w.printf(`]},"code_objects":[],"kernel_symbols":[{"size":0,"kernel_id":0,"formatted_kernel_name":"0"}`)
	for id, name := range w.kernels.names[1:] {
		w.printf(`,{"size":88,"kernel_id":%d,"sgpr_count":16,"arch_vgpr_count":%d,"accum_vgpr_count":0,"formatted_kernel_name":%s}`, id+1, registers, quote(name))
	}
}

func (w *jsonWriter) times(r *Record) {
	w.printf(`"correlation_id":{"internal":%d,"external":0},"start_timestamp":%d,"end_timestamp":%d`, r.Correlation, r.Start, r.End)
}

func (w *jsonWriter) dispatch(r *Record) {
	items := r.items()
	w.printf(`,"dispatch_info":{"size":128,"agent_id":{"handle":%d},"queue_id":{"handle":%d},"kernel_id":%d,"dispatch_id":%d,"private_segment_size":0,"group_segment_size":%d,`+
		`"workgroup_size":{"x":%d,"y":%d,"z":%d},"grid_size":{"x":%d,"y":%d,"z":%d}}`,
		firstHandle+r.agent(), r.queue(), w.kernels.id(r.Name), r.Start-Epoch, sharedMemory, r.Block[0], r.Block[1], r.Block[2], items[0], items[1], items[2])
}

func (w *jsonWriter) record(r *Record) {
	kind, operation := r.amdKind()
	w.printf(`{"size":184,"kind":%d,"operation":%d,"thread_id":%d,`, w.kinds.id(kind), w.operations[kind].id(operation), cmp.Or(r.Thread, w.run.PID))
	switch w.times(r); {
	case r.Type == Kernel:
		w.dispatch(r)
	case r.Type == Copy:
		from, to := copyEnds(r.Direction, 0, r.agent())
		w.printf(`,"dst_agent_id":{"handle":%d},"src_agent_id":{"handle":%d},"bytes":%d`, firstHandle+to, firstHandle+from, r.Bytes)
	case r.Type == Allocation:
		w.printf(`,"agent_id":{"handle":%d},"address":"0x%016x","allocation_size":%d`, min(r.Bytes, 1)*(firstHandle+r.agent()), r.Address, r.Bytes)
	case r.Type == Call && strings.HasPrefix(kind, "HIP"):
		w.printf(`,"args":[`)
		for i, arg := range hipArguments(r) {
			w.printf(`%s{"type":"m","name":%q,"value":%q}`, ","[:min(i, 1)], arg[0], arg[1])
		}
		w.printf(`],"retval":{"uint64_t_retval":%d}`, r.Result)
	}
	w.printf(`,"stream_id":{"handle":%d}}`, r.Stream)
}

// hipArguments returns the names and values of a call's arguments.
func hipArguments(r *Record) [][2]string {
	if r.Name == "hipLaunchKernel" {
		return [][2]string{{"numBlocks", "{z=1, y=4, x=184}"}, {"dimBlocks", "{z=1, y=1, x=256}"}, {"sharedMemBytes", "0"}}
	}
	return nil
}

// counters splits the kernel's waves over two units of the GPU.
func (w *jsonWriter) counters(r *Record) {
	w.printf(`{"thread_id":%d,"dispatch_data":{`, w.run.PID)
	w.times(r)
	w.dispatch(r)
	w.printf(`},"records":[{"counter_id":{"handle":5},"value":1.0},{"counter_id":{"handle":5},"value":%d.0}],"stream_id":{"handle":%d}}`, r.Waves-1, r.Stream)
}
