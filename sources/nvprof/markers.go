package nvprof

import (
	"context"
	"math"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/dialect"
	"github.com/traceconvert/trace-convert/internal/spill"
	"github.com/traceconvert/trace-convert/sources/internal/cuda"
	"github.com/traceconvert/trace-convert/sources/internal/sqlite"
)

// markers pairs rows into NVTX ranges. A range is up to three rows with one id, anywhere in
// two tables, and a profile can hold millions. So the rows are sorted by id.
type markers struct {
	*reader
	parts *spill.Sorter[markerPart]
}

// The roles of a row, in the order in which the rows of one id are met.
const (
	styleRole = iota
	startRole
	endRole
	markRole
)

// A markerPart is a row of either table.
type markerPart struct {
	id           int64
	role         int64
	time         sqlite.NullInt
	track        event.TrackID
	name, domain event.StringID
	style        markerStyle
}

type markerStyle struct {
	hasColor        bool
	color, category uint32
	payloadKind     uint32
	payload         uint64
}

func newMarkers(r *reader, budget *spill.Budget) *markers {
	key := func(p *markerPart) spill.Key { return spill.Key{Hi: uint64(p.id), Lo: uint64(p.role)} }
	return &markers{reader: r, parts: spill.New(budget, key)}
}

func (m *markers) close() { _ = m.parts.Close() } // pair has reported its error

func (m *markers) tables() []sqlite.Table {
	return []sqlite.Table{sqlite.Rows(activity+"MARKER", m.marker), sqlite.Rows(activity+"MARKER_DATA", m.style)}
}

type markerRow struct {
	Timestamp sqlite.NullInt `sql:",required"`
	object
	ID, Flags, Name, Domain int64
}

func (m *markers) marker(row *markerRow) {
	const start, end = 2, 4 // other flags are marks, plain or of the synchronization API
	part := markerPart{
		id: cuda.U32(row.ID), role: markRole, time: row.Timestamp, track: m.trackOf(&row.object, "Ranges"),
		name: m.names.Get(row.Name), domain: m.names.Get(row.Domain),
	}
	if row.Flags&start != 0 {
		part.role = startRole
	} else if row.Flags&end != 0 {
		part.role = endRole
	}
	if row.Timestamp.Or(0) == 0 {
		m.Drop("range records with no timestamps")
		return
	}
	m.parts.Put(part)
}

type markerDataRow struct {
	ID, Flags, Color, Category, PayloadKind int64
	Payload                                 []byte
}

func (m *markers) style(row *markerDataRow) {
	const hasColor = 2
	m.parts.Put(markerPart{id: cuda.U32(row.ID), role: styleRole, style: markerStyle{
		hasColor:    row.Flags&hasColor != 0,
		color:       uint32(row.Color),
		category:    uint32(row.Category),
		payloadKind: uint32(row.PayloadKind),
		payload:     word64(row.Payload),
	}})
}

// pair emits the ranges and marks.
func (m *markers) pair(ctx context.Context) error {
	var (
		style markerPart
		open  []markerPart // starts that await an end; more than one only if an id was reused
	)
	emitUnclosed := func() {
		for i := range open {
			m.emitRange(&open[i], open[i].time, event.Unclosed)
		}
		open = open[:0]
	}
	for part, _ := m.parts.Next(); part != nil; part, _ = m.parts.Next() {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if len(open) > 0 && open[0].id != part.id {
			emitUnclosed()
		}
		if part.role != styleRole && part.id == style.id {
			part.style = style.style
		}
		switch {
		case part.role == styleRole:
			style = *part
		case part.role == markRole:
			m.emitRange(part, part.time, event.Mark)
		case part.role == startRole:
			open = append(open, *part)
		case len(open) == 0:
			m.Drop("range ends with no start")
		default:
			m.closeRange(&open[0], part)
			if len(open) == 1 {
				open = open[:0] // which keeps its memory for the next range
			} else {
				open = open[1:]
			}
		}
	}
	emitUnclosed()
	return m.parts.Close()
}

func (m *markers) closeRange(start, end *markerPart) {
	var flags event.Flags
	if end.track != start.track {
		flags = event.Unprojected
		m.Args.Int(m.Intern(dialect.EndedOnThread), m.Tracks[end.track].ID)
	}
	m.emitRange(start, end.time, flags)
}

func (m *markers) emitRange(start *markerPart, end sqlite.NullInt, flags event.Flags) {
	const double, percent, signed = 0, 2, 4
	s := start.style
	if s.hasColor {
		m.Args.Hex(m.Keys.Color, uint64(s.color))
	}
	if s.category != 0 {
		m.Args.Int(m.Keys.Category, int64(s.category))
	}
	switch {
	case s.payload == 0: // which is also how no payload is stored
	case s.payloadKind == double || s.payloadKind == percent:
		m.Args.Float(m.Keys.Payload, math.Float64frombits(s.payload))
	case s.payloadKind == signed:
		m.Args.Int(m.Keys.Payload, int64(s.payload))
	default:
		m.Args.Uint(m.Keys.Payload, s.payload)
	}
	m.emit(sqlite.Span{Start: start.time, End: end},
		event.Event{Kind: event.Range, Name: start.name, Domain: start.domain, Track: start.track, Flags: flags})
}
