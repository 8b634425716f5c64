package textexport

import (
	"bytes"
	"strconv"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sources/internal/csvscan"
)

type launch struct{ start, id int64 }

// A launchRecord is a row of cuda_kern_exec_trace.
type launchRecord struct{ call, kernel record }

// readLaunches reads cuda_kern_exec_trace, for what the fuller reports beside it lack.
func (r *nsysReader) readLaunches(t *table) error {
	if r.has[nsysGPUTrace] {
		return readRows(r.traceReader, t, func(*csvscan.Row, *struct{}) {}, func(*struct{}) {
			r.Input.Skip("rows of cuda_kern_exec_trace, whose kernels are in cuda_gpu_trace", 1)
		})
	}
	var times [4]measure
	for i, name := range []string{"api_start", "api_dur", "kernel_start", "kernel_dur"} {
		var err error
		if times[i], err = t.time(name); err != nil {
			return err
		}
	}
	r.precision.beginTable(times[2], times[3])
	pid, tid, device, grid, block := t.index("pid"), t.index("tid"), t.index("devid"), t.index("gridxyz"), t.index("blockxyz")
	function, name := t.index("api_function"), t.index("kernel_name")
	parse := func(row *csvscan.Row, l *launchRecord) {
		l.call = record{start: times[0].of(row), duration: times[1].of(row), pid: integer(row, pid), tid: integer(row, tid), name: row.Word(function)}
		l.kernel = record{
			start: times[2].of(row), duration: times[3].of(row), name: row.Word(name),
			device: row.Word(device), grid: parseTriple(row.Word(grid)), block: parseTriple(row.Word(block)),
		}
		if row.LacksLastCell() {
			row.Fail("ends before its last value, as if the file is cut short")
		}
	}
	return readRows(r.traceReader, t, parse, func(l *launchRecord) { r.launch(l, times[0]) })
}

func (r *nsysReader) launch(l *launchRecord, callStart measure) {
	thread := r.thread(&l.call)
	id := idByStart(callStart, l.call.start)
	if !r.has[nsysAPITrace] {
		latest, ok := r.launches[thread]
		if !ok || latest.start != l.call.start { // a graph's launch has a row for each kernel
			r.launchCount++
			latest = launch{start: l.call.start, id: r.launchCount}
			r.launches[thread] = latest
			l.call.correlation = latest.id
			r.emitCall(thread, &l.call)
		}
		id = latest.id
	}
	r.graphs.noteWork(id)
	k := &l.kernel
	track := r.rowOn(r.Tracks[thread].Process, k, event.OtherTrack, "Kernels")
	if number := r.devices.get(k.device).number; number != event.NoDevice {
		r.Args.Int(r.Keys.Device, int64(number))
	}
	if k.grid[0] > 0 && k.block[0] > 0 {
		r.Args.Triple(r.Keys.Grid, k.grid[0], k.grid[1], k.grid[2])
		r.Args.Triple(r.Keys.Block, k.block[0], k.block[1], k.block[2])
	}
	r.emitAfterPrevious(event.Event{Kind: event.Kernel, Name: r.kernelNames.get(k.name), Track: track, Correlation: uint64(max(id, 0))}, k)
}

// idByStart stands in for the id that cuda_kern_exec_trace lacks. Only an exact start tells a call.
func idByStart(column measure, start int64) int64 {
	if column.step > 1 {
		return csvscan.Absent
	}
	return start + 1
}

// parseTriple reads three numbers with spaces between them. Any that is missing is 0.
func parseTriple(text []byte) (triple [3]int64) {
	i := 0
	for field := range bytes.FieldsSeq(text) {
		if i < len(triple) {
			triple[i], _ = strconv.ParseInt(string(field), 10, 64)
		}
		i++
	}
	return triple
}
