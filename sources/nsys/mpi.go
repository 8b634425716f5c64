package nsys

import (
	"maps"
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sources/internal/cuda"
	"github.com/traceconvert/trace-convert/sources/internal/sqlite"
)

// mpiCalls makes one event of the rows that a call writes for each of its requests.
type mpiCalls struct {
	*reader
	pending map[int64]*mpiCall // each thread's latest

	domain, requests, tag, remoteRank, rootRank cuda.LazyName
}

func newMPICalls(r *reader) *mpiCalls {
	return &mpiCalls{
		reader:     r,
		pending:    map[int64]*mpiCall{},
		domain:     r.Lazy("mpi"),
		requests:   r.Lazy("requests"),
		tag:        r.Lazy("tag"),
		remoteRank: r.Lazy("remote rank"),
		rootRank:   r.Lazy("root rank"),
	}
}

type mpiRow struct {
	hostRow
	Size, Tag, RemoteRank, RootRank sqlite.NullInt
}

type mpiCall struct {
	mpiRow
	requests int64
}

func (m *mpiCalls) tables() (tables []sqlite.Table) {
	for _, kind := range []string{"P2P", "COLLECTIVES", "START_WAIT", "OTHER"} {
		tables = append(tables, sqlite.Rows("MPI_"+kind+"_EVENTS", m.add))
	}
	return tables
}

func (m *mpiCalls) add(row *mpiRow) {
	call := m.pending[row.GlobalTID]
	switch {
	case call == nil:
		m.pending[row.GlobalTID] = &mpiCall{mpiRow: *row, requests: 1}
	case call.hostRow == row.hostRow:
		call.requests++
		if row.Size != sqlite.Null {
			call.Size = sqlite.NullInt(call.Size.Or(0)) + row.Size
		}
	default:
		m.emitCall(call)
		*call = mpiCall{mpiRow: *row, requests: 1}
	}
}

func (m *mpiCalls) flush() {
	for _, thread := range slices.Sorted(maps.Keys(m.pending)) {
		m.emitCall(m.pending[thread])
	}
}

func (m *mpiCalls) emitCall(c *mpiCall) {
	add := func(key cuda.LazyName, v sqlite.NullInt) {
		if v != sqlite.Null {
			m.Args.Int(key(), int64(v))
		}
	}
	if c.requests > 1 {
		add(m.requests, sqlite.NullInt(c.requests))
	} else {
		add(m.tag, c.Tag)
		add(m.remoteRank, c.RemoteRank)
		add(m.rootRank, c.RootRank)
	}
	e := event.Event{Kind: event.API, Name: m.names.Get(c.Name), Domain: m.domain(), Track: m.threads.Get(c.GlobalTID)}
	if c.Size != sqlite.Null {
		e = cuda.Sized(e, int64(c.Size))
	}
	m.emit(c.Span, e)
}
