package rocprof

import (
	"bytes"

	"github.com/traceconvert/trace-convert/internal/lazy"
	"github.com/traceconvert/trace-convert/sources/internal/csvscan"
)

// A csvRowKind tells a record from a row that someone has added in a spreadsheet.
type csvRowKind uint8

const (
	recordRow csvRowKind = iota
	totalRow
	strayRow
)

// identityColumns are those that a record fills, and a row of sums does not.
type identityColumns struct{ kind, subject, owner int }

func findIdentityColumns(t *csvscan.Table) identityColumns {
	return identityColumns{
		kind:    t.Column("kind", "domain", "counter_name"),
		subject: t.Column("kernel_name", "function", "direction", "operation", "sample_timestamp"),
		owner:   t.Column("agent_id", "source_agent_id", "thread_id"),
	}
}

var totalLabel = lazy.Regexp(`(?i)^((grand |sub-?)?totals?|sum|average|mean):?$`)

func (c identityColumns) kindOfRow(row *csvscan.Row) csvRowKind {
	if bytes.IndexByte(row.Text(c.kind), '_') >= 0 { // as in KERNEL_DISPATCH, and nearly every record
		return recordRow
	}
	isEmpty := func(column int) bool { return column != absent && len(row.Word(column)) == 0 }
	switch {
	case !isEmpty(c.kind) && !isEmpty(c.subject) && !isEmpty(c.owner):
		return recordRow
	case totalLabel().Match(row.Word(0)) || totalLabel().Match(row.Word(c.subject)):
		return totalRow
	}
	return strayRow
}
