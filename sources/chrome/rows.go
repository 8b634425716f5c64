package chrome

import (
	"strconv"
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sources/internal/rebuild"
)

// rows are the file's pids and tids. They may be named before or after their events.
type rows struct {
	list   []*rebuild.Row
	ids    map[rowKey]rebuild.RowID
	owners map[ident]*rebuild.Owner
}

type rowKey struct {
	pid, tid ident
	name     event.StringID // of a row that is no thread
	isThread bool
}

func newRows() *rows {
	return &rows{ids: map[rowKey]rebuild.RowID{}, owners: map[ident]*rebuild.Owner{}}
}

func (id ident) label(t *event.Trace) string {
	if id.text != 0 {
		return t.Strings[id.text]
	}
	return strconv.FormatInt(id.number, 10)
}

func (rs *rows) owner(t *event.Trace, pid ident) *rebuild.Owner {
	o := rs.owners[pid]
	if o == nil {
		o = &rebuild.Owner{PID: pid.number, Name: t.Strings[pid.text]}
		// PyTorch keeps its own bookkeeping under these.
		if o.Name == "Spans" || o.Name == "Traces" || pid.text == 0 && !pid.given {
			o.PID = -1
		}
		rs.owners[pid] = o
	}
	return o
}

func (rs *rows) get(t *event.Trace, key rowKey) rebuild.RowID {
	id, ok := rs.ids[key]
	if !ok {
		id = rebuild.RowID(len(rs.list))
		rs.ids[key] = id
		rs.list = append(rs.list, &rebuild.Row{
			Owner: rs.owner(t, key.pid), Name: t.Strings[key.name+key.tid.text], IsThread: key.isThread && key.tid.text == 0, TID: key.tid.number,
		})
	}
	return id
}

func (rs *rows) thread(t *event.Trace, pid, tid ident) rebuild.RowID {
	return rs.get(t, rowKey{pid: pid, tid: tid, isThread: true})
}

func (rs *rows) named(t *event.Trace, pid ident, name string) rebuild.RowID {
	return rs.get(t, rowKey{pid: pid, name: t.Intern(name)})
}

// metadata names a process or a thread. Our own files also say which pids are
// hardware and which tids are lanes.
func (r *reader) metadata(e *record) {
	row := func(tid ident) *rebuild.Row {
		id := r.rows.thread(r.Trace, e.pid, tid)
		return r.rows.list[id]
	}
	owner := r.rows.owner(r.Trace, e.pid)
	r.eachArg(func(key, value string) {
		n, _ := strconv.ParseInt(value, 10, 64)
		switch r.Strings[e.name] + "." + key {
		case "process_name.name":
			owner.Name = value
		case "process_name.group":
			owner.Group = value
		case "process_name.groupOf":
			owner.Of = r.rows.owner(r.Trace, ident{number: n, given: true})
		case "process_labels.labels":
			if strings.HasPrefix(value, "GPU ") {
				owner.Group = value
			}
		case "thread_name.name":
			row(e.tid).Name = value
		case "thread_name.laneOf":
			row(e.tid).LaneOf = row(ident{number: n, given: true})
		case "thread_name.thread":
			row(e.tid).IsThread = n != 0
		}
	})
}
