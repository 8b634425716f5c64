package table

import "slices"

// Copy returns the shown rows of a table with every cell worked out, so that it holds on to
// nothing that the table was made from.
func (t *Table) Copy() *Table {
	rows := make([][]Value, t.Shown)
	for row := range rows {
		rows[row] = make([]Value, len(t.Columns))
		for column := range t.Columns {
			rows[row][column] = t.Cell(row, column)
		}
	}
	copied := fromValues(t.Columns, rows)
	copied.Key, copied.Title, copied.Rows = t.Key, t.Title, t.Rows
	copied.NameWidth = t.NameWidth
	if t.Spread != nil {
		spreads := make([]Spread, t.Shown)
		for row := range spreads {
			spreads[row] = t.Spread(row)
		}
		copied.Spread = func(row int) Spread { return spreads[row] }
	}
	return copied
}

// A Part is one of the tables of a [Stack], and the label of its rows.
type Part struct {
	Label string
	Table *Table
}

// A partRow is a row of one part.
type partRow struct {
	Part
	row int
}

// Stack returns the shown rows of one or more tables of a report, with their labels in a last column. If
// grouped, the rows whose first cells have the same text come together.
func Stack(parts []Part, label Column, grouped bool) *Table {
	var rows []partRow
	allRows := 0
	for _, part := range parts {
		allRows += part.Table.Rows
		for row := range part.Table.Shown {
			rows = append(rows, partRow{Part: part, row: row})
		}
	}
	if grouped {
		groupByFirstCell(rows)
	}
	b := NewBuilder(rows)
	for _, c := range columnsOfAll(parts) {
		b.Add(c, func(r partRow) Value { return r.Table.Get(r.row, c) })
	}
	b.AddString(label, func(r partRow) string { return r.Label })
	if !slices.ContainsFunc(parts, func(p Part) bool { return p.Table.Spread == nil }) {
		b.SetSpread(func(r partRow) Spread { return r.Table.Spread(r.row) })
	}
	stacked := b.Table()
	stacked.Key, stacked.Title, stacked.Rows = parts[0].Table.Key, parts[0].Table.Title, allRows
	stacked.NameWidth = parts[0].Table.NameWidth
	return stacked
}

// groupByFirstCell moves each row up to the earlier ones whose first cell has the same text.
func groupByFirstCell(rows []partRow) {
	textOf := func(r partRow) string { return r.Table.Cell(r.row, 0).Text() }
	places := map[string]int{}
	for _, r := range rows {
		if _, isKnown := places[textOf(r)]; !isKnown {
			places[textOf(r)] = len(places)
		}
	}
	slices.SortStableFunc(rows, func(a, b partRow) int { return places[textOf(a)] - places[textOf(b)] })
}

// columnsOfAll returns the columns that any part has. People get one if any part gives it to them.
func columnsOfAll(parts []Part) []Column {
	var columns []Column
	for _, part := range parts {
		for _, c := range part.Table.Columns {
			i := slices.IndexFunc(columns, func(known Column) bool { return known.Key == c.Key })
			if i < 0 {
				columns = append(columns, c)
			} else if !c.DataOnly {
				columns[i].DataOnly = false
			}
		}
	}
	return columns
}

// Unstack returns, for each label, the rows that have it in a column. It fails if a row has none of the labels.
func (t *Table) Unstack(label Column, labels []string) (parts []*Table, ok bool) {
	rows := make([][]int, len(labels))
	for row := range t.Rows {
		part := slices.Index(labels, t.Get(row, label).Text())
		if part < 0 {
			return nil, false
		}
		rows[part] = append(rows[part], row)
	}
	for _, ofPart := range rows {
		b := NewBuilder(ofPart)
		for i, c := range t.Columns {
			if c.Key != label.Key {
				b.Add(c, func(row int) Value { return t.Cell(row, i) })
			}
		}
		parts = append(parts, b.Table())
	}
	return parts, true
}
