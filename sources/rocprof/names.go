package rocprof

import (
	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/dialect"
	"github.com/traceconvert/trace-convert/sources/internal/amd"
	"github.com/traceconvert/trace-convert/sources/internal/gpu"
)

// argumentKeys are the names of the arguments that this package writes, interned once.
type argumentKeys struct {
	gpu.Keys
	amd.KernelKeys

	// Of kernels and graph launches.
	symbol, kernels event.StringID

	// Of PC samples.
	source, codeObject, execMask                event.StringID
	issued, instructionType, stallReason, waves event.StringID
}

func newArgumentKeys(t *event.Trace) argumentKeys {
	return argumentKeys{
		Keys:            gpu.NewKeys(t),
		KernelKeys:      amd.NewKernelKeys(t),
		symbol:          t.Intern("kernel"),
		kernels:         t.Intern("kernels"),
		source:          t.Intern(dialect.Source),
		codeObject:      t.Intern(dialect.CodeObject),
		execMask:        t.Intern(dialect.ExecMask),
		issued:          t.Intern(dialect.Issued),
		instructionType: t.Intern("instruction type"),
		stallReason:     t.Intern(dialect.StallReason),
		waves:           t.Intern("waves"),
	}
}

// fixedNames are the names of events and tracks that no file supplies, interned once.
type fixedNames struct {
	roctx, graphLaunch, unknownInstruction  event.StringID
	copies, pcSamples, allocations          event.StringID
	deviceMemory, hostMemory, scratchMemory event.StringID
}

func newFixedNames(t *event.Trace) fixedNames {
	return fixedNames{
		roctx:              t.Intern("roctx"),
		graphLaunch:        t.Intern("HIP graph launch"),
		unknownInstruction: t.Intern("(unknown instruction)"),
		copies:             t.Intern("Copies"),
		pcSamples:          t.Intern("PC samples"),
		allocations:        t.Intern("Allocations"),
		deviceMemory:       t.Intern("Device memory in use (bytes)"),
		hostMemory:         t.Intern("Host memory in use (bytes)"),
		scratchMemory:      t.Intern("Scratch memory in use (bytes)"),
	}
}

// parameterKeys finds the keys for the parameters of calls. A call has several, and the few
// names come up again and again, so the latest are kept where no hash is needed to find them.
type parameterKeys [128]struct {
	name string
	key  event.StringID
}

func (p *parameterKeys) find(t *event.Trace, name []byte) event.StringID {
	if len(name) == 0 {
		return t.Intern("")
	}
	recent := &p[(len(name)+5*int(name[0])+11*int(name[len(name)-1]))%len(p)]
	if recent.name != string(name) {
		recent.name = string(name)
		recent.key = t.Intern(parameterKey(recent.name))
	}
	return recent.key
}

// parameterKey returns the key for a call's parameter. Some names mean more than
// that to tools for PyTorch traces: whatever has a "stream" is GPU work to them.
func parameterKey(name string) string {
	switch name {
	case "stream", "correlation", "domain", "bytes":
		return name + " argument"
	}
	return name
}
