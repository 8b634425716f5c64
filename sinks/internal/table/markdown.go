package table

import "strings"

func printMarkdown(w textWriter, d *Document) {
	for line := range strings.Lines(d.Summary) {
		w.put(escapeMarkdown(strings.TrimSuffix(line, "\n")), "\n\n")
	}
	for n, t := range d.Tables {
		if n > 0 {
			w.put("\n")
		}
		w.put("### ", t.heading(), "\n\n")
		columns := t.readableColumns()
		for _, i := range columns {
			w.put("| ", t.Columns[i].Title, " ")
		}
		w.put("|\n")
		for _, i := range columns {
			w.put("|", markdownAlignment(t.Columns[i].Unit))
		}
		w.put("|\n")
		cells := make([][]string, len(columns))
		for place, i := range columns {
			cells[place] = markdownCells(t, i, d.InCycles)
		}
		for row := range t.Shown {
			for _, column := range cells {
				w.put("| ", escapeMarkdown(column[row]), " ")
			}
			w.put("|\n")
		}
	}
	if d.Footer != "" {
		w.put("\n", escapeMarkdown(d.Footer), "\n")
	}
}

// markdownCells returns the shown cells of a column, before they are escaped.
func markdownCells(t *Table, column int, inCycles bool) []string {
	c := t.Columns[column]
	cells := make([]string, t.Shown)
	for row := range cells {
		cells[row] = t.Cell(row, column).readable(c.Unit, inCycles)
	}
	if c.Unit == Name && t.NameWidth > 0 {
		return c.Shorten(cells, t.NameWidth)
	}
	return cells
}

// markdownAlignment puts text on the left and numbers on the right.
func markdownAlignment(u Unit) string {
	if u.isLeftAligned() {
		return "---"
	}
	return "--:"
}

// escapeMarkdown keeps text from ending a cell or becoming a link, a tag or emphasis.
func escapeMarkdown(text string) string {
	var b strings.Builder
	for i := range len(text) {
		c := text[i]
		// An underscore within a word is no emphasis, and names are full of them.
		isEmphasis := c == '_' && (!isAlphanumericAt(text, i-1) || !isAlphanumericAt(text, i+1))
		if isEmphasis || strings.IndexByte("\\|`*[]<>&~$", c) >= 0 {
			b.WriteByte('\\')
		}
		b.WriteByte(c)
	}
	return b.String()
}

func isAlphanumericAt(text string, i int) bool {
	if i < 0 || i >= len(text) {
		return false
	}
	c := text[i]
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
}
