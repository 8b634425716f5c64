package rocproflegacy

import (
	"bytes"
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/fault"
	"github.com/traceconvert/trace-convert/internal/lazy"
	"github.com/traceconvert/trace-convert/sources/internal/csvscan"
	"github.com/traceconvert/trace-convert/sources/internal/format"
	"github.com/traceconvert/trace-convert/sources/internal/gpu"
	"github.com/traceconvert/trace-convert/sources/internal/input"
)

// A csvReader reads one set of files.
type csvReader struct {
	*emitter
	set     *csvSet
	file    *input.Reader
	kernels int64 // read from the file of kernels
}

func (s *csvSet) read(_ *input.Env, rec *event.Recorder) error {
	first, name := s.files[0], "rocprofv2 or rocprof-compute CSV"
	if first.isVersion1 {
		name = "rocprof v1 CSV"
	}
	r := csvReader{emitter: newEmitter(rec, first.Name, name), set: s}
	rec.Input.Files = append(rec.Input.Files, s.otherRuns...)
	if len(s.otherRuns) > 0 {
		rec.Notes = append(rec.Notes, "passing over the other runs of the workload, which hold the same kernels: "+format.ListNames(s.otherRuns))
	}
	for _, isKernels := range []bool{true, false} { // kernels first, since the tracer's file may repeat them
		for _, f := range s.files {
			if (f.kind == kernelsCSV) != isKernels {
				continue
			}
			rec.Input.Files = append(rec.Input.Files, f.Name)
			if err := f.Broken(rec.Input, r.readFile(f)); err != nil {
				return fault.In(f.Name, err)
			}
		}
	}
	return nil
}

func (r *csvReader) readFile(f csvFile) (err error) {
	if r.file, err = f.Reader(); err != nil {
		return err
	}
	defer r.file.Close()
	t, header := openCSV(r.file)
	if f.Salvage {
		t.Salvage()
	}
	switch kindOf(t.Header) {
	case kernelsCSV:
		err = r.readKernels(t, header)
	case callsCSV, operationsCSV:
		err = r.readTraced(t)
	case markersCSV:
		err = r.readMarkers(t, f.File)
	case notCSV:
		err = errNoHeader
	}
	t.Damage().Account(r.Input, f.Name)
	return err
}

type spanColumns struct{ start, end, correlation int }

func findSpanColumns(t *csvscan.Table) spanColumns {
	return spanColumns{
		start:       t.Column("beginns", "start_timestamp"),
		end:         t.Column("endns", "end_timestamp", "stop_timestamp"),
		correlation: t.Column("correlation_id"),
	}
}

func (c spanColumns) parse(row *csvscan.Row) span {
	s := span{start: row.Int(c.start), end: row.Int(c.end), correlation: row.Int(c.correlation)}
	if row.LacksLastCell() || s.end < s.start && row.MayBeCut(c.end) {
		row.Fail("ends before its last value does, as if the file is cut short")
	}
	return s
}

// strayRows names rows that are no records, such as a spreadsheet's totals.
const strayRows = "rows that lack a name, a GPU or a domain"

type counterColumn struct {
	column int
	key    event.StringID
}

var headerWord = lazy.Regexp(`[\w\[\]]+`)

func (r *csvReader) findCounters(t *csvscan.Table, header string) (counters []counterColumn) {
	for _, name := range headerWord().FindAllString(header, -1) {
		column := t.Column(strings.ToLower(name))
		if _, isRepeat := r.Input.KernelCounters[name]; column != absent && !isRepeat && isCounter(name) {
			counters = append(counters, counterColumn{column: column, key: r.declareCounter(name)})
		}
	}
	return counters
}

type kernelRecord struct {
	dispatch
	counters event.Args
	// lacksSite says that the file has a column for its process or its queue, and the cell is empty.
	lacksSite bool
}

