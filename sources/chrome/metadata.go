package chrome

import (
	"strconv"
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sources/internal/rebuild"
)

// metadata names a process or a thread. Our own files also say which pids are
// hardware and which tids are lanes.
func (r *reader) metadata(e *record, args event.Args) {
	row := func(tid ident) *rebuild.Row {
		id := r.rows.thread(e.pid, tid)
		return r.rows.list[id]
	}
	owner := r.rows.owner(e.pid)
	for arg := (event.Arg{}); len(args) > 0; {
		args = args.Next(&arg)
		value := r.argText(&arg)
		n, _ := strconv.ParseInt(value, 10, 64)
		switch r.Strings[e.name] + "." + r.Strings[arg.Key] {
		case "process_name.name":
			owner.Name = value
			if owner.Origin != "" && !strings.HasPrefix(value, owner.Origin) {
				owner.Name = owner.Origin + " " + value
			}
		case "process_name.group":
			owner.Group = value
		case "process_name.groupOf":
			owner.Of = r.rows.owner(ident{number: n, given: true})
		case "process_labels.labels":
			r.label(e.pid, value)
		case "thread_name.name":
			row(e.tid).Name = value
		case "thread_name.laneOf":
			row(e.tid).LaneOf = row(ident{number: n, given: true})
		case "thread_name.thread":
			row(e.tid).IsThread = n != 0
		}
	}
}

// label notes that PyTorch calls a pid "CPU" or "GPU 1". Other labels are not kept.
func (r *reader) label(pid ident, label string) {
	owner := r.rows.owner(pid)
	switch {
	case label == "CPU":
		owner.HasCPULabel = true
		r.rows.named(pid, 0) // so that a host with no events of its own can still have GPUs
	case strings.HasPrefix(label, "GPU "):
		owner.GPULabel = label
	}
}
