package rocprof

import (
	"bytes"
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/traceconvert/trace-convert/internal/lazy"
	"github.com/traceconvert/trace-convert/sources/internal/input"
)

// A csvSet is the files of one process.
type csvSet struct {
	Files []*input.File
	// Prefix is what the files' names start with. PID is 0 if nothing states it.
	Prefix string
	PID    int64

	members []csvFile
}

// A csvFile is what a file's name and first row say about its process.
type csvFile struct {
	*input.File
	kind              csvKind
	hasDispatchIDs    bool
	prefix            string
	pid, thread, time int64
}

var csvName = lazy.Regexp(`(?i)^(?:(.*?)_)??(?:agent_info|counter_collection|pc_sampling_(?:host_trap|stochastic)|` +
	`(?:domain|kernel|memory_copy|memory_allocation|scratch_memory|[a-z]+_api)_(?:trace|stats))\.csv(?:\.gz|\.zst)?$`)

// csvPrefix returns what precedes the kind in a file's name, and whether rocprofv3 gives such names.
func csvPrefix(path string) (prefix string, ok bool) {
	match := csvName().FindStringSubmatch(filepath.Base(path))
	if match == nil {
		return "", false
	}
	return match[1], true
}

func describeCSV(f *input.File) csvFile {
	t := openHead(f.Head)
	c := csvFile{File: f, kind: kindOf(t.Header), hasDispatchIDs: t.Has("dispatch_id"), pid: absent, thread: absent, time: absent}
	c.prefix, _ = csvPrefix(f.Name)
	if t.Next() {
		c.pid = t.Int(t.Column("process_id"))
		c.thread = t.Int(t.Column("thread_id"))
		c.time = t.Int(t.Column("start_timestamp", "sample_timestamp"))
	}
	return c
}

// groupCSV sorts the CSV files of one folder into sets. Files with one prefix are
// a set. Renamed files, and those with no prefix, are placed by their first rows.
// A set of agents and statistics alone has no events, and is left out.
func groupCSV(files []*input.File) []*csvSet {
	var sets []*csvSet
	var loose []csvFile
	byPrefix := map[string]*csvSet{}
	for _, f := range files {
		c := describeCSV(f)
		if c.prefix == "" {
			loose = append(loose, c)
			continue
		}
		if byPrefix[c.prefix] == nil {
			pid, _ := strconv.ParseInt(c.prefix, 10, 32) // 0 unless the prefix is a number
			byPrefix[c.prefix] = &csvSet{Prefix: c.prefix, PID: pid}
			sets = append(sets, byPrefix[c.prefix])
		}
		if set := byPrefix[c.prefix]; !slices.ContainsFunc(set.members, c.isCopyOf) {
			set.add(c)
		}
	}
	// Those that say most about their process go first.
	slices.SortStableFunc(loose, func(a, b csvFile) int { return cmp.Compare(b.evidence(), a.evidence()) })
	for _, c := range loose {
		sets = placeCSV(sets, c)
	}
	for _, s := range sets {
		slices.SortStableFunc(s.members, func(a, b csvFile) int { return cmp.Compare(a.kind, b.kind) })
	}
	return slices.DeleteFunc(sets, func(s *csvSet) bool { return !slices.ContainsFunc(s.members, csvFile.hasEvents) })
}

// isCopyOf reports whether two files begin alike, as one does beside its packed copy.
func (c csvFile) isCopyOf(other csvFile) bool { return bytes.Equal(c.Head, other.Head) }

func (c csvFile) hasEvents() bool { return c.kind != agentsCSV && c.kind != statisticsCSV }

// evidence ranks how much a file says about its process.
func (c csvFile) evidence() int {
	switch {
	case !c.hasEvents():
		return 0
	case c.pid > 0:
		return 3
	case c.thread > 0:
		return 2
	}
	return 1
}

func (s *csvSet) add(c csvFile) {
	s.members = append(s.members, c)
	s.Files = append(s.Files, c.File)
	if c.pid > 0 {
		s.PID = c.pid
	}
}

func (s *csvSet) has(kind csvKind) bool {
	return slices.ContainsFunc(s.members, func(c csvFile) bool { return c.kind == kind })
}

// placeCSV adds a file with no prefix to the set that it belongs to, or to a new one.
func placeCSV(sets []*csvSet, c csvFile) []*csvSet {
	var fitting []*csvSet
	for _, s := range sets {
		switch {
		case !c.hasEvents():
			if c.kind == agentsCSV && !s.has(agentsCSV) {
				s.add(c)
			}
		case s.excludes(c):
		case s.isOf(c):
			s.add(c)
			return sets
		case s.beginsNear(c):
			fitting = append(fitting, s)
		}
	}
	if len(fitting) == 1 {
		fitting[0].add(c)
	} else if c.hasEvents() {
		sets = append(sets, &csvSet{})
		sets[len(sets)-1].add(c)
	}
	return sets
}

// isOf reports whether the file names the set's process or one of its threads.
func (s *csvSet) isOf(c csvFile) bool {
	return s.PID > 0 && (c.pid == s.PID || c.thread == s.PID) ||
		c.thread > 0 && slices.ContainsFunc(s.members, func(m csvFile) bool { return m.thread == c.thread })
}

// excludes reports whether the file cannot be part of the set.
func (s *csvSet) excludes(c csvFile) bool {
	return bothKnownAndDiffer(c.pid, s.PID) || slices.ContainsFunc(s.members, c.conflictsWith)
}

// conflictsWith reports whether one process cannot have written both files.
func (c csvFile) conflictsWith(other csvFile) bool {
	switch {
	case c.kind != other.kind:
		return c.listsKernels() && other.listsKernels() && bothKnownAndDiffer(c.thread, other.thread)
	case c.kind == callsCSV || c.kind == samplesCSV: // there is a file for each library, or each way of sampling
		return c.isCopyOf(other)
	}
	return true
}

func (c csvFile) listsKernels() bool { return c.kind == countersCSV || c.kind == kernelsCSV }

func bothKnownAndDiffer(a, b int64) bool { return a > 0 && b > 0 && a != b }

// beginsNear reports whether the file's first row is from about the same time as
// one of the set's. If in doubt files stay apart, since false arrows are worse
// than none.
func (s *csvSet) beginsNear(c csvFile) bool {
	const near = 10 * 60e9
	return slices.ContainsFunc(s.members, func(m csvFile) bool { return m.time > 0 && max(m.time-c.time, c.time-m.time) < near })
}

// errNoTraceCSV refuses a CSV file that has no events, and no sibling with any.
var errNoTraceCSV = errors.New("this CSV file of rocprofv3 lists agents or statistics and has no timeline, " +
	"and no trace of its process is beside it; record one with --runtime-trace")
