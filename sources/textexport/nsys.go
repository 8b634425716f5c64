package textexport

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/fault"
	"github.com/traceconvert/trace-convert/sources/internal/csvscan"
	"github.com/traceconvert/trace-convert/sources/internal/input"
)

// An nsysReader reads the reports of one run of Nsight Systems.
type nsysReader struct {
	*traceReader
	has       map[tableKind]bool
	processes map[int64]event.ProcessID // by pid
	// callers are the processes that have calls.
	callers []event.ProcessID
	// launches has, by thread, the latest call that cuda_kern_exec_trace has named.
	launches    map[event.TrackID]launch
	launchCount int64
	graphs      graphLaunches
}

// A report is a table of some file, known by its kind and by the database that it came from.
type report struct {
	file     *input.File
	kind     tableKind
	database string
}

func readNsys(files []*input.File, rec *event.Recorder) (step int64, err error) {
	shared := newTraceReader(files, rec, "nsys stats CSV")
	var reports []report
	var databases []string
	var editedTable error
	for _, f := range files {
		err := shared.readFile(f, false, func(t *table) error {
			if t.kind == nsysEditedTrace {
				editedTable = fault.In(f.Name, fmt.Errorf("a trace of nsys stats without the column %q, as if that is renamed or removed", t.lackedColumn))
				rec.Input.Lose(fmt.Sprintf("tables that cannot be read (%v)", editedTable), 1)
				return nil
			}
			if !t.kind.isNsysTrace() {
				return shared.passOver(t)
			}
			if found := (report{file: f, kind: t.kind, database: t.database}); !slices.Contains(reports, found) {
				reports = append(reports, found)
			}
			if !slices.Contains(databases, t.database) {
				databases = append(databases, t.database)
			}
			return nil
		})
		if err != nil {
			return 0, err
		}
	}
	if len(reports) == 0 && editedTable != nil {
		return 0, fmt.Errorf("%w; export it again, or convert the .nsys-rep or .sqlite file", editedTable)
	}
	// The tables that name processes come first, since cuda_gpu_trace names none.
	order := []tableKind{nsysAPITrace, nsysRangeTrace, nsysLaunchTrace, nsysGPUTrace}
	slices.SortStableFunc(reports, func(a, b report) int {
		return cmp.Or(slices.Index(databases, a.database)-slices.Index(databases, b.database), slices.Index(order, a.kind)-slices.Index(order, b.kind))
	})
	var r *nsysReader
	for i, next := range reports {
		if i == 0 || next.database != reports[i-1].database {
			r = &nsysReader{traceReader: shared, has: map[tableKind]bool{}, processes: map[int64]event.ProcessID{}, launches: map[event.TrackID]launch{}}
			for _, other := range reports {
				r.has[other.kind] = r.has[other.kind] || other.database == next.database
			}
		}
		isLastPass := !slices.ContainsFunc(reports[i+1:], func(later report) bool { return later.file == next.file })
		err := r.readFile(next.file, isLastPass, func(t *table) error {
			if t.kind != next.kind || t.database != next.database {
				return nil
			}
			err := r.readTable(t)
			if err != nil && !isLastPass && next.file.Salvage && fault.IsBroken(err) {
				return nil // the last pass meets it again
			}
			return err
		})
		if err != nil {
			return 0, err
		}
		isLastOfRun := i == len(reports)-1 || reports[i+1].database != next.database
		if isLastOfRun && (r.has[nsysGPUTrace] || r.has[nsysLaunchTrace]) {
			r.graphs.warn(rec.Input)
		}
	}
	shared.precision.report(rec, "nsys stats --timeunit nsec")
	return max(shared.precision.startStep, shared.precision.durationStep), nil
}

func (r *nsysReader) readTable(t *table) error {
	switch t.kind {
	case nsysAPITrace:
		return r.readRecords(t, r.call)
	case nsysRangeTrace:
		return r.readRecords(t, r.pushPop)
	case nsysLaunchTrace:
		return r.readLaunches(t)
	}
	process, isKnown := r.processOfWork()
	return r.readRecords(t, func(l *layout, rec *record) {
		r.graphs.noteWork(rec.correlation)
		if !isKnown {
			rec.correlation = csvscan.Absent
		}
		if !r.emitWork(process, l, rec) {
			r.Drop("rows of cuda_gpu_trace of an unknown kind")
		}
	})
}

func (r *nsysReader) process(pid int64) event.ProcessID {
	id, ok := r.processes[pid]
	if !ok {
		id = r.AddProcess(max(pid, 0), "")
		r.processes[pid] = id
	}
	return id
}

func (r *nsysReader) thread(rec *record) event.TrackID {
	track := r.Thread(r.process(rec.pid), max(rec.tid, 0))
	if len(rec.threadName) > 0 && r.Tracks[track].Name == 0 && string(rec.threadName) != "None" {
		r.Tracks[track].Name = r.InternBytes(rec.threadName)
	}
	return track
}

// processOfWork returns the process for the rows of cuda_gpu_trace, and whether their ids can be trusted in it.
func (r *nsysReader) processOfWork() (process event.ProcessID, isKnown bool) {
	switch {
	case len(r.callers) == 1:
		return r.callers[0], true
	case len(r.callers) > 1:
		if _, isWarned := r.processes[csvscan.Absent]; !isWarned {
			r.Input.Warn("cuda_gpu_trace does not say which of %d processes its rows belong to, so they stand apart and have no arrows; "+
				"convert the .nsys-rep or .sqlite file", len(r.callers))
		}
	case len(r.processes) == 1:
		for _, only := range r.processes {
			return only, true
		}
	}
	return r.process(csvscan.Absent), len(r.callers) == 0
}

func (r *nsysReader) noteCaller(thread event.TrackID) {
	if process := r.Tracks[thread].Process; !slices.Contains(r.callers, process) {
		r.callers = append(r.callers, process)
	}
}

func (r *nsysReader) call(l *layout, rec *record) {
	if r.has[nsysLaunchTrace] && !r.has[nsysGPUTrace] {
		rec.correlation = idByStart(l.start, rec.start)
	}
	thread := r.thread(rec)
	r.noteCaller(thread)
	r.graphs.noteCall(rec)
	r.emitCall(thread, rec)
}

func (r *nsysReader) pushPop(_ *layout, rec *record) {
	if rec.start == csvscan.Absent {
		r.Drop("range records with no timestamps")
		return
	}
	// Since 2023, the default domain's names begin with the colon that follows any other domain's.
	name := bytes.TrimPrefix(rec.name, []byte(":"))
	e := event.Event{Kind: event.Range, Name: r.InternBytes(name), Track: r.thread(rec), Start: rec.start, End: rec.start + max(rec.duration, 0)}
	if rec.duration == csvscan.Absent {
		e.Flags = event.Unclosed
	}
	r.Emit(e)
}
