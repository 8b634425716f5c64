package att

import (
	"slices"
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
)

// The decoder's types of instruction. It counts matrix instructions as vector ones.
const (
	scalarMemory = 1 + iota
	scalarALU
	vectorMemory
	flatMemory
	localMemory
	vectorALU
	jump
	next
	immediate
	contextSwitch
	message
	rayTracing
	matrix
)

// code is the listing, with what follows from the text of each row.
type code map[int64]*codeRow

type codeRow struct {
	*event.CodeRow
	memoryUse
	isLabel, isMatrix bool
}

func newCode(t *event.Trace, tables *event.ThreadTrace) code {
	c := code{}
	for i := range tables.Code {
		text := strings.TrimSpace(t.Strings[tables.Code[i].Text])
		tables.Code[i].IsLabel = strings.HasPrefix(text, ";")
		row := &codeRow{
			CodeRow: &tables.Code[i], memoryUse: memoryUseOf(text, tables.Generation),
			isLabel: tables.Code[i].IsLabel, isMatrix: hasPrefix(text, "v_mfma", "v_smfma", "v_wmma", "v_swmma"),
		}
		if c[row.Line] == nil || !row.isLabel {
			c[row.Line] = row
		}
	}
	return c
}

func hasPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(text, p) })
}

// nameOf returns what an instruction is called. One of unknown address has the line
// of a label, and goes by its type.
func (d *dispatch) nameOf(in *instruction, row *codeRow) event.StringID {
	if row == nil || row.isLabel {
		return d.keys.classes.of(in.class)
	}
	return row.Text
}
