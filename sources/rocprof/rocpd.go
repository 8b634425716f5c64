package rocprof

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/memo"
	"github.com/traceconvert/trace-convert/sources/internal/input"
	"github.com/traceconvert/trace-convert/sources/internal/sqlite"
)

// suffixes returns the endings of a rocpd database's sets of tables. A merged
// file has a set for each process, and ids are unique only within one.
func suffixes(db *sqlite.DB) (list []string) {
	for _, table := range db.Tables() {
		if suffix, ok := strings.CutPrefix(table, "rocpd_metadata"); ok && (db.Has("rocpd_region"+suffix) || db.Has("rocpd_kernel_dispatch"+suffix)) {
			list = append(list, suffix)
		}
	}
	return list
}

// isRocpd reports whether db has the schema of rocprofv3 and the Systems Profiler.
func isRocpd(db *sqlite.DB) bool { return len(suffixes(db)) > 0 }

// rocpdProcess returns the pid of a database's process, or 0 unless it has just one.
func rocpdProcess(db *sqlite.DB) (pid int64) {
	if sets := suffixes(db); len(sets) == 1 {
		_ = sqlite.Scan(db, "rocpd_info_process"+sets[0], func(r *struct{ PID int64 }) { pid = r.PID }) // reading will report a fault
	}
	return pid
}

// isCompute reports whether rocprof-compute wrote db.
func isCompute(db *sqlite.DB) bool { return db.Has("compute_workload") || db.Has("compute_kernel") }

var errCompute = errors.New("an analysis database of rocprof-compute, which holds metrics and no timeline; record one with rocprofv3 --runtime-trace")

var errMixedTables = errors.New("the rows of several databases have been copied into one set of tables, where their ids clash; " +
	"convert the original files together, or join them with rocpd merge")

// readRocpd emits the events of a rocpd database.
func readRocpd(f *input.File, db *sqlite.DB, rec *event.Recorder) error {
	rec.BeginInput(event.Input{Path: f.Name, Clock: event.BootClock, EmptyHint: emptyHint})
	var sets []*rocpdSet
	for _, suffix := range suffixes(db) {
		set := newRocpdSet(f.Env, rec, suffix)
		defer set.close()
		if err := set.checkVersion(db); err != nil {
			return err
		}
		db.Expect(sqlite.Names(set.tables())...)
		sets = append(sets, set)
	}
	db.Progress = rec.Progress
	for _, set := range sets {
		if err := db.ScanAll(rec.Input, set.tables()...); err != nil {
			return err
		}
		if err := set.join(); err != nil {
			return err
		}
	}
	return db.AccountForRest(rec.Input, func(table string) bool { return strings.HasPrefix(table, "rocpd_info_") })
}

// A rocpdSet is one set of tables.
type rocpdSet struct {
	*event.Recorder
	env    *input.Env
	suffix string

	// These are by row id. Rows hold foreign keys, which need not be the system's ids.
	strings   byID[event.StringID]
	hosts     map[int64]string
	processes map[int64]*process
	order     []*process
	firstID   int64 // of order[0]
	threads   map[int64]int64
	agents    map[int64]agent
	symbols   byID[symbol]
	counters  map[int64]counterInfo
	tracks    map[int64]trackRow
	// renamesKernels is by process. Newer writers store the range around every kernel, asked or not.
	renamesKernels map[int64]bool

	gpus            int64
	parameters      parameterKeys
	driverKinds     *memo.Memo[event.StringID, driverKind] // by category
	counterRowNames *memo.Memo[counterRowKey, event.StringID]

	storedTables
	sums counterSums
}

func newRocpdSet(env *input.Env, rec *event.Recorder, suffix string) *rocpdSet {
	s := &rocpdSet{
		Recorder:       rec,
		env:            env,
		suffix:         suffix,
		hosts:          map[int64]string{},
		processes:      map[int64]*process{},
		threads:        map[int64]int64{},
		agents:         map[int64]agent{},
		counters:       map[int64]counterInfo{},
		tracks:         map[int64]trackRow{},
		renamesKernels: map[int64]bool{},
		storedTables:   newStoredTables(env.Budget),
	}
	s.driverKinds = memo.New(func(category event.StringID) driverKind { return driverKindOf(s.Strings[category]) })
	s.counterRowNames = memo.New(s.nameCounterRow)
	return s
}

func (s *rocpdSet) close() {
	_ = s.storedTables.close() // join has reported its error
	for _, p := range s.order {
		p.close()
	}
}

func (s *rocpdSet) table(base string) string { return "rocpd_" + base + s.suffix }

func (s *rocpdSet) tables() []sqlite.Table { return slices.Concat(s.infoTables(), s.recordTables()) }

func (s *rocpdSet) checkVersion(db *sqlite.DB) error {
	version, guids := "3", map[string]bool{}
	err := sqlite.Scan(db, s.table("metadata"), func(r *struct{ Tag, Value []byte }) {
		if string(r.Tag) == "schema_version" {
			version = string(r.Value)
		}
		if string(r.Tag) == "guid" {
			guids[string(r.Value)] = true
		}
	})
	if err == nil && len(guids) > 1 {
		return errMixedTables
	}
	if major, _, _ := strings.Cut(version, "."); err == nil && major != "3" {
		return fmt.Errorf("a rocpd database of schema version %s, and only version 3 can be read; "+
			"use a newer trace-convert, or record with --output-format json", version)
	}
	s.Input.Format = "rocpd database, schema " + version
	return err
}

// process returns the process of a row. It makes one up if the row's is not listed.
func (s *rocpdSet) process(id int64) *process {
	if len(s.order) == 1 && s.firstID == id {
		return s.order[0]
	}
	p, ok := s.processes[id]
	if !ok {
		p = newProcess(s.env, s.Recorder, id)
		p.agents = s.agents
		if len(s.order) == 0 {
			s.firstID = id
		}
		s.processes[id] = p
		s.order = append(s.order, p)
	}
	return p
}

// thread returns the system's id of a thread, or the row id if it is not listed.
func (s *rocpdSet) thread(id int64) int64 { return cmp.Or(s.threads[id], id) }

// name returns an entry of the string table.
func (s *rocpdSet) name(id int64) event.StringID {
	name, ok := s.strings.find(id)
	if !ok {
		s.Input.Flaw("records whose name is not listed")
		return s.Intern(fmt.Sprintf("(missing string %d)", id))
	}
	return name
}
