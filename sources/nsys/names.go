package nsys

import (
	"cmp"
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
)

// processKeys returns the upper bits of the global id of each process that has events.
func (r *reader) processKeys() map[event.ProcessID]int64 {
	keys := map[event.ProcessID]int64{}
	for _, p := range r.withEvents {
		keys[p.id] = p.key
	}
	return keys
}

func (r *reader) nameProcesses() {
	for _, listed := range r.withEvents {
		// A process's main thread has its name, where the process itself has none.
		mainThread := listed.key<<idBits | listed.key&idMask
		path := cmp.Or(r.processNames[listed.key], r.threadNames[mainThread])
		p := &r.Processes[listed.id]
		p.Name = r.Intern(path[strings.LastIndexAny(path, `/\`)+1:])
		p.Host = r.Intern(r.host)
		if rank, ok := r.ranks[listed.key]; ok {
			p.Rank = rank
		}
	}
}

func (r *reader) describeGPUs() {
	keys := r.processKeys()
	for id := range r.Groups {
		g := &r.Groups[id]
		key, isOurs := keys[g.Process]
		if !isOurs || id == 0 {
			continue
		}
		physical, isMapped := r.cudaDevices[cudaDevice{pid: key & idMask, device: int64(g.Device)}]
		if !isMapped {
			physical = int64(g.Device)
		}
		info := r.gpus[physical]
		g.Model = r.Intern(cmp.Or(r.deviceNames[int64(g.Device)], info.name))
		g.MemoryBytes = info.TotalMemory
		g.Processors = int(info.SMCount)
		g.ComputeMajor = int(info.ComputeMajor)
		g.ComputeMinor = int(info.ComputeMinor)
	}
}

func (r *reader) nameTracks() {
	keys := r.processKeys()
	for id := range r.Tracks {
		t := &r.Tracks[id]
		key, isOurs := keys[t.Process]
		switch {
		case isOurs && t.Role == event.ThreadTrack:
			t.Name = r.Intern(r.threadNames[key<<idBits|t.ID])
		case isOurs && t.Role == event.StreamTrack:
			t.Name = r.Intern(r.streamNames[cudaStream{pid: key & idMask, stream: t.ID}])
		}
	}
}
