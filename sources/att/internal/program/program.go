// Package program finds the code that a raw thread trace ran, among code objects and the
// listings of decoded directories, and makes the trace's listing of it.
package program

import (
	"slices"
	"sync"

	"github.com/traceconvert/trace-convert/sources/att/internal/isa"
	"github.com/traceconvert/trace-convert/sources/att/internal/sqtt"
	"github.com/traceconvert/trace-convert/sources/internal/input"
)

// A Program is the code of one dispatch. Any goroutine may use it, and no answer depends
// on what was asked before.
type Program struct {
	env        *input.Env
	origin     Origin
	generation int
	chipBeside func() string

	mutex sync.Mutex
	files []*codeFile
	// reached has, by id, what the trace has found in each code object that it asked for.
	reached map[uint64]*reachedObject
}

// A reachedObject is a code object that a trace has run code of.
type reachedObject struct {
	hasCode bool
	// lowest is the lowest address that was asked for.
	lowest uint64
}

// Find returns the program of a dispatch on a generation of GPU. It must be closed.
func Find(env *input.Env, origin Origin, generation int) (*Program, error) {
	files, err := search(env, origin)
	if err != nil {
		return nil, err
	}
	return &Program{
		env: env, origin: origin, generation: generation, chipBeside: sync.OnceValue(origin.chipNamedBeside),
		files: files, reached: map[uint64]*reachedObject{},
	}, nil
}

// SetGeneration is for a trace whose generation only the decoder library could tell.
// It has no effect once one is known.
func (p *Program) SetGeneration(generation int) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.generation == 0 {
		p.generation = generation
	}
}

// Close removes the unpacked copies of compressed code objects.
func (p *Program) Close() {
	for _, f := range p.files {
		if f.content != nil {
			f.content.Close()
		}
	}
}

// At implements match.Code.
func (p *Program) At(pc sqtt.PC) *isa.Instruction {
	if pc == (sqtt.PC{}) { // which stands for an unknown address, so no code is missing
		return nil
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	reached := p.reached[pc.CodeObject]
	if reached == nil {
		reached = &reachedObject{lowest: pc.Address}
		p.reached[pc.CodeObject] = reached
	}
	reached.lowest = min(reached.lowest, pc.Address)
	f, _ := p.functionAt(pc)
	if f == nil {
		return nil
	}
	i, isFound := f.indexOf(pc.Address)
	if !isFound {
		return nil
	}
	reached.hasCode = true
	return &f.instructions[i]
}

// Chip returns the name of the chip that ran a kernel, such as "gfx942", or "" if nothing says.
func (p *Program) Chip(entry sqtt.PC) string {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if f, _ := p.functionAt(entry); f != nil && f.chip != "" {
		return f.chip
	}
	return p.chipBeside()
}

// functionAt returns the function that holds an address, and its file. Code objects all begin
// at much the same address, so one with no number counts only if it is alone in having code there.
func (p *Program) functionAt(pc sqtt.PC) (*function, *codeFile) {
	for _, file := range p.files {
		if !file.mayHold(pc.CodeObject) {
			continue
		}
		f := file.functionAt(p.env, p.generation, pc)
		if f != nil && (file.certainty != unnumbered || len(p.unnumberedAt(pc)) == 1) {
			file.isUsed = true
			return f, file
		}
	}
	return nil, nil
}

// unnumberedAt returns the paths of the code objects with no number that have code at an address.
func (p *Program) unnumberedAt(pc sqtt.PC) (paths []string) {
	for _, file := range p.files {
		if file.certainty == unnumbered && file.functionAt(p.env, p.generation, pc) != nil && !slices.Contains(paths, file.path) {
			paths = append(paths, file.path)
		}
	}
	return paths
}
