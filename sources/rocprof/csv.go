package rocprof

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/fault"
	"github.com/traceconvert/trace-convert/internal/human"
	"github.com/traceconvert/trace-convert/sources/internal/csvscan"
	"github.com/traceconvert/trace-convert/sources/internal/input"
)

// Name returns what messages call the set.
func (s *csvSet) Name() string {
	if len(s.Files) == 1 {
		return s.Files[0].Name
	}
	if s.Prefix != "" {
		return filepath.Join(filepath.Dir(s.Files[0].Name), s.Prefix+"_*.csv")
	}
	return fmt.Sprintf("%s and %s", s.Files[0].Name, human.Plural(int64(len(s.Files)-1), "other file"))
}

// Read emits the events of the set's files.
func (s *csvSet) Read(rec *event.Recorder) error {
	rec.BeginInput(event.Input{Path: s.Name(), Format: "rocprofv3 CSV", Clock: event.BootClock, EmptyHint: emptyHint})
	r := csvReader{set: s, rec: rec, agents: map[string]map[int64]agent{}, byGUID: map[string]*csvProcess{}}
	defer r.close()
	r.joinByCorrelation = slices.ContainsFunc(s.members, func(f csvFile) bool { return f.kind == kernelsCSV && !f.hasDispatchIDs })
	for _, f := range s.members {
		rec.Input.Files = append(rec.Input.Files, f.Name)
		r.totalBytes += f.Size
	}
	for _, f := range s.members {
		err := r.readFile(f)
		if err := f.Broken(rec.Input, err); err != nil {
			return fault.In(f.Name, err)
		}
		r.doneBytes += f.Size
	}
	for _, p := range r.processes {
		if err := p.finish(); err != nil {
			return err
		}
	}
	return nil
}

// A csvReader reads one set of files.
type csvReader struct {
	set *csvSet
	rec *event.Recorder
	// joinByCorrelation is for ROCm 6.2, whose kernel traces have no dispatch id.
	joinByCorrelation bool

	file                  *input.Reader
	doneBytes, totalBytes int64 // done counts the files before that one

	// A set holds several processes if rocpd convert wrote it, and a Guid tells them apart.
	agents    map[string]map[int64]agent
	byGUID    map[string]*csvProcess
	processes []*csvProcess
	latest    *csvProcess // of the last row
}

type csvProcess struct {
	*process
	guid string
	// dispatchAgents is kept for PC samples, which name only their dispatch.
	dispatchAgents map[int64]int64
}

func (r *csvReader) close() {
	for _, p := range r.processes {
		p.close()
	}
}

func (r *csvReader) readFile(f csvFile) (err error) {
	r.file, err = f.Reader()
	if err != nil {
		return err
	}
	defer r.file.Close()
	t := csvscan.Open(r.file, csvDialect)
	switch kind := kindOf(t.Header); kind {
	case agentsCSV:
		return r.readAgents(t)
	case callsCSV:
		return r.readCalls(t)
	case kernelsCSV, countersCSV:
		return r.readKernels(t, kind)
	case copiesCSV:
		return r.readCopies(t)
	case allocationsCSV, scratchCSV:
		return r.readAllocations(t, kind)
	case samplesCSV:
		return r.readSamples(t)
	case statisticsCSV:
		for t.Next() {
			r.rec.Input.Skip("rows of statistics", 1)
		}
	}
	return t.Err()
}

// A csvOwner is the cells of a row that say whose it is.
type csvOwner struct {
	guid        []byte
	pid, thread int64
}

// A csvRecord is a row of any kind of trace, parsed.
type csvRecord[T any] struct {
	owner  csvOwner
	fields T
}

// readCSVRecords reads a table on all cores. parse must change nothing but its T, and
// emit gets the rows in order, up to the first that has a fault.
func readCSVRecords[T any](r *csvReader, t *csvscan.Table, parse func(*csvscan.Row, *T), emit func(*csvProcess, *T)) error {
	guid, pid, thread := t.Column("guid"), t.Column("process_id"), t.Column("thread_id")
	parseRecord := func(row *csvscan.Row, record *csvRecord[T]) {
		record.owner = csvOwner{guid: row.Word(guid), pid: row.Int(pid), thread: row.Int(thread)}
		parse(row, &record.fields)
	}
	emitRecords := func(records []csvRecord[T]) error {
		for i := range records {
			emit(r.processOf(&records[i].owner), &records[i].fields)
		}
		done, _ := r.file.Position()
		return r.rec.Progress(r.doneBytes+done, r.totalBytes)
	}
	return csvscan.ReadRows(t, parseRecord, emitRecords)
}

func (r *csvReader) processOf(owner *csvOwner) *csvProcess {
	if r.latest != nil && r.latest.guid == string(owner.guid) {
		return r.latest
	}
	r.latest = r.byGUID[string(owner.guid)]
	if r.latest == nil {
		r.latest = r.addProcess(owner)
	}
	return r.latest
}

func (r *csvReader) addProcess(owner *csvOwner) *csvProcess {
	pid := max(owner.thread, 0) // the main thread's id is the pid
	switch {
	case owner.pid > 0:
		pid = owner.pid
	case r.set.PID > 0:
		pid = r.set.PID
	}
	p := &csvProcess{process: newProcess(r.set.Files[0].Env, r.rec, pid), guid: string(owner.guid)}
	if agents := r.agents[p.guid]; agents != nil {
		p.agents = agents
	}
	if r.set.has(samplesCSV) {
		p.dispatchAgents = map[int64]int64{}
	}
	r.byGUID[p.guid] = p
	r.processes = append(r.processes, p)
	return p
}
