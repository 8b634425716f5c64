package rocproflegacy

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/traceconvert/trace-convert/internal/lazy"
	"github.com/traceconvert/trace-convert/sources/internal/csvscan"
	"github.com/traceconvert/trace-convert/sources/internal/format"
	"github.com/traceconvert/trace-convert/sources/internal/input"
)

// A csvKind is what a file's header says that it holds.
type csvKind int

const (
	notCSV csvKind = iota
	kernelsCSV
	callsCSV
	operationsCSV
	markersCSV
)

func kindOf(h *csvscan.Header) csvKind {
	switch {
	case h.Column("agent_id", "thread_id", "process_id", "counter_name") != absent: // rocprofv3's
	case h.Column("kernelname", "kernel_name") != absent && h.Column("gpu-id", "gpu_id") != absent:
		return kernelsCSV
	case h.Has("domain", "function", "start_timestamp", "end_timestamp"):
		return callsCSV
	case h.Has("domain", "operation", "start_timestamp", "stop_timestamp"):
		return operationsCSV
	case h.Has("domain", "roctx_id", "message", "timestamp"):
		return markersCSV
	}
	return notCSV
}

// openCSV returns the table of a file, and its header as the file spells it.
func openCSV(r io.Reader) (t *csvscan.Table, header string) {
	t = csvscan.Open(r, &csvscan.Dialect{
		Writer:       "rocprof",
		HeaderWithin: 20,
		FreeText:     []string{"kernelname", "kernel_name", "function", "message"},
		IsHeader:     func(h *csvscan.Header) bool { return kindOf(h) != notCSV },
		Preamble: func(line []byte) bool {
			header = string(line)
			return true
		},
	})
	return t, header
}

// isCSV goes by the first columns of kernels, since a header of counters can outrun the head.
// Calls are told from rocprofv3's by their domain.
func isCSV(head []byte) bool {
	t, _ := openCSV(bytes.NewReader(head))
	kind := kindOf(t.Header)
	if kind == callsCSV && t.Next() {
		return bytes.HasSuffix(t.Word(t.Column("domain")), []byte("_DOMAIN"))
	}
	return kind != notCSV
}

// A csvFile is a file, and what its header and first row say.
type csvFile struct {
	*input.File
	kind                csvKind
	columns             int
	isNamed, isVersion1 bool // by the user; with the first rocprof's header
	// timesErr says why a file of kernels has no times, if it has none.
	timesErr        error
	pid, start, end int64
}

func peek(e *format.Entry) csvFile {
	f := csvFile{File: e.File(), isNamed: e.IsNamed}
	r, err := f.Reader()
	if err != nil {
		return f // reading the profile will report any fault
	}
	defer r.Close()
	t, _ := openCSV(r)
	f.kind, f.columns, f.isVersion1 = kindOf(t.Header), len(t.Names()), t.Has("kernelname")
	times := findSpanColumns(t)
	if f.kind == kernelsCSV && t.Err() == nil {
		f.timesErr = checkTimeColumns(t, times, f.isVersion1)
	}
	if t.Next() {
		f.pid, f.start, f.end = max(t.Int(t.Column("pid")), 0), t.Int(times.start), t.Int(times.end)
	}
	return f
}

// checkTimeColumns tells a run that recorded no times from a file whose columns of times were changed.
func checkTimeColumns(t *csvscan.Table, times spanColumns, isVersion1 bool) error {
	switch {
	case times.start != absent && times.end != absent:
		return nil
	case times.start != absent || times.end != absent || t.Column("dispatchns", "completens", "durationns") != absent:
		return errEditedCSV
	case isVersion1:
		return errNoTimes
	}
	return errNoTimesInVersion2
}

var (
	// version2Name captures the pid or the name that the files of one process end in.
	version2Name = lazy.Regexp(`^(?:results|(?:hip_api|hsa_api|hcc_ops|async_copy|roctx)_trace)_(.+)\.csv(?:\.gz|\.zst)?$`)
	workloadName = lazy.Regexp(`^(?:pmc_perf|timestamps)\.csv(?:\.gz|\.zst)?$`)
)

