package nsys

import (
	"fmt"
	"strconv"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/dialect"
	"github.com/traceconvert/trace-convert/sources/internal/sqlite"
)

// The types of NVTX row. Those imported from text have numbers of their own.
const (
	categoryName, importedCategoryName = 33, 64
	mark, importedMark                 = 34, 65
	threadName                         = 39
	pushPop, importedPushPop           = 59, 70
	startEnd, importedStartEnd         = 60, 71
	domainCreated, domainDestroyed     = 75, 76
)

// An nvtxName is the key of a domain's name or, with a category, of that one's.
type nvtxName struct{ process, domain, category int64 }

// nvtx reads ranges and marks, and the names of their domains and categories.
type nvtx struct {
	*reader
	labels      map[nvtxName]event.StringID
	payloadKeys map[string]event.StringID
}

// nvtxTables reads the table twice, since a name can follow its use.
func (r *reader) nvtxTables() []sqlite.Table {
	n := nvtx{reader: r, labels: map[nvtxName]event.StringID{}, payloadKeys: map[string]event.StringID{}}
	isLabel := fmt.Sprintf("IN (%d, %d, %d, %d)", categoryName, importedCategoryName, threadName, domainCreated)
	return []sqlite.Table{
		sqlite.Rows("NVTX_EVENTS", n.label).Where("eventType", isLabel),
		sqlite.Rows("NVTX_EVENTS", n.annotation),
	}
}

type nvtxRow struct {
	EventType, GlobalTID, DomainID, Category int64
	TextID                                   sqlite.NullInt
	Text                                     []byte
}

// name returns a row's text, which is a registered string or its own.
func (n nvtx) name(row *nvtxRow) event.StringID {
	if row.TextID != sqlite.Null {
		return n.names.Get(int64(row.TextID))
	}
	return n.InternBytes(row.Text)
}

func (n nvtx) label(row *nvtxRow) {
	key := nvtxName{process: row.GlobalTID >> idBits, domain: row.DomainID}
	switch row.EventType {
	case threadName:
		n.threadNames[row.GlobalTID] = n.Strings[n.name(row)]
	case domainCreated:
		n.labels[key] = n.name(row)
	default:
		key.category = row.Category
		n.labels[key] = n.name(row)
	}
}

type annotationRow struct {
	sqlite.Span
	nvtxRow
	EndGlobalTID, Color sqlite.NullInt
	payload
}

func (n nvtx) annotation(row *annotationRow) {
	e := event.Event{Kind: event.Range}
	switch row.EventType {
	case categoryName, importedCategoryName, threadName, domainCreated, domainDestroyed:
		return
	case mark, importedMark:
		e.Flags = event.Mark
		row.End = row.Start
	case pushPop, importedPushPop, startEnd, importedStartEnd:
		e.Flags = n.rangeFlags(row)
	default:
		n.Drop("NVTX records of an unknown type")
		return
	}
	key := nvtxName{process: row.GlobalTID >> idBits, domain: row.DomainID}
	if row.DomainID != 0 {
		e.Domain = n.labels[key]
		if e.Domain == 0 {
			e.Domain = n.Intern("domain " + strconv.FormatInt(row.DomainID, 10))
		}
	}
	if row.Category != 0 {
		key.category = row.Category
		if name := n.labels[key]; name != 0 {
			n.Args.Name(n.Keys.Category, name)
		} else {
			n.Args.Int(n.Keys.Category, row.Category)
		}
	}
	if row.Color != sqlite.Null {
		n.Args.Hex(n.Keys.Color, uint64(uint32(row.Color)))
	}
	n.addPayload(&row.payload)
	e.Name = n.name(&row.nvtxRow)
	e.Track = n.threads.Get(row.GlobalTID)
	n.emit(row.Span, e)
}

func (n nvtx) rangeFlags(row *annotationRow) (flags event.Flags) {
	// nsys gives a range that was never closed no end, or one long after the session's.
	const afterSession = 10e9
	if row.End == sqlite.Null {
		flags = event.Unclosed
		row.End = row.Start
	} else if n.duration > 0 && !n.normalized && row.End > row.Start && int64(row.End)-n.shift > 2*n.duration+afterSession {
		flags = event.Unclosed
	}
	if ended := row.EndGlobalTID.Or(row.GlobalTID); ended != row.GlobalTID {
		flags |= event.Unprojected
		n.Args.Int(n.Intern(dialect.EndedOnThread), ended&idMask)
	}
	return flags
}
