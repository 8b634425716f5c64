package textexport

import (
	"cmp"
	"fmt"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/fault"
	"github.com/traceconvert/trace-convert/internal/human"
	"github.com/traceconvert/trace-convert/sources/internal/csvscan"
	"github.com/traceconvert/trace-convert/sources/internal/input"
)

// A traceReader reads the files of one export, and keeps their account.
type traceReader struct {
	*emitter
	content               *input.Reader
	doneBytes, totalBytes int64 // done counts the files before that one
}

func newTraceReader(files []*input.File, rec *event.Recorder, format string) *traceReader {
	rec.BeginInput(event.Input{Path: nameOf(files), Format: format, EmptyHint: "its tables have a header and no rows"})
	r := &traceReader{emitter: newEmitter(rec)}
	for _, f := range files {
		f.IsOneOfSeveral = len(files) > 1
		r.totalBytes += f.Size
		rec.Input.Files = append(rec.Input.Files, f.Name)
	}
	return r
}

func nameOf(files []*input.File) string {
	if len(files) == 1 {
		return files[0].Name
	}
	return fmt.Sprintf("%s and %s", files[0].Name, human.Plural(int64(len(files)-1), "other file"))
}

// readFile calls visit for each table of a file. What lies between the tables, and a fault
// that --salvage gets past, is accounted for only in the last of the passes over a file.
func (r *traceReader) readFile(f *input.File, isLastPass bool, visit func(*table) error) (err error) {
	if r.content, err = f.Reader(); err != nil {
		return fault.In(f.Name, err)
	}
	defer r.content.Close()
	s := tableScanner{salvage: f.Salvage}
	err = s.scan(r.content, visit)
	in := r.Input
	s.damage.Account(in, f.Name)
	if !isLastPass && f.Salvage && fault.IsBroken(err) {
		return nil
	}
	if isLastPass {
		r.doneBytes += f.Size
		in.Lose("rows that a message parts from their header", s.strayRows)
		for _, warning := range s.warnings {
			in.Warn("nvprof printed %q", warning)
		}
	}
	return fault.In(f.Name, f.Broken(in, err))
}

func (r *traceReader) progress() error {
	done, _ := r.content.Position()
	return r.Progress(r.doneBytes+done, r.totalBytes)
}

// readRows parses a table on all cores, and gives its rows to use in order.
func readRows[T any](r *traceReader, t *table, parse func(*csvscan.Row, *T), use func(*T)) error {
	return csvscan.ReadRows(t.Table, parse, func(rows []T) error {
		for i := range rows {
			use(&rows[i])
		}
		return r.progress()
	})
}

func (r *traceReader) readRecords(t *table, emit func(*layout, *record)) error {
	l, err := newLayout(t)
	if err != nil {
		return err
	}
	r.precision.beginTable(l.start, l.duration)
	return readRows(r, t, l.parse, func(rec *record) { emit(l, rec) })
}

// passOver lists a table that is not drawn. Its rows are not parsed, since they may be ragged.
func (r *traceReader) passOver(t *table) error {
	r.Input.Skip(fmt.Sprintf("tables that are not drawn (%s)", cmp.Or(t.title, "summaries")), 1)
	return nil
}
