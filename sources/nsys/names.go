package nsys

import (
	"cmp"
	"maps"
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sources/internal/process"
)

// processKeys returns the upper bits of the global id of each process that has events.
func (r *reader) processKeys() map[event.ProcessID]int64 {
	keys := map[event.ProcessID]int64{}
	for _, p := range r.withEvents {
		keys[p.id] = p.key
	}
	return keys
}

// dropArguments cleans the names that came from the system. A process can set its title to
// its command line, which then names its main thread and the threads that this one starts.
func (r *reader) dropArguments() {
	cleaned := map[int64]string{}
	for thread, name := range r.threadNames {
		key := thread >> idBits
		isTitle := name == r.threadNames[mainThread(key)] || strings.HasPrefix(r.processNames[key], name)
		if isTitle || strings.Contains(name, " -") {
			cleaned[thread] = process.NameOfLine(name)
		}
	}
	maps.Copy(r.threadNames, cleaned)
	for key, name := range r.processNames {
		r.processNames[key] = process.NameOfLine(name)
	}
}

// mainThread returns the global id of a process's main thread.
func mainThread(key int64) int64 { return key<<idBits | key&idMask }

func (r *reader) nameProcesses() {
	for _, listed := range r.withEvents {
		// A process's main thread has its name, where the process itself has none.
		path := cmp.Or(r.processNames[listed.key], r.threadNames[mainThread(listed.key)])
		p := &r.Processes[listed.id]
		p.Name = r.Intern(path[strings.LastIndexAny(path, `/\`)+1:])
		p.Host = r.Intern(r.host)
		if rank, ok := r.ranks[listed.key]; ok {
			p.Rank = rank
		}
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
