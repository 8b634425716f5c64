package program

import (
	"context"
	"errors"
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sources/att/internal/codeobject"
	"github.com/traceconvert/trace-convert/sources/att/internal/decoded"
	"github.com/traceconvert/trace-convert/sources/att/internal/isa"
	"github.com/traceconvert/trace-convert/sources/att/internal/sqtt"
)

// listedCode is the functions of a decoded directory's listing, by the addresses of their
// instructions. It stands in for the code objects.
type listedCode map[sqtt.PC]*function

func (c listedCode) functionAt(pc sqtt.PC) *function { return c[pc] }

func newListedCode(listing *decoded.Code, generation int) (functionFinder, error) {
	code := listedCode{}
	for rows := listing.Rows; len(rows) > 0; {
		var label event.CodeRow
		if rows[0].IsLabel {
			label = rows[0]
			rows = rows[1:]
		}
		count := functionLength(rows)
		if count > 0 {
			code.add(listedFunction(listing, label, rows[:count], generation))
		}
		rows = rows[count:]
	}
	if _, hasAddressZero := code[sqtt.PC{}]; hasAddressZero && len(code) == 1 {
		return nil, errors.New("its rows have no addresses, as in the layout of rocprofv2")
	}
	return code, nil
}

func (c listedCode) add(f *function) {
	for _, in := range f.instructions {
		c[sqtt.PC{CodeObject: f.start.CodeObject, Address: in.Address}] = f
	}
}

// functionLength counts the rows up to the next label, or to one that is not further on in
// the same code object.
func functionLength(rows []event.CodeRow) int {
	for i, row := range rows {
		if row.IsLabel || i > 0 && (row.CodeObject != rows[0].CodeObject || row.Address <= rows[i-1].Address) {
			return i
		}
	}
	return len(rows)
}

func listedFunction(listing *decoded.Code, label event.CodeRow, rows []event.CodeRow, generation int) *function {
	const leastSize, largestSize = 4, 20
	f := &function{
		name:         strings.Trim(listing.Strings[label.Text], "; \t"),
		readableName: listing.Strings[label.Source],
		start:        sqtt.PC{CodeObject: uint64(rows[0].CodeObject), Address: uint64(rows[0].Address)},
		markers:      listing.Markers,
	}
	described := make([]codeobject.Row, len(rows))
	for i, row := range rows {
		size := int64(leastSize)
		if i+1 < len(rows) && uint64(rows[i+1].Address-row.Address) <= largestSize {
			size = rows[i+1].Address - row.Address
		}
		described[i] = codeobject.Row{Text: listing.Strings[row.Text], Source: listing.Strings[row.Source]}
		f.instructions = append(f.instructions, isa.FromText(generation, described[i].Text, uint64(row.Address), int(size)))
	}
	f.describe = func(context.Context) codeobject.Description { return codeobject.Description{Rows: described} }
	return f
}
