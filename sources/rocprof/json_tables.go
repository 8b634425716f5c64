package rocprof

import (
	"cmp"
	"slices"
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
)

// jsonTables are what a process's records refer to. Numbers of kinds and
// operations change between releases, so the file's own names are used.
type jsonTables struct {
	kinds                 []recordKind
	operationsByKind      map[event.StringID][]event.StringID
	keepsKernelNames      bool // the file says that --kernel-rename was off
	messages, renames     labels
	instructions, sources []event.StringID
	counterNames          map[int64]event.StringID
	codeObjectAgents      map[int64]int64
	symbols               byID[symbol]
	threadTraces          int
}

func newJSONTables() jsonTables {
	return jsonTables{
		operationsByKind: map[event.StringID][]event.StringID{},
		counterNames:     map[int64]event.StringID{},
		codeObjectAgents: map[int64]int64{},
	}
}

// A recordKind is the names of one kind of record, and of its operations by number.
type recordKind struct {
	name       event.StringID
	operations []event.StringID
}

// labels are texts by id. There is one for every range, so they are kept compact.
type labels []label

type label struct {
	id   int64
	text event.StringID
}

func (l labels) find(id int64) event.StringID {
	if i, ok := slices.BinarySearchFunc(l, id, func(a label, id int64) int { return cmp.Compare(a.id, id) }); ok {
		return l[i].text
	}
	return 0
}

// elementAt returns a list's element by an index from the file, which may be out of range.
func elementAt[T any](list []T, index int64) (element T, ok bool) {
	if index < 0 || index >= int64(len(list)) {
		return element, false
	}
	return list[index], true
}

// members reads an object, with a function for each key that matters.
func (p *jsonProcess) members(read map[string]func()) {
	for ok := p.s.Object(); ok; ok = p.s.NextKey() {
		if value, known := read[string(p.s.Key())]; known {
			value()
		} else {
			p.s.Skip()
		}
	}
}

// items reads an array.
func (p *jsonProcess) items(read func()) {
	for ok := p.s.Array(); ok; ok = p.s.NextItem() {
		read()
	}
}

func (p *jsonProcess) intInto(v *int64) func()   { return func() { *v = p.parseHandle(p.s) } }
func (p *jsonProcess) textInto(v *string) func() { return func() { *v = p.s.String() } }

func (p *jsonProcess) namesInto(list *[]event.StringID) func() {
	return func() { p.items(func() { *list = append(*list, p.InternBytes(p.s.Text())) }) }
}

func (p *jsonProcess) readMetadata() {
	var command []string
	var host string
	p.members(map[string]func(){
		"pid":     func() { p.Processes[p.id].PID = p.s.Int() },
		"command": func() { p.items(func() { command = append(command, p.s.String()) }) },
		"config":  func() { p.members(map[string]func(){"kernel_rename": func() { p.keepsKernelNames = !p.s.Bool() }}) },
		"node":    func() { p.members(map[string]func(){"hostname": p.textInto(&host)}) },
	})
	p.describe(command, host)
}

func (p *jsonProcess) readAgents() {
	const gpuType = 2
	var gpus int64
	p.items(func() {
		var id, agentType, processors int64
		var product, architecture string
		number := gpus
		p.members(map[string]func(){
			"id": p.intInto(&id), "type": p.intInto(&agentType), "gpu_index": p.intInto(&number), "cu_count": p.intInto(&processors),
			"product_name": p.textInto(&product), "name": p.textInto(&architecture),
		})
		if number < 0 {
			number = gpus
		}
		a := agent{isGPU: agentType == gpuType, number: number, model: modelName(product, architecture), processors: processors}
		p.agents[id] = a
		if a.isGPU {
			gpus++
		}
	})
}

func (p *jsonProcess) readCounterNames() {
	var id int64
	var name string
	fields := map[string]func(){"id": p.intInto(&id), "name": p.textInto(&name)}
	p.items(func() {
		p.members(fields)
		p.counterNames[id] = p.Intern(name)
	})
}

func (p *jsonProcess) readStrings() {
	p.members(map[string]func(){
		"buffer_records": func() {
			p.items(func() {
				var k recordKind
				p.members(map[string]func(){"kind": func() { k.name = p.InternBytes(p.s.Text()) }, "operations": p.namesInto(&k.operations)})
				p.kinds = append(p.kinds, k)
				p.operationsByKind[k.name] = k.operations
			})
		},
		"marker_api":             p.labelsInto(&p.messages),
		"correlation_id":         func() { p.members(map[string]func(){"external": p.labelsInto(&p.renames)}) },
		"pc_sample_instructions": p.namesInto(&p.instructions),
		"pc_sample_comments":     p.namesInto(&p.sources),
		"att_filenames": func() {
			p.items(func() {
				p.s.Skip()
				p.threadTraces++
			})
		},
	})
}

func (p *jsonProcess) labelsInto(list *labels) func() {
	return func() {
		var l label
		fields := map[string]func(){"key": p.intInto(&l.id), "value": func() { l.text = p.InternBytes(p.s.Text()) }}
		p.items(func() {
			l = label{}
			p.members(fields)
			*list = append(*list, l)
		})
		slices.SortStableFunc(*list, func(a, b label) int { return cmp.Compare(a.id, b.id) })
	}
}

func (p *jsonProcess) readCodeObjects() {
	var id, agent int64
	fields := map[string]func(){"code_object_id": p.intInto(&id), "agent_id": p.intInto(&agent), "rocp_agent": p.intInto(&agent)}
	p.items(func() {
		p.members(fields)
		p.codeObjectAgents[id] = agent
	})
}

func (p *jsonProcess) readSymbols() {
	var (
		id, size           int64
		s                  symbol
		formatted, mangled string
	)
	fields := map[string]func(){
		"kernel_id": p.intInto(&id), "size": p.intInto(&size),
		"formatted_kernel_name": p.textInto(&formatted), "kernel_name": p.textInto(&mangled),
		"arch_vgpr_count": p.intInto(&s.registers), "sgpr_count": p.intInto(&s.scalarRegisters), "accum_vgpr_count": p.intInto(&s.accumulators),
	}
	p.items(func() {
		id, size = absent, absent
		formatted, mangled = "", ""
		s = bareSymbol(0)
		p.members(fields)
		if size != 0 { // else it only fills a gap in the numbering
			s.name = p.Intern(cmp.Or(formatted, strings.TrimSuffix(mangled, ".kd")))
			p.symbols.set(id, s)
		}
	})
}
