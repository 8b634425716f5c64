package textexport

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/lazy"
	"github.com/traceconvert/trace-convert/sources/internal/format"
	"github.com/traceconvert/trace-convert/sources/internal/input"
)

// traceFormats are the exports that have a trace.
var traceFormats = format.Table{
	format.Set{Name: "nvprof-csv", Recognise: holdsTable(func(k tableKind) bool { return k == nvprofTrace }), Group: groupNvprof},
	format.Set{Name: "nsys-csv", Recognise: holdsTable(tableKind.isNsysTrace), Group: groupNsys, JoinsSiblings: true},
}

// adviceFormats are what the two tools print that has no trace in CSV.
var adviceFormats = format.Table{
	format.File{Name: "nvprof-metrics", Recognise: format.IfNamed(holdsTable(func(k tableKind) bool { return k == nvprofMetrics })), Refusal: errNoTimes, IsFallback: true},
	format.File{Name: "nvprof-text", Recognise: format.IfNamed(holdsLine(nvprofResult)), Refusal: errNvprofText, IsFallback: true},
	format.File{Name: "nsys-text", Recognise: format.IfNamed(holdsLine(nsysResult)), Refusal: errNsysText, IsFallback: true},
}

var (
	errNoTimes = errors.New("nvprof's table of metrics or events, which has no times; convert the profile that nvprof -o FILE writes, " +
		"which keeps the metrics too, or print a trace with nvprof --csv --print-gpu-trace and neither --metrics nor --events")
	errNvprofText = errors.New("nvprof's output with no trace in CSV: it is in aligned columns, lacks a column, or nothing was profiled; convert the profile that " +
		"nvprof -o FILE writes, or print one with nvprof --csv -u ns --print-gpu-trace --print-api-trace --log-file trace.csv PROGRAM")
	errNsysText = errors.New("the output of nsys stats with no trace in CSV; convert the .nsys-rep or .sqlite file, or export with " +
		"nsys stats -r cuda_gpu_trace,cuda_api_trace,nvtx_pushpop_trace --format csv -o BASE REPORT.nsys-rep")

	nvprofResult = lazy.Regexp(`(?m)^(==\d+==|========) (Profiling result:|NVPROF is profiling)`)
	nsysResult   = lazy.Regexp(`(?m)^(Processing \[.*\] with \[| \*\* .* \(\w+\):|\[\d+/\d+\] Executing '\w+' stats report)`)
)

// exportOf returns the profile of an export. read returns the step to which times are rounded.
func exportOf(family, stem string, files []*input.File, read func([]*input.File, *event.Recorder) (int64, error)) *format.Profile {
	export := &format.Export{Family: family, Stem: stem}
	return &format.Profile{
		Name: nameOf(files), Files: files, Fidelity: format.Partial, Export: export,
		Read: func(_ *input.Env, rec *event.Recorder) (err error) {
			export.Step, err = read(files, rec)
			return err
		},
	}
}

// groupNvprof makes a profile of each file, since two files of one run need not share an origin.
func groupNvprof(entries []*format.Entry) (profiles []*format.Profile) {
	for _, e := range entries {
		profiles = append(profiles, exportOf("nvprof", filepath.Base(e.Name), []*input.File{e.File()}, readNvprof))
	}
	return profiles
}

// reportFile matches the names that nsys stats -o BASE gives its traces, now and before 2023.
var reportFile = lazy.Regexp(`(?i)^(.*?)_?(cuda_?gpu_?trace|gputrace|cuda_?api_?trace|nvtx_pushpop_trace|nvtxpptrace|cuda_kern_exec_trace|kernexectrace)`)

// groupNsys gathers the files that have one base name, which is all that shows them to be of one run.
func groupNsys(entries []*format.Entry) (profiles []*format.Profile) {
	type run struct {
		base    string
		reports []string
		files   []*input.File
	}
	var runs []*run
	for _, e := range entries {
		base, report := filepath.Base(e.Name), ""
		if parts := reportFile().FindStringSubmatch(base); parts != nil {
			base, report = parts[1], reportOf(parts[2])
		}
		at := slices.IndexFunc(runs, func(r *run) bool { return r.base == base && report != "" && !slices.Contains(r.reports, report) })
		if at < 0 {
			at = len(runs)
			runs = append(runs, &run{base: base})
		}
		runs[at].reports = append(runs[at].reports, report)
		runs[at].files = append(runs[at].files, e.File())
	}
	for _, r := range runs {
		profiles = append(profiles, exportOf("nsys", r.base, r.files, readNsys))
	}
	return profiles
}

// reportOf returns a word that a report's old and new names share.
func reportOf(name string) string {
	words := []string{"gpu", "api", "nvtx", "kern"}
	return words[max(slices.IndexFunc(words, func(word string) bool { return strings.Contains(strings.ToLower(name), word) }), 0)]
}
