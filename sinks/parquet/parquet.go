// Package parquet writes one typed row for each event. Programs reach it through
// sinks.Create.
package parquet

import (
	"io"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/parallel"
	"github.com/traceconvert/trace-convert/sinks/internal/jsontext"
	"github.com/traceconvert/trace-convert/sinks/internal/output"
)

// schema has signed integers and flat columns only, which every engine reads alike.
// Queries depend on the names, and fill adds the values in this order.
type schema struct {
	File        string   `parquet:"file,dict"`
	Host        *string  `parquet:"host,dict"`
	Process     string   `parquet:"process,dict"`
	PID         int64    `parquet:"pid,dict"`
	Rank        *int64   `parquet:"rank,dict"`
	Row         string   `parquet:"track,dict"`
	Thread      *int64   `parquet:"thread,dict"`
	Device      *int64   `parquet:"device,dict"`
	Stream      *int64   `parquet:"stream,dict"`
	Origin      int64    `parquet:"origin_ns,dict"`
	Kind        string   `parquet:"kind,dict"`
	Name        string   `parquet:"name,dict"`
	Domain      *string  `parquet:"domain,dict"`
	Start       int64    `parquet:"start_ns"`
	Duration    int64    `parquet:"duration_ns"`
	Correlation *int64   `parquet:"correlation"`
	Delay       *int64   `parquet:"launch_delay_ns"`
	Bytes       *int64   `parquet:"bytes"`
	Value       *float64 `parquet:"value"`
	Unclosed    bool     `parquet:"unclosed"`
	Args        *string  `parquet:"args"`
}

// groupRows bounds the rows that are held before they are written.
const groupRows = 1 << 17

// New returns the encoder of a Parquet file.
func New(w io.Writer) output.Encoder { return &encoder{w: w} }

type encoder struct {
	w       io.Writer
	file    *parquet.GenericWriter[schema]
	pieces  *parallel.Ordered[piece]
	strings [][]byte
	escaped []string
	kinds   [event.Counter + 1][]byte
	tracks  []rowBuilder // the columns that depend on the track alone
}

// A piece is a batch and its rows.
type piece struct {
	event.Batch
	values rowBuilder
	rows   []parquet.Row
	text   []byte
}

func (e *encoder) Begin(t *event.Trace) error {
	e.escaped = jsontext.EscapeAll(t.Strings)
	for _, s := range t.Strings {
		e.strings = append(e.strings, []byte(s))
	}
	for kind := range e.kinds {
		e.kinds[kind] = []byte(event.Kind(kind).String())
	}
	for id := range t.Tracks {
		e.tracks = append(e.tracks, trackColumns(t, event.TrackID(id)))
	}
	e.file = parquet.NewGenericWriter[schema](e.w, parquet.Compression(&parquet.Snappy), parquet.MaxRowsPerRowGroup(groupRows))
	e.pieces = parallel.NewOrdered(e.fill, func(p *piece) error {
		_, err := e.file.WriteRows(p.rows)
		return err
	})
	return nil
}

func trackColumns(t *event.Trace, id event.TrackID) rowBuilder {
	track := &t.Tracks[id]
	p, device := &t.Processes[track.Process], t.Groups[track.Group].Device
	var r rowBuilder
	r.required(parquet.ByteArrayValue([]byte(strings.ToValidUTF8(p.Input.Path, "\uFFFD"))))
	r.optional(p.Host != 0, parquet.ByteArrayValue([]byte(t.Strings[p.Host])))
	r.required(parquet.ByteArrayValue([]byte(t.ProcessName(track.Process))))
	r.required(parquet.Int64Value(p.PID))
	r.optional(p.Rank != event.NoRank, parquet.Int64Value(int64(p.Rank)))
	r.required(parquet.ByteArrayValue([]byte(t.TrackName(id))))
	r.optional(track.Role == event.ThreadTrack, parquet.Int64Value(track.ID))
	r.optional(device != event.NoDevice, parquet.Int64Value(int64(device)))
	r.optional(track.Role == event.StreamTrack, parquet.Int64Value(track.ID))
	r.required(parquet.Int64Value(t.Origin - p.Input.Shift))
	return r
}

func (e *encoder) Write(b *event.Batch) error {
	return e.pieces.Submit(func(p *piece) { p.CopyFrom(b) })
}

func (e *encoder) fill(p *piece) {
	r := &p.values
	r.values, p.rows, p.text = r.values[:0], p.rows[:0], p.text[:0]
	for i := range p.Events {
		ev, start, text := &p.Events[i], len(r.values), len(p.text)
		r.values, r.column = append(r.values, e.tracks[ev.Track].values...), e.tracks[ev.Track].column
		r.required(parquet.ByteArrayValue(e.kinds[ev.Kind]))
		r.required(parquet.ByteArrayValue(e.strings[ev.Name]))
		r.optional(ev.Domain != 0, parquet.ByteArrayValue(e.strings[ev.Domain]))
		r.required(parquet.Int64Value(ev.Start))
		r.required(parquet.Int64Value(ev.Duration()))
		r.optional(ev.Correlation != 0, parquet.Int64Value(int64(ev.Correlation)))
		if call := event.Launcher(p.Arrows(i)); call != nil && ev.Kind.IsOperation() {
			r.optional(true, parquet.Int64Value(ev.Start-call.Start))
		} else {
			r.optional(false, parquet.Value{})
		}
		r.optional(ev.Flags.Has(event.Sized), parquet.Int64Value(int64(min(ev.Value, 1<<62))))
		r.optional(ev.Kind == event.Counter, parquet.DoubleValue(ev.Value))
		r.required(parquet.BooleanValue(ev.Flags.Has(event.Unclosed)))
		if args := p.Args(i); len(args) > 0 {
			p.text = jsontext.AppendArgs(p.text, args, e.escaped)
		}
		r.optional(len(p.text) > text, parquet.ByteArrayValue(p.text[text:]))
		p.rows = append(p.rows, r.values[start:])
	}
}

func (e *encoder) End() error {
	if err := e.pieces.Close(); err != nil {
		return err
	}
	return e.file.Close()
}

func (e *encoder) Close() error {
	if e.pieces == nil {
		return nil
	}
	return e.pieces.Close()
}

// A rowBuilder appends values, and numbers their columns.
type rowBuilder struct {
	values []parquet.Value
	column int
}

func (r *rowBuilder) add(v parquet.Value, definition int) {
	r.values = append(r.values, v.Level(0, definition, r.column))
	r.column++
}

func (r *rowBuilder) required(v parquet.Value) { r.add(v, 0) }

func (r *rowBuilder) optional(present bool, v parquet.Value) {
	if present {
		r.add(v, 1)
	} else {
		r.add(parquet.Value{}, 0)
	}
}
