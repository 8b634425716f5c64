// Package timeline is what the Chrome and Perfetto sinks share: rows and lanes,
// the arguments that both derive, and encoding on all cores.
package timeline

import (
	"io"
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/parallel"
)

// A Row is one lane of one track. Only what has events gets a row.
type Row struct {
	Track event.TrackID
	Lane  int
	// ID or Encoded is how the format refers to the row from an event.
	ID      uint64
	Encoded []byte
}

// A Piece is a batch on its way into the file.
type Piece struct {
	event.Batch
	// Rows has the row of each event.
	Rows []*Row
	// Head is written before Body. It starts with the descriptions of new rows.
	Head, Body []byte
	// Wanted and Cache are for the format to use while it encodes.
	Wanted []uint64
	Cache  ArgsCache

	derived [maxDerived]event.Arg
}

// A Format encodes one kind of timeline file.
type Format interface {
	// Describe appends to head what introduces a new row, and sets its ID or Encoded.
	// Calls come one at a time, in the order of the events.
	Describe(head []byte, row *Row) []byte
	// Encode fills the piece's Body. It runs for many pieces at once.
	Encode(p *Piece)
	// Complete may add to the piece's Head. Calls come one at a time, in order.
	Complete(p *Piece)
}

// A Writer lays batches out in rows and writes them in a format.
type Writer struct {
	trace   *event.Trace
	format  Format
	anchors bool
	tracks  []trackRows
	pieces  *parallel.Ordered[Piece]
}

type trackRows struct {
	lanes lanes
	rows  []*Row
}

// NewWriter returns a writer to w, which must be closed. anchors says that the
// format ties an arrow to the innermost slice at a point in time.
func NewWriter(w io.Writer, t *event.Trace, f Format, anchors bool) *Writer {
	for _, in := range t.Inputs {
		if in.ThreadTrace.Samples() > 0 {
			in.Warn("its PC samples are totals with no times, so a timeline shows none; stats, .pprof and .rcv do")
		}
	}
	return &Writer{
		trace: t, format: f, anchors: anchors, tracks: make([]trackRows, len(t.Tracks)),
		pieces: parallel.NewOrdered(f.Encode, func(p *Piece) error {
			f.Complete(p)
			if len(p.Head) > 0 {
				if _, err := w.Write(p.Head); err != nil {
					return err
				}
			}
			_, err := w.Write(p.Body)
			return err
		}),
	}
}

// Write starts the encoding of a batch.
func (w *Writer) Write(b *event.Batch) error {
	return w.pieces.Submit(func(p *Piece) {
		p.CopyFrom(b)
		p.Rows, p.Head, p.Body, p.Wanted = p.Rows[:0], p.Head[:0], p.Body[:0], p.Wanted[:0]
		for i := range p.Events {
			p.Rows = append(p.Rows, w.rowOf(p, i))
		}
	})
}

func (w *Writer) rowOf(p *Piece, i int) *Row {
	e := &p.Events[i]
	id := w.trace.Tracks[e.Track].Row
	track, lane := &w.tracks[id], 0
	if e.Kind != event.Counter {
		anchored := w.anchors && len(p.Arrows(i)) > 0
		lane = track.lanes.place(box{start: e.Start, end: e.End, anchored: anchored, empty: anchored && Waits(e, p.Arrows(i))})
	}
	if lane == len(track.rows) {
		row := &Row{Track: id, Lane: lane}
		p.Head = w.format.Describe(p.Head, row)
		track.rows = append(track.rows, row)
	}
	return track.rows[lane]
}

// Waits reports whether a collective's arrow ends at an event. Such an arrow comes from a kernel
// that started later, so it must end within the slice and not at its start.
func Waits(e *event.Event, arrows []event.Arrow) bool {
	return e.Class == event.Communication && slices.ContainsFunc(arrows, func(a event.Arrow) bool { return EndsWait(&a) })
}

// EndsWait reports whether an arrow comes from the rank that came last to a collective.
func EndsWait(a *event.Arrow) bool { return a.Type == event.CollectiveArrow && !a.Out }

// Close waits until everything is written. It may be called again, and on nil.
func (w *Writer) Close() error {
	if w == nil {
		return nil
	}
	return w.pieces.Close()
}
