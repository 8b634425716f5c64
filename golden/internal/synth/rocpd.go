package synth

import (
	"cmp"
	"fmt"
	"strings"
)

// rocpdTables are those of schema 3 with the columns that tests fill.
var rocpdTables = [][2]string{
	{"metadata", "tag, value"},
	{"string", "string"},
	{"info_node", "hostname"},
	{"info_process", "command, environment"},
	{"info_thread", "tid, name"},
	{"info_agent", "type, name, product_name, absolute_index, logical_index, type_index"},
	{"info_queue", "name"},
	{"info_stream", "name"},
	{"info_kernel_symbol", "display_name, sgpr_count, arch_vgpr_count, accum_vgpr_count"},
	{"info_pmc", "name, symbol, units, agent_id"},
	{"event", "extdata, category_id, stack_id, parent_stack_id, correlation_id"},
	{"arg", "name, value, event_id, position"},
	{"region", `tid, start, "end", name_id, event_id`},
	{"track", "tid, name_id"},
	{"sample", "track_id, timestamp, event_id"},
	{"pmc_event", "event_id, pmc_id, value"},
	{"kernel_dispatch", `tid, agent_id, kernel_id, dispatch_id, queue_id, stream_id, start, "end", private_segment_size, group_segment_size,
		workgroup_size_x, workgroup_size_y, workgroup_size_z, grid_size_x, grid_size_y, grid_size_z, region_name_id, event_id`},
	{"memory_copy", `tid, start, "end", name_id, dst_agent_id, src_agent_id, size, stream_id, event_id`},
	{"memory_allocate", `type, level, tid, agent_id, start, "end", address, size, event_id`},
}

type rocpdWriter struct {
	run               Run
	tables            map[string]*table
	strings           stringTable
	kernels           numbering
	threads           map[int64]bool
	events, markTrack int64
}

// WriteRocpd writes the runs as one rocpd database. The names of a run's tables end in its pid.
func WriteRocpd(path string, runs ...Run) error {
	d := createDatabase(path)
	for _, run := range runs {
		w := rocpdWriter{run: run, tables: map[string]*table{}, threads: map[int64]bool{}}
		for _, t := range rocpdTables {
			name := fmt.Sprintf("rocpd_%s_%d", t[0], run.PID)
			d.exec(fmt.Sprintf("CREATE TABLE %s (id INTEGER PRIMARY KEY, guid DEFAULT '00003fdc-92cb-72cb-9169-%012d', nid DEFAULT 1, pid DEFAULT %[2]d, %s)", name, run.PID, t[1]))
			columns := t[1]
			if strings.HasPrefix(t[0], "info_") || t[0] == "string" {
				columns += ", id"
			}
			w.tables[t[0]] = d.into(name, columns)
		}
		w.describe()
		for r := range amdRecords(run) {
			w.add(&r)
		}
	}
	return d.close()
}

func (w *rocpdWriter) describe() {
	w.strings = stringTable{w.tables["string"], map[string]int64{}}
	w.strings.id("")
	w.tables["metadata"].addWith("'schema_version', '3'")
	w.tables["info_node"].addWith(text(hostname), 1)
	w.tables["info_process"].addWith(text(w.run.Program)+`, '{"TOKEN":"never-export-the-environment"}'`, w.run.PID)
	w.tables["info_pmc"].addWith(text(counterName)+", "+text(counterName)+", ''", 1, 5)
	w.tables["info_agent"].addWith("'CPU', 'CPU', 'CPU'", 0, 0, 0, 0)
	for i, name := range w.run.GPUs {
		agent := int64(i + 1)
		w.tables["info_agent"].addWith("'GPU', 'gfx942', "+text(name), agent, agent, agent-1, agent)
	}
}

func (w *rocpdWriter) add(r *Record) {
	kind, operation := r.amdKind()
	thread, extdata := cmp.Or(r.Thread, w.run.PID), "'{}'"
	if !w.threads[thread] {
		w.threads[thread] = true
		w.tables["info_thread"].addWith(fmt.Sprint(thread, ", NULL"), thread)
	}
	if r.Type == Range || r.Type == Mark {
		extdata = text(`{"message":` + string(quote(r.Name)) + `}`)
	}
	w.events++
	w.tables["event"].addWith(extdata, w.strings.id(kind), r.Correlation, 0, 0)
	switch r.Type {
	case Kernel:
		known, items := len(w.kernels.names), r.items()
		id := w.kernels.id(r.Name) + 1
		if len(w.kernels.names) > known {
			w.tables["info_kernel_symbol"].addWith(text(r.Name), 16, registers, 0, id)
		}
		w.tables["kernel_dispatch"].add(thread, r.agent(), id, r.Start-Epoch, r.queue(), r.Stream, r.Start, r.End, 0, sharedMemory,
			r.Block[0], r.Block[1], r.Block[2], items[0], items[1], items[2], 0, w.events)
		if r.Waves > 0 {
			w.tables["pmc_event"].add(w.events, 5, 1)
			w.tables["pmc_event"].add(w.events, 5, r.Waves-1)
		}
	case Copy:
		from, to := copyEnds(r.Direction, 0, r.agent())
		w.tables["memory_copy"].add(thread, r.Start, r.End, w.strings.id(operation), to, from, r.Bytes, r.Stream, w.events)
	case Allocation:
		what := fmt.Sprintf("'ALLOC', 'REAL', %d, %d", thread, r.agent())
		if r.Bytes == 0 {
			what = fmt.Sprintf("'FREE', 'REAL', %d, NULL", thread)
		}
		w.tables["memory_allocate"].addWith(what, r.Start, r.End, r.Address, r.Bytes, w.events)
	case Mark:
		w.markTrack++
		w.tables["track"].add(thread, w.strings.id(kind))
		w.tables["sample"].add(w.markTrack, r.Start, w.events)
	default:
		w.tables["region"].add(thread, r.Start, r.End, w.strings.id(operation), w.events)
		for i, arg := range hipArguments(r) {
			w.tables["arg"].addWith(text(arg[0])+", "+text(arg[1]), w.events, int64(i))
		}
	}
}
