package csvscan

import (
	"github.com/traceconvert/trace-convert/internal/parallel"
)

// ReadRows reads the rest of a table on all cores.
//
// parse fills a zeroed T from a row. It runs on many rows at once, and also on text
// that turns out to be no row, so it must change nothing else. The T may keep the
// row's cells.
//
// use gets the values in the order of the file, a batch at a time, up to the row
// before a fault that ends the reading. They are valid during the call. Its error ends the reading.
func ReadRows[T any](t *Table, parse func(*Row, *T), use func([]T) error) error {
	// The chunk with the header is often the whole file, and then needs no goroutines.
	if err := use(parseRows(&t.Row, parse, nil)); err != nil {
		return err
	}
	if t.err != nil || t.end != nil {
		return t.err
	}
	reader := rowReader[T]{header: t.Header, parse: parse, use: use, open: t.open, damage: &t.damage}
	jobs := parallel.NewOrdered(reader.work, reader.finish)
	defer jobs.Close()
	for more := true; more; {
		err := jobs.Submit(func(job *chunkJob[T]) {
			job.chunk = t.chunks.next(job.text)
			more = job.end == nil
		})
		if err != nil {
			return err
		}
	}
	return jobs.Close()
}

// A chunkJob is a chunk and the values of its rows.
type chunkJob[T any] struct {
	chunk
	row    Row
	values []T
}

// A rowReader parses chunks side by side, and passes on their values in order.
//
// Only reading from the start can tell whether a line break is within quotes. So each
// chunk is parsed as if it began with a record, as nearly all do, and is parsed again
// if the one before it turns out to end within one.
type rowReader[T any] struct {
	header *Header
	parse  func(*Row, *T)
	use    func([]T) error
	open   openRecord // at the end of the chunks that are finished
	damage *Damage
}

func (r *rowReader[T]) work(job *chunkJob[T]) { r.parseChunk(job, openRecord{}) }

func (r *rowReader[T]) finish(job *chunkJob[T]) error {
	if r.open.firstLine != 0 {
		r.parseChunk(job, r.open)
	}
	r.open.copyFrom(job.row.open)
	r.damage.add(job.row.damage)
	if err := r.use(job.values); err != nil {
		return err
	}
	return job.row.err
}

func (r *rowReader[T]) parseChunk(job *chunkJob[T], open openRecord) {
	job.row.Header, job.row.damage = r.header, Damage{}
	job.row.err, job.row.faultyRows = nil, 0
	job.row.open.copyFrom(open)
	job.row.begin(job.chunk)
	job.values = parseRows(&job.row, r.parse, job.values[:0])
}

// parseRows appends the values of the rest of a chunk, up to a fault that ends the reading.
func parseRows[T any](row *Row, parse func(*Row, *T), values []T) []T {
	for row.nextRow() {
		var zero T
		values = append(values, zero)
		parse(row, &values[len(values)-1])
		if row.err != nil {
			values = values[:len(values)-1]
		}
	}
	return values
}