func (r *csvReader) readKernels(t *csvscan.Table, header string) error {
	var (
		times, counters    = findSpanColumns(t), r.findCounters(t, header)
		name, index        = t.Column("kernelname", "kernel_name"), t.Column("index", "dispatch_id")
		pid, device, queue = t.Column("pid"), t.Column("gpu-id", "gpu_id"), t.Column("queue-id", "queue_id")
		grid, workgroup    = t.Column("grd", "grid_size"), t.Column("wgr", "workgroup_size")
		lds, scratch       = t.Column("lds", "lds_per_workgroup"), t.Column("scr", "scratch_per_workitem")
		vgpr, accum, sgpr  = t.Column("arch_vgpr", "vgpr"), t.Column("accum_vgpr"), t.Column("sgpr")
	)
	if !r.set.has(callsCSV) {
		times.correlation = absent
	}
	parse := func(row *csvscan.Row, k *kernelRecord) {
		if len(row.Word(name)) == 0 || len(row.Word(device)) == 0 {
			return
		}
		k.dispatch = dispatch{
			span:  times.parse(row),
			site:  site{pid: row.Int(pid), device: row.Int(device), id: row.Int(queue), role: event.QueueTrack},
			name:  bytes.TrimSuffix(row.Word(name), []byte(" (.kd)")),
			index: row.Int(index), grid: row.Int(grid), workgroup: row.Int(workgroup), lds: row.Int(lds), scratch: row.Int(scratch),
			registers: row.Int(vgpr), accumulators: row.Int(accum), scalarRegisters: row.Int(sgpr),
		}
		k.lacksSite = pid != absent && k.pid == absent || queue != absent && k.id == absent
		if k.pid == absent {
			k.pid = r.set.pid
		}
		for _, c := range counters {
			if len(row.Word(c.column)) > 0 {
				k.counters.Float(c.key, row.Float(c.column))
			}
		}
	}
	return csvscan.ReadRows(t, parse, func(records []kernelRecord) error {
		for i := range records {
			k := &records[i]
			if k.name == nil {
				r.Input.Lose(strayRows, 1)
				continue
			}
			if k.lacksSite {
				r.Input.Flaw("kernels whose pid or queue is empty")
			}
			if k.start > 0 {
				r.kernels++
			}
			r.Args = append(r.Args, k.counters...)
			r.emitDispatch(&k.dispatch)
		}
		return r.Progress(r.file.Position())
	})
}

// A tracedRecord is a call or GPU work of rocprofv2, which has neither thread nor device.
type tracedRecord struct {
	span
	domain, name, kernel []byte
}

func (r *csvReader) readTraced(t *csvscan.Table) error {
	times, domain, name, kernel := findSpanColumns(t), t.Column("domain"), t.Column("function", "operation"), t.Column("kernel_name")
	hipCall, hsaCall := gpu.Classify(r.Trace, gpu.Runtime), gpu.Classify(r.Trace, gpu.HSA)
	parse := func(row *csvscan.Row, record *tracedRecord) {
		*record = tracedRecord{span: times.parse(row), domain: row.Word(domain), name: row.Word(name), kernel: row.Word(kernel)}
	}
	emitCall := func(record *tracedRecord, call event.Event) {
		call.Name = r.InternBytes(record.name)
		r.emit(record.span, site{pid: r.set.pid, role: event.ThreadTrack}, call)
	}
	return csvscan.ReadRows(t, parse, func(records []tracedRecord) error {
		for i := range records {
			switch record := &records[i]; string(record.domain) {
			case "HIP_API_DOMAIN":
				emitCall(record, hipCall)
			case "HSA_API_DOMAIN":
				emitCall(record, hsaCall)
			case "HIP_OPS_DOMAIN", "HSA_OPS_DOMAIN":
				r.emitTracedWork(record)
			default:
				r.Input.Lose(strayRows, 1)
			}
		}
		return r.Progress(r.file.Position())
	})
}

func (r *csvReader) emitTracedWork(record *tracedRecord) {
	name := r.InternBytes(record.name)
	t := r.operations.Get(name)
	if t.kind == event.Kernel && len(record.kernel) > 0 {
		name = r.InternBytes(record.kernel)
	}
	switch {
	case t.kind != event.Kernel || !r.set.hasTimedKernels():
		r.emitOperation(record.span, site{pid: r.set.pid, device: absent, id: absent, role: event.QueueTrack}, name, t)
	case r.kernels > 0:
		r.kernels--
		r.Input.Skip(repeatedKernels, 1)
	default:
		r.Input.Lose("kernels that the tracer lists beyond those in the results file", 1)
	}
}

func (s *csvSet) hasTimedKernels() bool {
	for _, f := range s.files {
		if f.kind == kernelsCSV && f.start > 0 {
			return true
		}
	}
	return false
}
