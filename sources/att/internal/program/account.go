package program

import (
	"fmt"
	"maps"
	"path/filepath"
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

// explainMissing says in one line why an address has no code, and what to do. Code that is
// absent is a warning. Code that is there and does not serve is a flaw, which trips --strict.
func (p *Program) explainMissing(in *event.Input, pc sqtt.PC) {
	candidates := slices.DeleteFunc(slices.Clone(p.files), func(f *codeFile) bool { return f.argument == "" && !f.mayHold(pc.CodeObject) })
	if len(candidates) > 0 {
		in.Flaw("dispatches with instructions that have no text (" + p.whyNoneServes(candidates, pc) + ")")
		return
	}
	cause := fmt.Sprintf("no *_code_object_id_%d.out is beside the trace", pc.CodeObject)
	if pc.CodeObject == 0 {
		cause = fmt.Sprintf("the trace runs %s, for which there is no code", describeAddress(pc))
	}
	in.Warn("%s, so its instructions keep their times and types, but have no text; %s", cause, p.advice(pc))
}

// whyNoneServes returns the cause and the remedy when none of the files has code at an address.
func (p *Program) whyNoneServes(files []*codeFile, pc sqtt.PC) string {
	runs := "the trace runs " + describeAddress(pc)
	if candidates := p.unnumberedAt(pc); len(candidates) > 1 {
		return fmt.Sprintf("%s, where each of %s has code; give only the right one", runs, format.ListNames(candidates))
	}
	var all, placed, unplaced []string
	for _, f := range files {
		if f.err != nil && f.mayHold(pc.CodeObject) {
			return fmt.Sprintf("%s, whose file cannot be used: %v; %s", runs, fault.In(f.path, f.err), p.advice(pc))
		}
		all = append(all, f.label())
		if f.base != 0 {
			placed = append(placed, f.label())
		} else if !f.isListing {
			unplaced = append(unplaced, f.path)
		}
	}
	_, hasDirectory := p.origin.decodedDirectory()
	switch {
	case pc.CodeObject == 0 && len(placed) > 0:
		return fmt.Sprintf("%s, where no instruction begins in %s; check the load address after the @", runs, format.ListNames(placed))
	case pc.CodeObject == 0 && len(unplaced) > 0 && !hasDirectory:
		path := "PATH"
		if len(unplaced) == 1 {
			path = unplaced[0]
		}
		return fmt.Sprintf("%s, and does not say where %s was loaded; give that with --att-code %s@ADDRESS", runs, format.ListNames(unplaced), path)
	case len(placed) > 0:
		return fmt.Sprintf("%s, which is not in %s; an @ADDRESS is only for a trace of absolute addresses, so leave it out", runs, format.ListNames(all))
	}
	return fmt.Sprintf("%s, which is not in %s; %s", runs, format.ListNames(all), p.advice(pc))
}

// advice says how to supply the code of an address.
func (p *Program) advice(pc sqtt.PC) string {
	if dir, isFound := p.origin.decodedDirectory(); isFound {
		return "try --att-code " + dir
	}
	if pc.CodeObject == 0 {
		return "give the code object and the address that it was loaded at with --att-code PATH@ADDRESS, or a code.json with --att-code PATH"
	}
	return fmt.Sprintf("give this run's *_code_object_id_%d.out, or the code.json of its decoded directory, with --att-code PATH", pc.CodeObject)
}

func describeAddress(pc sqtt.PC) string {
	if pc.CodeObject == 0 {
		return fmt.Sprintf("the absolute address %#x", pc.Address)
	}
	return fmt.Sprintf("address %#x of code object %d", pc.Address, pc.CodeObject)
}

// label names a file in a message, with the load address or the id that it was taken for.
func (f *codeFile) label() string {
	switch {
	case f.base != 0:
		return fmt.Sprintf("%s@%#x", f.path, f.base)
	case f.id != 0:
		return fmt.Sprintf("code object %d of %s", f.id, filepath.Base(f.path))
	}
	return f.path
}

// noteUnused names each value of --att-code from which the dispatch took no code.
func (p *Program) noteUnused(rec *event.Recorder) {
	isUsed := map[string]bool{}
	for _, f := range p.files {
		isUsed[f.argument] = isUsed[f.argument] || f.isUsed
	}
	for _, argument := range slices.Sorted(maps.Keys(isUsed)) {
		if argument != "" && !isUsed[argument] {
			note(rec, fmt.Sprintf("%s: --att-code %s is not used for this dispatch", rec.Input.Path, argument))
		}
	}
}

// note adds a note to the trace, unless it has that one.
func note(rec *event.Recorder, text string) {
	if !slices.Contains(rec.Notes, text) {
		rec.Notes = append(rec.Notes, text)
	}
}
