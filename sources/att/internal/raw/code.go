package raw

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sources/att/internal/capture"
	"github.com/traceconvert/trace-convert/sources/att/internal/objdump"
	"github.com/traceconvert/trace-convert/sources/internal/gpu"
)

// A pc is an address in a code object. Object 0 stands for absolute addresses.
type pc struct{ codeObject, address uint64 }

// programs disassembles the code objects beside a raw trace. A process may have
// loaded hundreds, so each is disassembled only when the decoder asks for it.
type programs struct {
	ctx          context.Context
	input        *event.Input
	dir, prefix  string
	loaded       map[uint64]bool
	instructions map[pc]listedInstruction
	used         map[*objdump.Function]pc // by their first instruction
	hasUnknown   bool
	kernels      []pc
	kernelIDs    map[pc]int64
	lines        map[pc]int64
}

// A listedInstruction is an instruction and the function that it is in.
type listedInstruction struct {
	*objdump.Instruction
	function *objdump.Function
}

func newPrograms(ctx context.Context, in *event.Input, dir, prefix string) *programs {
	return &programs{
		ctx: ctx, input: in, dir: dir, prefix: prefix, loaded: map[uint64]bool{}, instructions: map[pc]listedInstruction{},
		used: map[*objdump.Function]pc{}, kernels: []pc{{}}, kernelIDs: map[pc]int64{{}: 0}, lines: map[pc]int64{},
	}
}

// fileOf returns the code object with this id, preferably of the trace's own process.
func (p *programs) fileOf(id uint64) (path string) {
	entries, _ := os.ReadDir(p.dir) // if it cannot be listed, none is found
	for _, entry := range entries {
		name := entry.Name()
		stem := strings.TrimSuffix(strings.TrimSuffix(name, ".out"), ".hsaco")
		numbered := strings.Contains(name, "code_object_id_")
		matches := stem != name && strings.HasSuffix(stem, fmt.Sprintf("code_object_id_%d", id)) || id == 0 && !numbered && strings.HasSuffix(name, ".hsaco")
		if matches && (path == "" || strings.HasPrefix(name, p.prefix+"_")) {
			path = filepath.Join(p.dir, name)
		}
	}
	return path
}

func (p *programs) load(id uint64) {
	const consequence = "its instructions keep their times and types, but have no text"
	p.loaded[id] = true
	path := p.fileOf(id)
	if path == "" {
		p.input.Warn("no *_code_object_id_%d.out is beside the trace, so %s", id, consequence)
		return
	}
	p.input.Files = append(p.input.Files, path)
	functions, err := objdump.Disassemble(p.ctx, path)
	if err != nil {
		p.input.Warn("cannot disassemble %s, so %s: %v", path, consequence, err)
	}
	for i := range functions {
		for j := range functions[i].Instructions {
			in := &functions[i].Instructions[j]
			p.instructions[pc{codeObject: id, address: in.Address}] = listedInstruction{Instruction: in, function: &functions[i]}
		}
	}
}

// at returns the instruction at an address, or nil.
func (p *programs) at(where pc) *objdump.Instruction {
	if !p.loaded[where.codeObject] {
		p.load(where.codeObject)
	}
	return p.instructions[where].Instruction
}

// use notes that an instruction ran, so that its function is listed.
func (p *programs) use(where pc) {
	if f := p.instructions[where].function; f != nil {
		p.used[f] = pc{codeObject: where.codeObject, address: f.Instructions[0].Address}
	} else {
		p.hasUnknown = true
	}
}

// kernelID numbers the addresses at which waves begin.
func (p *programs) kernelID(entry pc) int64 {
	id, known := p.kernelIDs[entry]
	if !known {
		id = int64(len(p.kernels))
		p.kernelIDs[entry] = id
		p.kernels = append(p.kernels, entry)
	}
	return id
}

// list fills in the listing and the names of the kernels, as rocprofv3 would.
func (p *programs) list(t *event.Trace, tables *event.ThreadTrace) {
	add := func(text, source string, where pc) {
		tables.Code = append(tables.Code, event.CodeRow{
			Line: int64(len(tables.Code)), Text: t.Intern(text), Source: t.Intern(source), IsLabel: capture.IsLabel(text),
			CodeObject: int64(where.codeObject), Address: int64(where.address),
		})
	}
	if p.hasUnknown {
		add("; instructions of unknown address", "", pc{})
	}
	for _, f := range slices.SortedFunc(maps.Keys(p.used), func(a, b *objdump.Function) int {
		return cmp.Or(cmp.Compare(p.used[a].codeObject, p.used[b].codeObject), cmp.Compare(p.used[a].address, p.used[b].address))
	}) {
		add("; "+f.Name, gpu.Demangle(f.Name), p.used[f])
		for _, in := range f.Instructions {
			where := pc{codeObject: p.used[f].codeObject, address: in.Address}
			p.lines[where] = int64(len(tables.Code))
			add(in.Text, in.Source, where)
		}
	}
	tables.Kernels = map[int64]string{}
	for id, entry := range p.kernels {
		tables.Kernels[int64(id)] = fmt.Sprintf("%d / %#x", entry.codeObject, entry.address)
		if f := p.instructions[entry].function; f != nil {
			tables.Kernels[int64(id)] = gpu.Demangle(f.Name)
		}
	}
}
