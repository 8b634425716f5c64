package analysis

import "github.com/traceconvert/trace-convert/convert/event"

// A Key tells the rows of a report apart.
type Key struct {
	Name, Domain event.StringID
	Site         SiteID
}

// A rowIndex finds rows by their keys. The zero value is empty.
type rowIndex[Row any] struct {
	rows []*Row // in the order in which they were added
	// Most names have one row, which is found without hashing.
	firstByName []*indexEntry[Row]
	others      map[Key]*indexEntry[Row]
}

type indexEntry[Row any] struct {
	key Key
	row Row
}

// get returns the row with a key. If there was none, it adds a zero row.
func (x *rowIndex[Row]) get(key Key) (row *Row, isNew bool) {
	if missing := int(key.Name) + 1 - len(x.firstByName); missing > 0 {
		x.firstByName = append(x.firstByName, make([]*indexEntry[Row], missing)...)
	}
	first := x.firstByName[key.Name]
	if first != nil && first.key == key {
		return &first.row, false
	}
	if other := x.others[key]; other != nil {
		return &other.row, false
	}
	entry := &indexEntry[Row]{key: key}
	x.rows = append(x.rows, &entry.row)
	switch {
	case first == nil:
		x.firstByName[key.Name] = entry
	case x.others == nil:
		x.others = map[Key]*indexEntry[Row]{key: entry}
	default:
		x.others[key] = entry
	}
	return &entry.row, true
}
