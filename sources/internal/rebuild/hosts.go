package rebuild

import "github.com/traceconvert/trace-convert/convert/event"

// soleHosts has, by origin, the owner that is its only host process. An origin with several has nil.
type soleHosts map[string]*Owner

// findSoleHosts takes the owners with calls for hosts. Where none has any, as when only
// operators or only kernels were traced, it takes those that look like hosts otherwise.
func findSoleHosts(rows []*Row) soleHosts {
	callers, others := soleHosts{}, soleHosts{}
	for _, row := range rows {
		if o := row.Owner; o.hasCalls {
			callers.add(o)
		} else if o.HasCPULabel {
			others.add(o)
		}
	}
	for origin, o := range callers {
		others[origin] = o
	}
	return others
}

func (h soleHosts) add(o *Owner) {
	first, seen := h[o.Origin]
	if !seen {
		h[o.Origin] = o
	} else if first != nil && !first.hasPIDOf(o) {
		h[o.Origin] = nil
	}
}

// of returns the process that an owner is or belongs to. PyTorch gives each GPU
// a pid of its own, and does not say whose it is.
func (h soleHosts) of(o *Owner) *Owner {
	if o.Of != nil {
		return o.Of
	}
	if host := h[o.Origin]; host != nil && (o.isGPU() || o.hasPIDOf(host) || o.PID == unknown) {
		return host
	}
	return o
}

// hasPIDOf reports whether two owners of one origin are one process, as the first rocprof's can be.
func (o *Owner) hasPIDOf(other *Owner) bool { return o.PID == other.PID && o.TextPID == other.TextPID }

func (o *Owner) isHost() bool { return o.hasCalls || o.HasCPULabel }

func (o *Owner) isGPU() bool {
	return !o.isHost() && (o.hasWork || o.Group != "" || o.GPULabel != "" || gpuPattern().MatchString(o.Name))
}

// device returns what the file says of a device. On ROCm, PyTorch lists the visible devices
// from 0 and gives events the driver's numbers. So a device that is not listed is known only
// if all that are listed are alike.
func (o *Owner) device(n int) event.Group {
	if g, ok := o.GPUs[n]; ok {
		return g
	}
	var common event.Group
	isFirst := true
	for _, g := range o.GPUs {
		g.Device = n
		if !isFirst && g != common {
			return event.Group{}
		}
		common, isFirst = g, false
	}
	return common
}
