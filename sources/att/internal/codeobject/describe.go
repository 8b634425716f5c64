package codeobject

import (
	"context"
	"errors"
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

// A Description is the rows of a function, and why they may lack something.
type Description struct {
	Rows []Row
	// OperandsErr says why some or all rows have no operands.
	OperandsErr error
	// SourcesErr says why the object's debug information could not be used.
	SourcesErr error
}

var errUnknownToLLVM = errors.New("llvm-objdump does not know them all and may be too old for the GPU; try ROCm's own")

// Describe gives a row for each instruction of f, whatever goes wrong.
func (o *Object) Describe(ctx context.Context, f *Function) Description {
	d := Description{Rows: make([]Row, len(f.Instructions))}
	for i, in := range f.Instructions {
		d.Rows[i].Text = in.Text
	}
	if !o.hasOperands {
		d.OperandsErr = o.addOperands(ctx, f, d.Rows)
	}
	info, err := o.debugInfo()
	if err == nil {
		err = info.addSources(f.Instructions, d.Rows)
	}
	if err != nil {
		d.SourcesErr = fmt.Errorf("cannot read its source lines: %w", err)
	}
	return d
}

// addOperands takes llvm-objdump's text for each instruction that it reads as we do.
func (o *Object) addOperands(ctx context.Context, f *Function, rows []Row) error {
	listed, err := o.disassembler.Disassemble(ctx, f.code, f.Address)
	if err != nil {
		return err
	}
	for i, ours := range f.Instructions {
		for len(listed) > 0 && listed[0].Address < ours.Address {
			listed = listed[1:]
		}
		if len(listed) == 0 {
			return errUnknownToLLVM
		}
		if theirs := listed[0]; theirs.Address == ours.Address && theirs.Size == ours.Size && hasMnemonicOf(theirs.Text, ours) {
			rows[i].Text = theirs.Text
		} else {
			err = errUnknownToLLVM
		}
	}
	return err
}

func hasMnemonicOf(text string, in isa.Instruction) bool {
	theirs, _, _ := strings.Cut(text, " ")
	ours, _, _ := strings.Cut(in.Text, " ")
	return theirs == ours
}
