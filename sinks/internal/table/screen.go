package table

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/traceconvert/trace-convert/internal/human"
)

const (
	gutter   = "  "
	barWidth = 8
	// namesWidth is the room for names that optional columns must leave.
	namesWidth = 36
)

func (t *Table) heading() string {
	if t.Shown < t.Rows {
		return fmt.Sprintf("%s (top %d of %s)", t.Title, t.Shown, human.Count(int64(t.Rows)))
	}
	return t.Title
}

func (p printer) screen() {
	if p.Summary != "" {
		p.put(p.Summary, "\n")
	}
	for n, t := range p.Tables {
		if n > 0 || p.Summary != "" {
			p.put("\n")
		}
		if t.Rows == 0 {
			p.put(t.Title, ": none\n")
			continue
		}
		p.put(t.heading(), "\n")
		columns := fit(p.layOut(t), p.Width)
		for row := range t.Shown + 1 {
			var line strings.Builder
			for _, c := range columns {
				line.WriteString(gutter + c.padded(row))
			}
			p.put(strings.TrimRight(line.String(), " "), "\n")
		}
	}
}

// A screenColumn is a title and the cells below it.
type screenColumn struct {
	unit     Unit
	optional bool
	cells    []string
	width    int
}

// layOut returns the columns that have something to show, the names last.
func (p printer) layOut(t *Table) []*screenColumn {
	var numbers, names []*screenColumn
	for _, c := range t.columns {
		title, optional := strings.CutSuffix(c.Title, "?")
		if title == "" {
			continue
		}
		s, widest := &screenColumn{unit: c.Unit, optional: optional, cells: []string{title}}, 0
		for row := range t.Shown {
			v := c.Cell(row)
			text := p.readable(v, c.Unit)
			if c.Unit == Share && v.filled {
				text += " " + bar(v.real)
			}
			s.cells, widest = append(s.cells, text), max(widest, runewidth.StringWidth(text))
		}
		if c.Unit == Share {
			s.cells[0] += strings.Repeat(" ", barWidth+1)
		}
		switch s.width = max(widest, len(s.cells[0])); {
		case widest == 0:
		case c.Unit == Name:
			names = append(names, s)
		default:
			numbers = append(numbers, s)
		}
	}
	return append(numbers, names...)
}

func bar(percent float64) string {
	eighths := int(math.Round(min(max(percent, 0), 100) / 100 * barWidth * 8))
	text := strings.Repeat("█", eighths/8)
	if eighths%8 > 0 {
		text += string([]rune("▏▎▍▌▋▊▉")[eighths%8-1])
	}
	return text + strings.Repeat(" ", barWidth-(eighths+7)/8)
}

// fit drops optional columns from the right while the names lack room, and then
// narrows the widest names.
func fit(columns []*screenColumn, width int) []*screenColumn {
	needed := func(nameLimit int) (total int) {
		for _, c := range columns {
			if total += len(gutter) + c.width; c.unit == Name {
				total -= max(c.width-nameLimit, 0)
			}
		}
		return total
	}
	for i := len(columns) - 1; i >= 0 && needed(namesWidth) > width; i-- {
		if columns[i].optional {
			columns = slices.Delete(columns, i, i+1)
		}
	}
	const narrowest = 8
	limit := max(width, narrowest)
	for limit > narrowest && needed(limit) > width {
		limit--
	}
	for _, c := range columns {
		if c.unit == Name {
			c.width = min(c.width, limit)
		}
	}
	return columns
}

func (c *screenColumn) padded(row int) string {
	if c.unit.isText() {
		return runewidth.FillRight(shorten(c.cells[row], c.width), c.width)
	}
	return runewidth.FillLeft(c.cells[row], c.width)
}
