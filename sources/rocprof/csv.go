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
	r := csvReader{set: s, rec: rec, agents: map[string]agentList{}, byGUID: map[string]*csvProcesses{}, hasSamples: s.has(samplesCSV)}
	defer r.close()
	r.joinByCorrelation = slices.ContainsFunc(s.members, func(f csvFile) bool { return f.kind == kernelsCSV && !f.hasDispatchIDs })
	for _, f := range s.members {
		rec.Input.Files = append(rec.Input.Files, f.Name)
		r.totalBytes += f.Size
	}
	for i, f := range s.members {
		if i > 0 && s.members[i-1].kind == agentsCSV && f.kind != agentsCSV {
			if err := r.findAgentIndex(); err != nil {
				return err
			}
		}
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
	hasSamples        bool

	file                  *input.Reader
	doneBytes, totalBytes int64 // done counts the files before that one

	// A set holds several processes if rocpd convert wrote it, and a Guid tells them apart.
	agents     map[string]agentList
	agentIndex agentIndex
	byGUID     map[string]*csvProcesses
	processes  []*csvProcess
	latest     csvOwnership // of the last row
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
	if f.Salvage {
		t.Salvage()
	}
	err = r.readTable(t, filepath.Base(f.Name))
	r.accountFor(t.Damage(), f.Name)
	return err
}

func (r *csvReader) accountFor(damage csvscan.Damage, name string) {
	in := r.rec.Input
	for range damage.Repaired {
		in.Flaw("rows with unescaped quotes in a name")
	}
	if damage.Dropped > 0 {
		in.Warn("%s: %v; reading resumed at the next record", filepath.Base(name), damage.FirstFault)
		in.Lose("damaged lines of CSV, of one record or more", damage.Dropped)
	}
}

func (r *csvReader) readTable(t *csvscan.Table, name string) error {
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
	case unknownCSV:
		rows, err := r.countRows(t)
		r.rec.Input.Lose("rows of "+name+", whose kind of record is unknown", rows)
		return err
	case statisticsCSV:
		rows, err := r.countRows(t)
		r.rec.Input.Skip("rows of statistics", rows)
		return err
	}
	return t.Err()
}

func (r *csvReader) countRows(t *csvscan.Table) (rows int64, err error) {
	count := func(batch []struct{}) error {
		rows += int64(len(batch))
		return r.reportProgress()
	}
	err = csvscan.ReadRows(t, func(*csvscan.Row, *struct{}) {}, count)
	return rows, err
}

func (r *csvReader) reportProgress() error {
	done, _ := r.file.Position()
	return r.rec.Progress(r.doneBytes+done, r.totalBytes)
}

// A csvRecord is a row of any kind of trace, parsed.
type csvRecord[T any] struct {
	kind   csvRowKind
	owner  csvOwner
	fields T
}

// readCSVRecords reads a table on all cores. parse must change nothing but its T, and
// emit gets the sound records in order.
func readCSVRecords[T any](r *csvReader, t *csvscan.Table, parse func(*csvscan.Row, *T), emit func(*csvProcess, *T)) error {
	guid, pid, thread := t.Column("guid"), t.Column("process_id"), t.Column("thread_id")
	identity := findIdentityColumns(t)
	parseRecord := func(row *csvscan.Row, record *csvRecord[T]) {
		record.kind = identity.kindOfRow(row)
		if record.kind != recordRow {
			return
		}
		if row.LacksLastCell() {
			row.Fail("ends before its last value, as if the file is cut short")
		}
		record.owner = csvOwner{guid: row.Word(guid), pid: row.Int(pid), thread: row.Int(thread)}
		parse(row, &record.fields)
	}
	emitRecords := func(records []csvRecord[T]) error {
		for i := range records {
			switch record := &records[i]; record.kind {
			case recordRow:
				emit(r.processOf(&record.owner), &record.fields)
			case totalRow:
				r.rec.Input.Skip("rows of totals", 1)
			case strayRow:
				r.rec.Input.Lose("rows that lack a kind, a name or an owner", 1)
			}
		}
		return r.reportProgress()
	}
	return csvscan.ReadRows(t, parseRecord, emitRecords)
}
