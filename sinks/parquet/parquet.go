// Package parquet writes one typed row for each event. Programs reach it through
// sinks.Create.
package parquet

import (
	"io"

	"github.com/parquet-go/parquet-go"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/parallel"
	"github.com/traceconvert/trace-convert/sinks/internal/output"
)

// groupRows bounds the rows that are held before they are written.
const groupRows = 1 << 17

// New returns the encoder of a Parquet file.
func New(w io.Writer) output.Encoder { return &encoder{w: w} }

// An encoder makes the rows of batches on all cores, and writes them in order.
type encoder struct {
	w       io.Writer
	maker   *rowMaker
	file    *parquet.GenericWriter[schema]
	batches *parallel.Ordered[batchRows]
}

// batchRows is a copy of a batch, and the rows that are made of it.
type batchRows struct {
	batch  event.Batch
	buffer rowBuffer
}

// WantsContext is true because each row names what its event is part of.
func (*encoder) WantsContext() bool { return true }

func (e *encoder) Begin(t *event.Trace) error {
	e.maker = newRowMaker(t)
	e.file = parquet.NewGenericWriter[schema](e.w, parquet.Compression(&parquet.Snappy), parquet.MaxRowsPerRowGroup(groupRows))
	e.batches = parallel.NewOrdered(e.makeRows, e.writeRows)
	return nil
}

func (e *encoder) Write(b *event.Batch) error {
	return e.batches.Submit(func(r *batchRows) { r.batch.CopyFrom(b) })
}

func (e *encoder) makeRows(r *batchRows) {
	r.buffer.reset()
	for i := range r.batch.Events {
		if !r.batch.Events[i].Flags.Has(event.Unselected) {
			e.maker.addRow(&r.buffer, &r.batch, i)
		}
	}
}

func (e *encoder) writeRows(r *batchRows) error {
	_, err := e.file.WriteRows(r.buffer.rows)
	return err
}

func (e *encoder) End() error {
	if err := e.batches.Close(); err != nil {
		return err
	}
	return e.file.Close()
}

func (e *encoder) Close() error {
	if e.batches == nil {
		return nil
	}
	return e.batches.Close()
}
