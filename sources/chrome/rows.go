package chrome

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sources/internal/rebuild"
)

// A rowTable has the file's pids and tids. They may be named before or after their events.
type rowTable struct {
	trace    *event.Trace
	list     []*rebuild.Row
	ids      map[rowKey]rebuild.RowID
	owners   map[ident]*rebuild.Owner
	counters map[counterKey]rebuild.RowID
	origins  map[string]bool // the tags of the traces that the file merges
	ours     bool

	// recent spares nearly every record the hashing of a rowKey.
	recent [64]recentThread
}

type rowKey struct {
	pid, tid ident
	name     event.StringID // of a row that is no thread
	isThread bool
}

// A counterKey is what makes up the name of a counter's row.
type counterKey struct {
	pid, id   ident
	name, arg event.StringID
}

type recentThread struct {
	pid, tid ident
	row      rebuild.RowID
	isSet    bool
}

func newRowTable(t *event.Trace) *rowTable {
	return &rowTable{
		trace:    t,
		ids:      map[rowKey]rebuild.RowID{},
		owners:   map[ident]*rebuild.Owner{},
		counters: map[counterKey]rebuild.RowID{},
		origins:  map[string]bool{},
	}
}

func (id ident) label(t *event.Trace) string {
	if id.text != 0 {
		return t.Strings[id.text]
	}
	return strconv.FormatInt(id.number, 10)
}

func (rs *rowTable) owner(pid ident) *rebuild.Owner {
	o := rs.owners[pid]
	if o != nil {
		return o
	}
	o = &rebuild.Owner{PID: pid.number, Name: rs.trace.Strings[pid.text]}
	o.Origin, o.TextPID = cutOrigin(o.Name)
	if n, err := strconv.ParseInt(o.TextPID, 10, 64); err == nil {
		o.PID, o.TextPID = n, ""
	} else if isBookkeeping(o.TextPID) && (pid.text != 0 || !pid.given) {
		o.PID = -1
	}
	if o.Origin != "" {
		rs.origins[o.Origin] = true
	}
	if rs.ours {
		o.Of = o // until its metadata says that it is hardware
	}
	rs.owners[pid] = o
	return o
}

// cutOrigin splits a pid such as "[TP00] 400", which SGLang writes when it merges the traces
// of several ranks, into the rank's tag and its pid there.
func cutOrigin(pid string) (origin, rest string) {
	end := strings.IndexByte(pid, ']')
	if end < 0 || pid[0] != '[' {
		return "", pid
	}
	return pid[:end+1], strings.TrimSpace(pid[end+1:])
}

// originOf returns the tag of the trace that a pid came from, or 0.
func (rs *rowTable) originOf(pid ident) event.StringID {
	if pid.text == 0 {
		return 0
	}
	return rs.trace.Intern(rs.owner(pid).Origin)
}

func (rs *rowTable) get(key rowKey) rebuild.RowID {
	id, ok := rs.ids[key]
	if !ok {
		id = rebuild.RowID(len(rs.list))
		rs.ids[key] = id
		rs.list = append(rs.list, &rebuild.Row{
			Owner:    rs.owner(key.pid),
			Name:     rs.trace.Strings[cmp.Or(key.name, key.tid.text)],
			IsThread: key.isThread && key.tid.text == 0,
			TID:      key.tid.number,
		})
	}
	return id
}

func (rs *rowTable) thread(pid, tid ident) rebuild.RowID {
	recent := &rs.recent[uint64(7*pid.number+tid.number+int64(tid.text))%uint64(len(rs.recent))]
	if !recent.isSet || recent.pid != pid || recent.tid != tid {
		*recent = recentThread{pid: pid, tid: tid, row: rs.get(rowKey{pid: pid, tid: tid, isThread: true}), isSet: true}
	}
	return recent.row
}

func (rs *rowTable) named(pid ident, name event.StringID) rebuild.RowID {
	return rs.get(rowKey{pid: pid, name: name})
}

func (rs *rowTable) counter(key counterKey) rebuild.RowID {
	id, ok := rs.counters[key]
	if !ok {
		title := rs.trace.Strings[key.name]
		if key.id.given {
			title += " " + key.id.label(rs.trace)
		}
		if arg := rs.trace.Strings[key.arg]; arg != "value" {
			title += " " + arg
		}
		id = rs.named(key.pid, rs.trace.Intern(title))
		rs.counters[key] = id
	}
	return id
}
