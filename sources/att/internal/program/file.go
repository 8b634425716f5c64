package program

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sources/att/internal/codeobject"
	"github.com/traceconvert/trace-convert/sources/att/internal/decoded"
	"github.com/traceconvert/trace-convert/sources/att/internal/isa"
	"github.com/traceconvert/trace-convert/sources/att/internal/sqtt"
	"github.com/traceconvert/trace-convert/sources/internal/input"
)

// A codeFile is a code object or a listing. A process may have loaded hundreds, so each is
// opened only when the trace reaches it.
type codeFile struct {
	path      string
	isListing bool
	certainty certainty
	// id is the number by which the trace knows a code object. One that the trace does not
	// announce has the id 0, and was loaded at base.
	id, base uint64
	// argument is the value of --att-code that led to the file, or empty for one beside the trace.
	argument string
	// listing is set if the file was parsed when the user named it.
	listing *decoded.Code

	isUsed   bool
	isOpened bool
	content  *input.File
	code     functionFinder // nil if err says why
	err      error
}

// A certainty says how sure it is that a file belongs to the trace.
type certainty int

const (
	ofThisRun certainty = iota
	// ofAnyRun may be of another process, whose ids mean other objects.
	ofAnyRun
	// unnumbered is a code object that may have any id.
	unnumbered
)

// A functionFinder is the content of a codeFile.
type functionFinder interface {
	// functionAt returns the function that holds an address, or nil.
	functionAt(sqtt.PC) *function
}

// A function is code at the addresses that the trace uses.
type function struct {
	// name is mangled, and readableName is not. A listing may lack either.
	name, readableName string
	start              sqtt.PC
	instructions       []isa.Instruction
	// chip is empty if the function is from a listing, and only then are there markers.
	chip    string
	markers []event.Marker
	// describe returns the text and the source of each instruction, and why they may lack something.
	describe func(context.Context) codeobject.Description
}

// indexOf returns the index of the instruction that begins at an address.
func (f *function) indexOf(address uint64) (index int, isFound bool) {
	return slices.BinarySearchFunc(f.instructions, address, func(in isa.Instruction, address uint64) int {
		return cmp.Compare(in.Address, address)
	})
}

// mayHold reports whether the file can have code of the object with this id.
func (f *codeFile) mayHold(id uint64) bool {
	return f.isListing || f.certainty == unnumbered || f.id == id
}

func (f *codeFile) functionAt(env *input.Env, generation int, pc sqtt.PC) *function {
	if !f.isOpened {
		f.isOpened = true
		f.code, f.err = f.open(env, generation)
	}
	if f.err != nil {
		return nil
	}
	return f.code.functionAt(pc)
}

func (f *codeFile) open(env *input.Env, generation int) (functionFinder, error) {
	if info, err := os.Stat(f.path); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("not a plain file")
	}
	if f.listing != nil {
		return newListedCode(f.listing, generation)
	}
	var err error
	if f.content, err = input.Open(env, f.path); err != nil {
		return nil, err
	}
	if f.isListing {
		listing, err := decoded.ReadCode(f.content)
		if err != nil {
			return nil, err
		}
		return newListedCode(listing, generation)
	}
	return openObject(f.content, f.base, generation)
}
