package program

import (
	"context"
	"fmt"
	"slices"

	"github.com/traceconvert/trace-convert/internal/symbol"
	"github.com/traceconvert/trace-convert/sources/att/internal/codeobject"
	"github.com/traceconvert/trace-convert/sources/att/internal/sqtt"
	"github.com/traceconvert/trace-convert/sources/internal/input"
)

// A loadedObject is a code object at the addresses that the trace uses.
type loadedObject struct {
	object    *codeobject.Object
	base      uint64
	functions map[sqtt.PC]*function // by their starts
}

func openObject(content *input.File, base uint64, generation int) (functionFinder, error) {
	path, err := content.Path()
	if err != nil {
		return nil, err
	}
	object, err := codeobject.OpenFor(content.Context, path, generation)
	if err != nil {
		return nil, err
	}
	if object.Generation != generation {
		return nil, fmt.Errorf("it is built for %s, and the trace is of a gfx%d GPU", object.Chip.Name(), generation)
	}
	return &loadedObject{object: object, base: base, functions: map[sqtt.PC]*function{}}, nil
}

func (o *loadedObject) functionAt(pc sqtt.PC) *function {
	if pc.Address < o.base {
		return nil
	}
	found := o.object.FunctionAt(pc.Address - o.base)
	if found == nil {
		return nil
	}
	start := sqtt.PC{CodeObject: pc.CodeObject, Address: found.Address + o.base}
	if f := o.functions[start]; f != nil {
		return f
	}
	f := &function{name: found.Name, readableName: symbol.Demangle(found.Name), start: start, instructions: found.Instructions, chip: o.object.Chip.Name()}
	f.describe = func(ctx context.Context) codeobject.Description { return o.object.Describe(ctx, found) }
	if o.base != 0 {
		f.instructions = slices.Clone(f.instructions)
		for i := range f.instructions {
			f.instructions[i].Address += o.base
			f.instructions[i].Target += o.base
		}
	}
	o.functions[start] = f
	return f
}
