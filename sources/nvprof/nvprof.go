// Package nvprof reads the databases of NVIDIA's nvprof, and the XML files in
// which the Visual Profiler wraps them. Programs reach it through sources.Open.
//
// The schema version does not fix the columns, so all are found by name.
package nvprof

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/memo"
	"github.com/traceconvert/trace-convert/internal/symbol"
	"github.com/traceconvert/trace-convert/sources/internal/cuda"
	"github.com/traceconvert/trace-convert/sources/internal/gpu"
	"github.com/traceconvert/trace-convert/sources/internal/input"
	"github.com/traceconvert/trace-convert/sources/internal/sqlite"
)

// activity is the prefix of nearly every table.
const activity = "CUPTI_ACTIVITY_KIND_"

// isDatabase reports whether nvprof wrote db.
func isDatabase(db *sqlite.DB) bool {
	return db.Has("StringTable") || db.Has("Version") && db.Has(activity+"RUNTIME")
}

// readDatabase emits the events of an nvprof database.
func readDatabase(f *input.File, db *sqlite.DB, rec *event.Recorder) error {
	return read(f, db, rec, "nvprof database")
}

var memoryKinds = []string{"Unknown", "Pageable", "Pinned", "Device", "Array", "Managed", "Device Static", "Managed Static"}

// A reader holds what the rows of one database refer to. One database is one process.
type reader struct {
	*cuda.Emitter
	process event.ProcessID
	strings map[int64]string
	names   *memo.Memo[int64, event.StringID]
	kernels *memo.Memo[int64, event.StringID] // demangled names
	threads *memo.Memo[int64, event.TrackID]
	metrics metrics
}

func read(f *input.File, db *sqlite.DB, rec *event.Recorder, format string) error {
	rec.BeginInput(event.Input{
		Path: f.Name, Format: format,
		EmptyHint: "nvprof leaves such a file when the program made no CUDA call, did its work in a child process " +
			"(add --profile-child-processes), or ran on a GPU newer than Turing (use Nsight Systems)",
	})
	r := newReader(f.Context, rec)
	markers := newMarkers(r, f.Budget)
	defer markers.close()

	tables := slices.Concat(r.lookupTables(), r.metricTables(), r.callTables(), r.workTables(), markers.tables(),
		r.memoryTables(), r.directiveTables(), r.sampleTables())
	db.Expect(sqlite.Names(tables)...)
	db.Progress = rec.Progress
	if err := db.ScanAll(rec.Input, tables...); err != nil {
		return err
	}
	if err := markers.pair(f.Context); err != nil {
		return err
	}
	r.metrics.account(rec.Input)
	return r.accountForRest(db)
}

func newReader(ctx context.Context, rec *event.Recorder) *reader {
	r := &reader{Emitter: cuda.NewEmitter(rec, memoryKinds), process: rec.AddProcess(0, ""), strings: map[int64]string{}}
	r.names = memo.New(func(id int64) event.StringID { return r.Intern(r.text(id)) })
	r.kernels = memo.New(func(id int64) event.StringID {
		if ctx.Err() != nil { // a chunk of rows can hold thousands of long names
			return 0
		}
		return r.Intern(symbol.Demangle(r.text(id)))
	})
	r.threads = memo.New(func(tid int64) event.TrackID { return r.Thread(r.process, cuda.U32(tid)) })
	return r
}

// text returns an entry of the string table. Entry 0 stands for none.
func (r *reader) text(id int64) string {
	if id == 0 {
		return ""
	}
	text, ok := r.strings[id]
	if !ok {
		r.Input.Flaw("names that are not in the table StringTable")
		return fmt.Sprintf("(missing string %d)", id)
	}
	return text
}

func (r *reader) gpu(device int64) event.GroupID { return r.GPU(r.process, int(cuda.U32(device))) }

// notePID gives the process its pid, which only some tables hold.
func (r *reader) notePID(pid int64) {
	p := &r.Processes[r.process]
	p.PID = cmp.Or(p.PID, cuda.U32(pid))
}

// emit records e with the times of a row.
func (r *reader) emit(span sqlite.Span, e event.Event) {
	// On Linux nvprof records Unix time. On Windows its values are far smaller,
	// and count from a point that it does not state.
	if gpu.IsUnixTime(int64(span.Start)) {
		r.Input.Clock = event.UnixClock
	}
	span.Emit(r.Recorder, e)
}
