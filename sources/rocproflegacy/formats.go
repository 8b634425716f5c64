// Package rocproflegacy reads what AMD's profilers before rocprofv3 write: the CSV file and the
// database of the first rocprof, the CSV files of rocprofv2, and the workloads of
// rocprof-compute. Programs reach it through sources.Open.
package rocproflegacy

import (
	"bytes"
	"errors"

	"github.com/traceconvert/trace-convert/internal/lazy"
	"github.com/traceconvert/trace-convert/sources/internal/format"
)

// Formats are what this package reads. Programs reach them through sources.Open.
var Formats = format.Table{
	format.Database{Name: "rocprof-v1", Recognise: isDatabase, Read: readDatabase, Identify: identifyDatabase},
	format.Set{
		Name: "rocprof-legacy-csv", Recognise: format.ByHead(isCSV), Group: csvProfiles, JoinsSiblings: true,
		IsFallback: true, // a line of JSON can hold the columns' names too
	},
	format.Advice("rocprof-v1-fragment", isFragment, errFragment),
	format.Advice("rocprof-legacy-csv-edited", isEditedCSV, errEditedCSV),
}

var (
	errFragment = errors.New("the stub of a results.json that the first rocprof leaves when it traces no API; " +
		"the kernels are in the results.csv or results.db beside it, so convert one of those")
	errNoTimes = errors.New("the kernels of a rocprof run that recorded no times; " +
		"record again with rocprof --timestamp on -i COUNTERS.txt PROGRAM")
	errNoTimesInVersion2 = errors.New("the kernels of rocprofv2 or rocprof-compute, without the columns Start_Timestamp and End_Timestamp; " +
		"give a workload's timestamps.csv, or record again with rocprofv2 --kernel-trace PROGRAM")
	errEditedCSV = errors.New("this looks like a CSV file of rocprof, rocprofv2 or rocprof-compute, but it lacks a column that we need, " +
		"such as the names or the times; give the file as the profiler wrote it")
)

// isFragment reports whether a file begins with a row's label, where a trace's opening belongs.
func isFragment(head []byte) bool {
	return bytes.HasPrefix(head, []byte(`,{"args":{"name":`)) && bytes.Contains(head, []byte(`"process_name"`))
}

// legacySigns match what these profilers write and rocprofv3 does not: a header with their columns
// of a kernel, or a first row with one of their domains.
var legacySigns = lazy.Regexp(`\A[^\n]*(?i:\b(?:gpu[-_]id|kernelname)\b[^\n]*\b(?:grd|grid_size|beginns)\b)|\A[^\n]*\s+"?[A-Z_]+_DOMAIN"?[,;\t]`)

// isEditedCSV is asked only about files that have none of our headers.
func isEditedCSV(head []byte) bool {
	isJSON := bytes.HasPrefix(head, []byte("{")) || bytes.HasPrefix(head, []byte("["))
	return !isJSON && legacySigns().Match(head)
}
