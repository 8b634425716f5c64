package nvprof

import (
	"fmt"
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/memo"
	"github.com/traceconvert/trace-convert/sources/internal/cuda"
	"github.com/traceconvert/trace-convert/sources/internal/sqlite"
)

// directiveTables are those of the OpenACC and OpenMP runtimes.
func (r *reader) directiveTables() []sqlite.Table {
	openACC := r.openACC()
	return []sqlite.Table{
		sqlite.Rows(activity+"OPENACC_OTHER", openACC),
		sqlite.Rows(activity+"OPENACC_DATA", openACC),
		sqlite.Rows(activity+"OPENACC_LAUNCH", openACC),
		sqlite.Rows(activity+"OPENMP", r.openMP),
	}
}

// An openACCRow has the columns of all three tables.
type openACCRow struct {
	sqlite.Span
	site
	CuProcessID, CuThreadID int64 // threadId is OpenACC's own count
	FuncName, Async         int64

	Bytes   sqlite.NullInt
	VarName int64

	NumGangs                             sqlite.NullInt
	NumWorkers, VectorLength, KernelName int64
}

// A site is what happened, and for which line of source.
type site struct{ EventKind, SrcFile, LineNo int64 }

var openACCNames = []string{
	"", "acc_device_init", "acc_device_shutdown", "acc_runtime_shutdown", "acc_enqueue_launch", "acc_enqueue_upload",
	"acc_enqueue_download", "acc_wait", "acc_implicit_wait", "acc_compute_construct", "acc_update", "acc_enter_data",
	"acc_exit_data", "acc_create", "acc_delete", "acc_alloc", "acc_free",
}

// siteName returns a name as nvprof prints it: "acc_wait@main.cpp:69".
func (r *reader) siteName(s site) event.StringID {
	name := cuda.Label(openACCNames, s.EventKind, "OpenACC event")
	if file := r.text(s.SrcFile); file != "" {
		name += fmt.Sprintf("@%s:%d", file[strings.LastIndexAny(file, `/\`)+1:], s.LineNo)
	}
	return r.Intern(name)
}

func (r *reader) openACC() func(*openACCRow) {
	names := memo.New(r.siteName)
	return func(row *openACCRow) {
		r.notePID(row.CuProcessID)
		e := event.Event{Kind: event.API, Name: names.Get(row.site), Domain: r.Intern("openacc"), Track: r.threads.Get(row.CuThreadID)}
		r.optionalName("file", r.names.Get(row.SrcFile))
		r.optionalName("function", r.names.Get(row.FuncName))
		r.optionalName("variable", r.names.Get(row.VarName))
		r.optionalName("kernel", r.kernels.Get(row.KernelName))
		if row.Async >= 0 {
			r.Args.Int(r.Intern("async"), row.Async)
		}
		if row.NumGangs != sqlite.Null {
			r.Args.Int(r.Intern("gangs"), int64(row.NumGangs))
			r.Args.Int(r.Intern("workers"), row.NumWorkers)
			r.Args.Int(r.Intern("vector length"), row.VectorLength)
		}
		if row.Bytes != sqlite.Null {
			e = cuda.Sized(e, int64(row.Bytes))
		}
		r.emit(row.Span, e)
	}
}

func (r *reader) optionalName(key string, value event.StringID) {
	if value != 0 {
		r.Args.Name(r.Intern(key), value)
	}
}

type openMPRow struct {
	sqlite.Span
	EventKind, CuProcessID, CuThreadID int64
}

var openMPNames = []string{"", "omp_parallel", "omp_task", "omp_thread", "omp_idle", "omp_wait_barrier", "omp_wait_taskwait"}

func (r *reader) openMP(row *openMPRow) {
	r.notePID(row.CuProcessID)
	r.emit(row.Span, event.Event{
		Kind: event.API, Name: r.Intern(cuda.Label(openMPNames, row.EventKind, "OpenMP event")),
		Domain: r.Intern("openmp"), Track: r.threads.Get(row.CuThreadID),
	})
}
