package rocprof

import (
	"cmp"
	"strconv"

	"github.com/traceconvert/trace-convert/convert/event"
)

// An agent is a CPU or a GPU of the machine.
type agent struct {
	isGPU bool
	// number counts GPUs only, as users do. The agents' own numbers count CPUs too.
	number     int64
	model      string
	processors int64
}

// modelName prefers the product's name, unless it is the one that AMD gives to many.
func modelName(product, architecture string) string {
	if product == "AMD Radeon Graphics" && architecture != "" {
		return product + ", " + architecture
	}
	return cmp.Or(product, architecture)
}

// A place is where an agent's events are drawn.
type place struct {
	group  event.GroupID // 0 for a CPU
	device int64         // absent if the profile does not say which GPU it is
}

var onHost = place{device: absent}

func (p *process) findPlace(id int64) place {
	a, listed := p.agents[id]
	switch {
	case !listed && id <= 0: // the first agent is always a CPU
		return onHost
	case !listed:
		return place{group: p.unlistedGroup(id), device: absent}
	case !a.isGPU:
		return onHost
	}
	group := p.GPU(p.id, int(a.number))
	p.Groups[group].Model = p.Intern(a.model)
	p.Groups[group].Processors = int(a.processors)
	return place{group: group, device: a.number}
}

func (p *process) unlistedGroup(id int64) event.GroupID {
	return p.Group(p.id, "Agent "+strconv.FormatInt(id, 10))
}

// gpuOf returns the place of an agent that ran work, and so must be a GPU.
func (p *process) gpuOf(id int64) place {
	at := p.places.Get(id)
	if at.device == absent && len(p.agents) > 0 {
		p.Input.Flaw("operations on an agent that is not listed as a GPU")
	}
	if at.group == 0 {
		at.group = p.unlistedGroup(max(id, 0))
	}
	return at
}

// A namedTrack identifies a track that has a name and no number.
type namedTrack struct {
	group event.GroupID
	name  event.StringID
	role  event.Role
}

// trackAt returns a named track of a GPU, or of the process for a CPU.
func (p *process) trackAt(at place, role event.Role, name event.StringID) event.TrackID {
	return p.namedTracks.Get(namedTrack{group: at.group, name: name, role: role})
}

func (p *process) findNamedTrack(t namedTrack) event.TrackID {
	if t.group == 0 {
		return p.ProcessTrack(p.id, t.role, p.Strings[t.name])
	}
	return p.GroupTrack(t.group, t.role, p.Strings[t.name])
}