// A csvSet is the files that are read as one profile.
type csvSet struct {
	files []csvFile
	pid   int64 // for the rows that state none
	// otherRuns are the files of a workload that hold the same kernels.
	otherRuns []string
}

func (s *csvSet) has(kind csvKind) bool {
	return slices.ContainsFunc(s.files, func(f csvFile) bool { return f.kind == kind })
}

func csvProfiles(entries []*format.Entry) (profiles []*format.Profile) {
	var files []csvFile
	for _, e := range entries {
		files = append(files, peek(e))
	}
	isWorkload := slices.ContainsFunc(files, func(f csvFile) bool { return workloadName().MatchString(filepath.Base(f.Name)) })
	var sets []*csvSet
	var runs []csvFile
	bySuffix := map[string]*csvSet{}
	for _, f := range files {
		match := version2Name().FindStringSubmatch(filepath.Base(f.Name))
		switch {
		case match != nil && bySuffix[match[1]] != nil && !f.isVersion1:
			set := bySuffix[match[1]]
			set.files, set.pid = append(set.files, f), cmp.Or(f.pid, set.pid)
		case match != nil && !f.isVersion1:
			pid, _ := strconv.ParseUint(match[1], 10, 31) // 0 for a name
			set := &csvSet{files: []csvFile{f}, pid: cmp.Or(f.pid, int64(pid))}
			bySuffix[match[1]] = set
			sets = append(sets, set)
		case isWorkload && f.kind == kernelsCSV && !f.isNamed && f.timesErr == nil:
			runs = append(runs, f)
		default:
			sets = append(sets, &csvSet{files: []csvFile{f}, pid: f.pid})
		}
	}
	if len(runs) > 0 {
		sets = append(sets, fullestRun(runs))
	}
	for _, set := range sets {
		p := set.profile(!entries[0].IsNamed)
		if named := set.files[0]; isWorkload && named.isNamed {
			p.Note = noteOfOtherRuns(named, runs)
		}
		profiles = append(profiles, p)
	}
	return profiles
}

// noteOfOtherRuns tells of the files of a workload that repeat the kernels of a named one, if any do.
func noteOfOtherRuns(named csvFile, runs []csvFile) string {
	var names []string
	for _, f := range runs {
		if f.start > 0 && f.start == named.start && f.end == named.end {
			names = append(names, filepath.Base(f.Name))
		}
	}
	if len(names) == 0 {
		return ""
	}
	return named.Name + ": the same kernels are in " + format.ListNames(names) +
		", and count once for each of these files that is named; name the folder to read them once"
}

// fullestRun picks the file of a rocprof-compute workload that has the most counters. That
// joins the runs and has no pid, so it takes the pid of the run whose times it has.
func fullestRun(runs []csvFile) *csvSet {
	fullest := slices.MaxFunc(runs, func(a, b csvFile) int { return cmp.Compare(a.columns, b.columns) })
	set := &csvSet{files: []csvFile{fullest}, pid: fullest.pid}
	for _, f := range runs {
		if strings.HasPrefix(filepath.Base(f.Name), "timestamps.") {
			set.pid = cmp.Or(set.pid, f.pid)
		}
		if f.File != fullest.File {
			set.otherRuns = append(set.otherRuns, f.Name)
		}
	}
	return set
}

func (s *csvSet) profile(isInFolder bool) *format.Profile {
	first := s.files[0]
	p := &format.Profile{Name: first.Name, Read: s.read, Fidelity: format.Partial, MustSalvage: isInFolder && len(s.files) > 1}
	p.Family = format.FamilyAMD
	for _, f := range s.files {
		f.IsOneOfSeveral = len(s.files) > 1
		p.Files = append(p.Files, f.File)
		if f.pid > 0 {
			p.PIDs = append(p.PIDs, f.pid)
		}
		if f.start > 0 {
			p.Fingerprints = append(p.Fingerprints, format.FingerprintOf("%d %d", f.start, f.end))
		}
	}
	if len(s.files) == 1 && first.timesErr != nil {
		p.Read, p.Refusal = nil, first.timesErr
		p.HasNoTimeline = !errors.Is(first.timesErr, errEditedCSV)
	}
	return p
}

var errNoHeader = errors.New("it has none of the headers of rocprof, rocprofv2 or rocprof-compute")
