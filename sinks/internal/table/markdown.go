package table

import (
	"slices"
	"strings"
)

func (p printer) markdown() {
	if p.Summary != "" {
		p.put(escapeMarkdown(p.Summary), "\n\n")
	}
	for n, whole := range p.Tables {
		t := *whole
		t.columns = slices.DeleteFunc(slices.Clone(t.columns), func(c Column[int]) bool { return c.Title == "" })
		p.put("\n"[:min(n, 1)], "### ", t.heading(), "\n\n| ")
		p.line(&t, " | ", " |\n|", func(c *Column[int]) string { return strings.TrimSuffix(c.Title, "?") })
		p.line(&t, "|", "|\n", func(c *Column[int]) string {
			if c.Unit.isText() {
				return "---"
			}
			return "--:"
		})
		for row := range t.Shown {
			p.put("| ")
			p.line(&t, " | ", " |\n", func(c *Column[int]) string { return escapeMarkdown(p.readable(c.Cell(row), c.Unit)) })
		}
	}
}

// escapeMarkdown keeps text from ending a cell or becoming a link, a tag or emphasis.
func escapeMarkdown(text string) string {
	isWordByte := func(i int) bool { return i >= 0 && i < len(text) && (text[i]|0x20-'a' < 26 || text[i]-'0' < 10) }
	var b strings.Builder
	for i := range len(text) {
		if c := text[i]; strings.IndexByte("\\|`*[]<>&~$", c) >= 0 || c == '_' && (!isWordByte(i-1) || !isWordByte(i+1)) {
			b.WriteByte('\\')
		}
		b.WriteByte(text[i])
	}
	return b.String()
}
