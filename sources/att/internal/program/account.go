package program

import (
	"fmt"
	"maps"
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/fault"
	"github.com/traceconvert/trace-convert/sources/att/internal/sqtt"
	"github.com/traceconvert/trace-convert/sources/internal/format"
)

// Account notes in an input the files that were read, and the code that was wanted and not
// found. It reports whether it has told of any such code. The decoding must be over.
func (p *Program) Account(in *event.Input) (lacksCode bool, err error) {
	for _, f := range p.files {
		in.Files = append(in.Files, f.path)
		if fault.IsTemporary(f.err) {
			return false, f.err
		}
	}
	for _, id := range slices.Sorted(maps.Keys(p.reached)) {
		if reached := p.reached[id]; !reached.hasCode {
			p.explainMissing(in, sqtt.PC{CodeObject: id, Address: reached.lowest})
			lacksCode = true
		}
	}
	return lacksCode, nil
}

// explainMissing says why an address has no code. Code that is absent is a warning, and code
// that is there and wrong is a flaw too.
func (p *Program) explainMissing(in *event.Input, pc sqtt.PC) {
	const consequence = "its instructions keep their times and types, but have no text"
	var tried []string
	var failure error
	for _, f := range p.files {
		if f.mayHold(pc.CodeObject) {
			tried = append(tried, f.path)
			if failure == nil && f.err != nil {
				failure = fault.In(f.path, f.err)
			}
		}
	}
	wanted := fmt.Sprintf("address %#x of code object %d", pc.Address, pc.CodeObject)
	advice := "give the code objects, or the code.json of a decoded directory, with --att-code PATH"
	if pc.CodeObject == 0 {
		wanted = fmt.Sprintf("the absolute address %#x", pc.Address)
		advice = "give the code object and the address that it was loaded at with --att-code PATH@ADDRESS, or a code.json with --att-code PATH"
	}
	if dir, isFound := p.origin.decodedDirectory(); isFound {
		advice = "try --att-code " + dir
	}

	switch rivals := p.unnumberedAt(pc); {
	case len(rivals) > 1:
		in.Warn("the trace runs %s, where each of %s has code, so %s; give only the right one", wanted, format.ListNames(rivals), consequence)
	case failure != nil:
		in.Warn("the trace runs %s, whose file cannot be used (%v), so %s", wanted, failure, consequence)
	case len(tried) > 0:
		in.Warn("the trace runs %s, which is not in %s, so %s; %s", wanted, format.ListNames(tried), consequence, advice)
	case pc.CodeObject == 0 || p.env.Code != "":
		in.Warn("the trace runs %s, for which there is no code, so %s; %s", wanted, consequence, advice)
	default:
		in.Warn("no *_code_object_id_%d.out is beside the trace, so %s; %s", pc.CodeObject, consequence, advice)
	}
	if len(tried) > 0 || p.env.Code != "" {
		in.Flaw("code objects without text, since the code at hand is not the trace's")
	}
}
