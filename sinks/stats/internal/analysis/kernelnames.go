package analysis

import (
	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/symbol"
)

// KernelNames has, by name, the demangled form of each that is mangled, and 0 for the others.
type KernelNames []event.StringID

// newKernelNames demangles every string at once, since none may be added during a pass.
func newKernelNames(t *event.Trace) KernelNames {
	var names KernelNames
	for id, name := range t.Strings {
		if symbol.IsMangled(name) {
			names = append(names, make(KernelNames, id-len(names))...)
			names = append(names, t.Intern(symbol.Readable(name)))
		}
	}
	return names
}

// Readable returns the name under which reports list a kernel.
func (n KernelNames) Readable(name event.StringID) event.StringID {
	if int(name) < len(n) && n[name] != 0 {
		return n[name]
	}
	return name
}
