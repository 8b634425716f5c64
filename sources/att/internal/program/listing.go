package program

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/dialect"
	"github.com/traceconvert/trace-convert/internal/symbol"
	"github.com/traceconvert/trace-convert/sources/att/internal/capture"
	"github.com/traceconvert/trace-convert/sources/att/internal/sqtt"
)

// A Listing is the functions that a dispatch ran, as rocprofv3 would list them.
type Listing struct {
	Rows    []event.CodeRow
	Markers []event.Marker

	program *Program
	// labelLines has the line of each function's label. Its instructions follow.
	labelLines map[*function]int64
	classLines map[capture.Class]int64
}

// List makes the listing of the functions that hold some addresses, with its strings in the
// recorder's trace. The unplaced classes, those of instructions with no address, get a row
// each, so that statistics count them too. The decoding must be over.
func (p *Program) List(rec *event.Recorder, executed []sqtt.PC, unplaced []capture.Class) (*Listing, error) {
	l := &Listing{program: p, labelLines: map[*function]int64{}, classLines: map[capture.Class]int64{}}
	hasUnknown := false
	for _, pc := range executed {
		if f, _ := l.find(pc); f != nil {
			l.labelLines[f] = 0
		} else {
			hasUnknown = true
		}
	}
	if hasUnknown {
		l.addRow(rec, capture.UnknownCodeLabel, "", sqtt.PC{})
	}
	for _, class := range unplaced {
		if class != 0 && class != capture.ContextSwitch { // which are no instructions
			l.classLines[class] = int64(len(l.Rows))
			l.addRow(rec, dialect.Word(dialect.InstructionTypes, int64(class)), "", sqtt.PC{})
		}
	}
	for _, f := range slices.SortedFunc(maps.Keys(l.labelLines), compareFunctions) {
		l.addFunction(rec, f)
	}
	p.noteUnused(rec)
	return l, context.Cause(p.env.Context)
}

func compareFunctions(a, b *function) int {
	return cmp.Or(
		cmp.Compare(a.start.CodeObject, b.start.CodeObject), cmp.Compare(a.start.Address, b.start.Address),
		cmp.Compare(len(a.instructions), len(b.instructions)), cmp.Compare(a.name, b.name),
	)
}

// find returns the function and the index of the instruction at an address, or nil.
func (l *Listing) find(pc sqtt.PC) (*function, int) {
	if pc == (sqtt.PC{}) {
		return nil, 0
	}
	if f, _ := l.program.functionAt(pc); f != nil {
		if index, isFound := f.indexOf(pc.Address); isFound {
			return f, index
		}
	}
	return nil, 0
}

func (l *Listing) addFunction(rec *event.Recorder, f *function) {
	l.labelLines[f] = int64(len(l.Rows))
	l.addRow(rec, "; "+cmp.Or(f.name, addressName(f.start)), f.readableName, f.start)
	d := f.describe(l.program.env.Context)
	if d.SourcesErr != nil && !slices.Contains(rec.Input.Warnings, d.SourcesErr.Error()) {
		rec.Input.Warn("%v", d.SourcesErr)
	}
	if d.OperandsErr != nil {
		note(rec, fmt.Sprintf("instructions are shown without operands, since %v", d.OperandsErr))
	}
	for i, row := range d.Rows {
		l.addRow(rec, row.Text, row.Source, sqtt.PC{CodeObject: f.start.CodeObject, Address: f.instructions[i].Address})
	}
	if len(l.Markers) == 0 {
		l.Markers = f.markers
	}
}

func (l *Listing) addRow(rec *event.Recorder, text, source string, pc sqtt.PC) {
	l.Rows = append(l.Rows, event.CodeRow{
		Line: int64(len(l.Rows)), Text: rec.Intern(text), Source: rec.Intern(source), IsLabel: capture.IsLabel(text),
		CodeObject: int64(pc.CodeObject), Address: int64(pc.Address),
	})
}

// Chip returns the name of the chip that ran the listed code, or "" unless one is known.
func (l *Listing) Chip() string {
	chips := map[string]bool{}
	for f := range l.labelLines {
		if f.chip != "" {
			chips[f.chip] = true
		}
	}
	if names := slices.Collect(maps.Keys(chips)); len(names) == 1 {
		return names[0]
	}
	return l.program.chipBeside()
}

// Line returns the line of an address that was executed. It is 0, a label, for an unknown one.
func (l *Listing) Line(pc sqtt.PC) int64 {
	f, index := l.find(pc)
	if f == nil {
		return 0
	}
	return l.labelLines[f] + 1 + int64(index)
}

// ClassLine returns the line of the instructions of a class whose address is unknown.
func (l *Listing) ClassLine(class capture.Class) int64 { return l.classLines[class] }

// KernelName names the kernel that begins at an address. A file that may be of another run
// names only the kernels whose instructions were matched to it.
func (l *Listing) KernelName(entry sqtt.PC) string {
	if entry == (sqtt.PC{}) {
		return addressName(entry)
	}
	f, file := l.program.functionAt(entry)
	if _, isListed := l.labelLines[f]; f == nil || f.name == "" || !isListed && file.certainty != ofThisRun {
		return addressName(entry)
	}
	return cmp.Or(f.readableName, symbol.Demangle(f.name))
}

func addressName(pc sqtt.PC) string { return dialect.AddressName(pc.CodeObject, pc.Address) }
