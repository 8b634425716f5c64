package rocprof

// A csvOwner is the cells of a row that say whose it is.
type csvOwner struct {
	guid        []byte
	pid, thread int64
}

type csvProcess struct {
	*process
	// dispatchAgents is kept for PC samples, which name only their dispatch.
	dispatchAgents map[int64]int64
}

// csvProcesses are the processes of a set that have one Guid. rocpd convert gives each
// its own. Files that were joined by hand have none, and only calls and counters state a pid.
type csvProcesses struct {
	first *csvProcess
	byPID map[int64]*csvProcess
	// byThread has nil for an id that several processes use.
	byThread map[int64]*csvProcess
}

// A csvOwnership is the process of some rows, and the cells that led to it.
type csvOwnership struct {
	guid        string
	pid, thread int64
	process     *csvProcess
	isGuess     bool
}

func (r *csvReader) processOf(owner *csvOwner) *csvProcess {
	last := &r.latest
	if last.process == nil || last.pid != owner.pid || last.thread != owner.thread || last.guid != string(owner.guid) {
		if last.guid != string(owner.guid) {
			last.guid = string(owner.guid)
		}
		last.pid, last.thread = owner.pid, owner.thread
		last.process, last.isGuess = r.findProcess(last.guid, owner)
	}
	if last.isGuess {
		r.rec.Input.Flaw("rows that do not say which of several processes they are from")
	}
	return last.process
}

func (r *csvReader) findProcess(guid string, owner *csvOwner) (p *csvProcess, isGuess bool) {
	known := r.byGUID[guid]
	if known == nil {
		known = &csvProcesses{first: r.addProcess(guid, owner), byPID: map[int64]*csvProcess{}, byThread: map[int64]*csvProcess{}}
		known.byPID[r.rec.Processes[known.first.id].PID] = known.first
		r.byGUID[guid] = known
	}
	if owner.pid <= 0 {
		if p = known.byThread[owner.thread]; p != nil {
			return p, false
		}
		return known.first, len(known.byPID) > 1
	}
	p = known.byPID[owner.pid]
	if p == nil {
		p = r.addProcess(guid, owner)
		known.byPID[owner.pid] = p
	}
	if other, isUsed := known.byThread[owner.thread]; isUsed && other != p {
		known.byThread[owner.thread] = nil
	} else if owner.thread > 0 {
		known.byThread[owner.thread] = p
	}
	return p, false
}

func (r *csvReader) addProcess(guid string, owner *csvOwner) *csvProcess {
	pid := max(owner.thread, 0) // the main thread's id is the pid
	switch {
	case owner.pid > 0:
		pid = owner.pid
	case r.set.PID > 0:
		pid = r.set.PID
	}
	p := &csvProcess{process: newProcess(r.set.Files[0].Env, r.rec, pid)}
	if agents := r.agentsOf(guid); agents != nil {
		p.agents = agents
	}
	if r.hasSamples {
		p.dispatchAgents = map[int64]int64{}
	}
	r.processes = append(r.processes, p)
	return p
}
