package textexport

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/lazy"
	"github.com/traceconvert/trace-convert/sources/internal/csvscan"
	"github.com/traceconvert/trace-convert/sources/internal/format"
	"github.com/traceconvert/trace-convert/sources/internal/input"
)

var rocprofTotalColumn = []string{"totaldurationns", "total_duration_ns"}

// rocprofSummaryDialect is that of rocprof v1's results.stats.csv and rocprofv3's kernel_stats.csv.
var rocprofSummaryDialect = &csvscan.Dialect{
	Writer:       "rocprof",
	HeaderWithin: 8,
	FreeText:     []string{"name"},
	IsHeader: func(h *csvscan.Header) bool {
		return h.Has("name", "calls") && h.Column(rocprofTotalColumn...) != csvscan.Absent
	},
}

var (
	rocmCallName = lazy.Regexp(`^(_*hip[A-Z]|hsa_)\w*$`)
	// These match the other summaries, which have the same header.
	rocmOtherRow  = lazy.Regexp(`^((MEMORY|SCRATCH|KERNEL|HIP|HSA|MARKER|RCCL|KFD)_[A-Z_]+|Copy(Host|Device)To\w+|async-copy)$`)
	rocmOtherFile = lazy.Regexp(`(domain|copy|marker(_api)?|roctx|rccl_api|rocdecode_api|rocjpeg_api|memory|allocation)_stats\.csv`)
	rocmCallFile  = lazy.Regexp(`(hip|hsa)(_api)?_stats\.csv`)
	// rocmSetFile matches a file of rocprofv3, and captures what the files of its process begin with.
	rocmSetFile = lazy.Regexp(`^(.*?)(?:kernel|hip_api|hsa_api)_stats\.csv`)
)

// rocprofSubject tells a summary's subject from its file's name and its first row.
func rocprofSubject(path string, name []byte) summarySubject {
	switch base := filepath.Base(path); {
	case strings.Contains(base, "kernel_stats.csv"):
		return kernelSubject
	case rocmOtherFile().MatchString(base) || rocmOtherRow().Match(name):
		return otherSubject
	case rocmCallFile().MatchString(base) || rocmCallName().Match(name):
		return callSubject
	}
	return kernelSubject
}

// isRocprofSummary takes only a file that the user names. One of rocprofv3 with a trace
// beside it stands for that trace.
func isRocprofSummary(e *format.Entry) bool {
	subject, header := peekRocprofSummary(e)
	return header != nil && subject != otherSubject && !hasRocprofTraceBeside(e.Path)
}

// isOtherSummaryOfVersion1 goes by the lack of the column MinNs, which rocprofv3's summaries have.
func isOtherSummaryOfVersion1(e *format.Entry) bool {
	subject, header := peekRocprofSummary(e)
	return header != nil && subject == otherSubject && !header.Has("minns") && !header.Has("min_ns") && !hasRocprofTraceBeside(e.Path)
}

var errOtherSummaryOfVersion1 = errors.New("the first rocprof's summary of copies or ranges, which is not read; " +
	"give the results.db or results.json of its run, or for stats its results.stats.csv")

// peekRocprofSummary returns the subject and the header of a named summary. For any other file the header is nil.
func peekRocprofSummary(e *format.Entry) (summarySubject, *csvscan.Header) {
	if !e.IsNamed || e.File() == nil {
		return otherSubject, nil
	}
	rows := csvscan.Open(bytes.NewReader(e.File().Head), rocprofSummaryDialect)
	if !rows.HasHeader() {
		return otherSubject, nil
	}
	var name []byte
	if rows.Next() {
		name = rows.Word(rows.Column("name"))
	}
	return rocprofSubject(e.Name, name), rows.Header
}

func hasRocprofTraceBeside(path string) bool {
	parts := rocmSetFile().FindStringSubmatch(filepath.Base(path))
	if parts == nil {
		return false
	}
	trace := regexp.MustCompile("^" + regexp.QuoteMeta(parts[1]) + `((kernel|[a-z]+_api|memory_copy|memory_allocation|scratch_memory)_trace|counter_collection)\.csv`)
	listing, _ := os.ReadDir(filepath.Dir(path)) // if it cannot be listed, the file is alone
	return slices.ContainsFunc(listing, func(item os.DirEntry) bool { return trace.MatchString(item.Name()) })
}

func readRocprofSummary(f *input.File, rec *event.Recorder) error {
	r := newSummaryReader(rec, f.Name, "summary of rocprof (CSV)")
	content, err := f.Reader()
	if err != nil {
		return err
	}
	defer content.Close()
	rows := csvscan.Open(content, rocprofSummaryDialect)
	if f.Salvage {
		rows.Salvage()
	}
	nanoseconds := func(names ...string) measure { return measure{index: rows.Column(names...), unit: 1, step: 1} }
	columns := summaryColumns{
		name: rows.Column("name"), count: rows.Column("calls"), percent: rows.Column("percentage"),
		total: nanoseconds(rocprofTotalColumn...), min: nanoseconds("minns", "min_ns"), max: nanoseconds("maxns", "max_ns"),
		median: nanoseconds("medianns"), deviation: nanoseconds("stddev", "std_dev"),
	}
	var subject summarySubject
	var shares shareSum
	for rows.Next() {
		name := rows.Word(columns.name)
		if subject == otherSubject {
			subject = rocprofSubject(f.Name, name)
		}
		if r.addRow(&rows.Row, &columns, subject) {
			shares.add(&rows.Row, columns.percent)
		}
	}
	if rows.Err() == nil {
		shares.check(r.input)
	}
	return r.finish(f, rows.Damage(), rows.Err())
}
