package codeobject

import (
	"context"
	"fmt"
	"strings"

	"github.com/traceconvert/trace-convert/sources/att/internal/isa"
)

// A Row is what a listing says of one instruction.
type Row struct {
	// Text has the operands only if an llvm-objdump that knows the chip is installed.
	Text string
	// Source is "path:line", or several from the innermost outwards, joined by " -> ". It is
	// empty if the object has no debug information for the instruction.
	Source string
}

// Describe returns a row for each instruction of f, whatever goes wrong. The warning says why the
// object's debug information could not be used. A missing, old or crashing llvm-objdump gives none.
func (o *Object) Describe(ctx context.Context, f *Function) (rows []Row, warning error) {
	rows = make([]Row, len(f.Instructions))
	for i, in := range f.Instructions {
		rows[i].Text = in.Text
	}
	if !o.hasOperands {
		o.addOperands(ctx, f, rows)
	}
	info, err := o.debugInfo()
	if err == nil {
		err = info.addSources(f.Instructions, rows)
	}
	if err != nil {
		return rows, fmt.Errorf("cannot read its source lines: %w", err)
	}
	return rows, nil
}

// addOperands takes llvm-objdump's text for each instruction that it reads as we do.
func (o *Object) addOperands(ctx context.Context, f *Function, rows []Row) {
	listed, _ := o.disassembler.Disassemble(ctx, f.code, f.Address) // a failure lists nothing
	for i, ours := range f.Instructions {
		for len(listed) > 0 && listed[0].Address < ours.Address {
			listed = listed[1:]
		}
		if len(listed) == 0 {
			return
		}
		if theirs := listed[0]; theirs.Address == ours.Address && theirs.Size == ours.Size && hasMnemonicOf(theirs.Text, ours) {
			rows[i].Text = theirs.Text
		}
	}
}

func hasMnemonicOf(text string, in isa.Instruction) bool {
	theirs, _, _ := strings.Cut(text, " ")
	ours, _, _ := strings.Cut(in.Text, " ")
	return theirs == ours
}
