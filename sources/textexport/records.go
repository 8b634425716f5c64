package textexport

import (
	"strings"

	"github.com/traceconvert/trace-convert/sources/internal/csvscan"
)

// A record is a row of any trace. A number that the row lacks is csvscan.Absent.
type record struct {
	start, duration               int64
	correlation, pid, tid, result int64
	grid, block                   [3]int64
	registers, size               int64
	staticShared, dynamicShared   int64

	name, threadName        []byte
	device, context, stream []byte
	from, to                []byte // kinds of memory
	fromDevice, toDevice    []byte
	// reading is nvprof's column "Unified Memory" or "System", which depends on the name.
	reading, address []byte
}

// A layout says where a table has each part of a record, under either tool's names.
type layout struct {
	start, duration                   measure
	size, staticShared, dynamicShared measure
	// migrated is the column "Unified Memory", in the rows where it is a size.
	migrated                      measure
	correlation, pid, tid, result int
	grid, block                   [3]int
	registers                     int
	name, threadName              int
	device, context, stream       int
	from, to                      int
	fromDevice, toDevice          int
	system, address               int
	last                          int
}

func newLayout(t *table) (*layout, error) {
	l := &layout{
		correlation: t.index("correlation_id", "corrid"), pid: t.index("pid"), tid: t.index("tid"), result: t.index("result"),
		registers: t.index("registers_per_thread", "reg/trd"), name: t.index("name"), threadName: t.index("thread_name"),
		device: t.index("device"), context: t.index("context", "ctx"), stream: t.index("stream", "strm"),
		from: t.index("srcmemtype", "srcmemkd"), to: t.index("dstmemtype", "dstmemkd"),
		fromDevice: t.index("src_dev"), toDevice: t.index("dst_dev"),
		system: t.index("system"), address: t.index("virtual_address"), last: len(t.Names()) - 1,
	}
	for i, axis := range []string{"x", "y", "z"} {
		l.grid[i], l.block[i] = t.index("grid_"+axis, "grd"+axis), t.index("block_"+axis, "blk"+axis)
	}
	var err error
	if l.start, err = t.time("start"); err != nil {
		return nil, err
	}
	if l.duration, err = t.time("duration"); err != nil {
		return nil, err
	}
	// A column that is empty throughout may have no unit. Its sizes, if any, are then left out.
	size := func(names ...string) measure {
		m, err := t.size(names...)
		if err != nil {
			return measure{index: csvscan.Absent, unit: 1, step: 1}
		}
		return m
	}
	l.size, l.migrated = size("size", "bytes"), size("unified_memory")
	l.staticShared, l.dynamicShared = size("static_smem", "stcsmem"), size("dynamic_smem", "dymsmem")
	return l, nil
}

func (l *layout) parse(row *csvscan.Row, r *record) {
	r.name, r.threadName = row.Word(l.name), row.Word(l.threadName)
	r.start, r.duration = l.start.of(row), l.duration.of(row)
	r.correlation, r.result = integer(row, l.correlation), integer(row, l.result)
	r.pid, r.tid = integer(row, l.pid), integer(row, l.tid)
	r.device, r.context, r.stream = row.Word(l.device), row.Word(l.context), row.Word(l.stream)
	r.grid[0], r.size = integer(row, l.grid[0]), l.size.of(row)
	if l.name == l.last && row.LacksLastCell() {
		row.Fail("ends before its last value, as if the file is cut short")
	}
	switch {
	case r.grid[0] != csvscan.Absent:
		for i := range r.grid {
			r.grid[i], r.block[i] = integer(row, l.grid[i]), integer(row, l.block[i])
		}
		r.registers = integer(row, l.registers)
		r.staticShared, r.dynamicShared = l.staticShared.of(row), l.dynamicShared.of(row)
	case len(r.name) > 0 && r.name[0] == '[':
		r.from, r.to = row.Word(l.from), row.Word(l.to)
		r.fromDevice, r.toDevice = row.Word(l.fromDevice), row.Word(l.toDevice)
		r.reading, r.address = row.Word(l.system), row.Word(l.address)
		if value := row.Word(l.migrated.index); strings.HasSuffix(string(r.name), "faults]") {
			r.reading = value
		} else if len(value) > 0 {
			r.size = l.migrated.of(row)
		}
	}
}

// integer is Row.Int for a cell that may say "None" in place of nothing.
func integer(row *csvscan.Row, column int) int64 {
	if string(row.Text(column)) == "None" {
		return csvscan.Absent
	}
	return row.Int(column)
}
