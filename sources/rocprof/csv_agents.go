package rocprof

import (
	"bytes"
	"cmp"
	"maps"
	"slices"

	"github.com/traceconvert/trace-convert/sources/internal/csvscan"
	"github.com/traceconvert/trace-convert/sources/internal/jsonscan"
)

// The ids of agents that a cell names by their type, as in "GPU 0", start here.
const (
	namedGPUs = 1 << 32
	namedCPUs = 2 << 32
)

// An agentList is one process's agents, by both numbers that "Agent N" can stand for:
// Logical_Node_Id, or Node_Id under --agent-index absolute. They differ where a container
// hides GPUs.
type agentList struct{ logical, absolute map[int64]agent }

func (r *csvReader) readAgents(t *csvscan.Table) error {
	word := func(column string) string { return string(t.Word(t.Column(column))) }
	for t.Next() {
		a := agent{
			isGPU:      word("agent_type") == "GPU",
			processors: max(t.Int(t.Column("cu_count")), 0),
			model:      modelName(word("product_name"), word("name")),
		}
		logical, absolute := t.Int(t.Column("logical_node_id", "node_id")), t.Int(t.Column("node_id"))
		if t.Err() != nil {
			continue
		}
		list, ok := r.agents[word("guid")]
		if !ok {
			list = agentList{logical: map[int64]agent{}, absolute: map[int64]agent{}}
			r.agents[word("guid")] = list
		}
		list.logical[logical], list.absolute[absolute] = a, a
	}
	for _, list := range r.agents {
		numberGPUs(list.logical)
		numberGPUs(list.absolute)
	}
	return t.Err()
}

// numberGPUs counts the GPUs in the order of their ids.
func numberGPUs(agents map[int64]agent) {
	var gpus int64
	for _, id := range slices.Sorted(maps.Keys(agents)) {
		if a := agents[id]; a.isGPU && id < namedGPUs {
			a.number = gpus
			agents[id], agents[namedGPUs+gpus] = a, a
			gpus++
		}
	}
}

// An agentIndex says which column of the agents a set's rows refer to.
type agentIndex uint8

const (
	eitherIndex   agentIndex = iota // both give the same agents
	doubtfulIndex                   // both fit, and give different GPUs
	logicalIndex
	absoluteIndex
)

func (i agentIndex) isSettled() bool { return i == logicalIndex || i == absoluteIndex }

// indexFitting returns what one use of an id shows.
func (l agentList) indexFitting(id int64, mustBeGPU bool) agentIndex {
	logical, fitsLogical := l.logical[id]
	absolute, fitsAbsolute := l.absolute[id]
	if mustBeGPU {
		fitsLogical, fitsAbsolute = logical.isGPU, absolute.isGPU
	}
	switch {
	case fitsLogical && !fitsAbsolute:
		return logicalIndex
	case fitsAbsolute && !fitsLogical:
		return absoluteIndex
	case logical != absolute:
		return doubtfulIndex
	}
	return eitherIndex
}

// findAgentIndex settles which column the set uses, since no file says. Where the two
// differ, it reads ahead to the first row whose agent fits only one.
func (r *csvReader) findAgentIndex() (err error) {
	differ := false
	for _, list := range r.agents {
		differ = differ || !maps.Equal(list.logical, list.absolute)
	}
	for _, f := range r.set.members {
		if !differ || r.agentIndex.isSettled() {
			break
		}
		if f.hasEvents() && f.kind != callsCSV && f.kind != samplesCSV && f.kind != unknownCSV {
			err = cmp.Or(err, r.searchAgentIndex(f))
		}
	}
	if r.agentIndex == doubtfulIndex {
		r.rec.Input.Warn(`"Agent N" fits both Node_Id and Logical_Node_Id, and is taken as the second; ` +
			"if this was recorded with --agent-index absolute, the GPUs are mislabelled")
	}
	return err
}

// searchAgentIndex leaves the faults of a file to the pass that reads its records.
func (r *csvReader) searchAgentIndex(f csvFile) error {
	const progressInterval = 1 << 12
	file, err := f.Reader()
	if err != nil {
		return err
	}
	defer file.Close()
	t := csvscan.Open(file, csvDialect)
	t.Salvage()
	guid, direction := t.Column("guid"), t.Column("direction")
	agent, from, to := t.Column("agent_id"), t.Column("source_agent_id"), t.Column("destination_agent_id")
	look := func(column int, mustBeGPU bool) {
		cell := parseAgent(&t.Row, column)
		if cell.base == 0 && cell.number > 0 && !r.agentIndex.isSettled() {
			r.agentIndex = max(r.agentIndex, r.agents[string(t.Word(guid))].indexFitting(cell.number, mustBeGPU))
		}
	}
	for n := 1; !r.agentIndex.isSettled() && t.Next(); n++ {
		look(agent, f.kind != allocationsCSV)
		look(from, bytes.Contains(t.Word(direction), []byte("DEVICE_TO")))
		look(to, bytes.Contains(t.Word(direction), []byte("TO_DEVICE")))
		if n%progressInterval == 0 {
			if err := r.rec.Progress(0, 0); err != nil {
				return err
			}
		}
	}
	return nil
}

// agentsOf returns a process's agents by the ids that its rows use, or nil.
func (r *csvReader) agentsOf(guid string) map[int64]agent {
	if r.agentIndex == absoluteIndex {
		return r.agents[guid].absolute
	}
	return r.agents[guid].logical
}

// An agentCell is how a row names an agent.
type agentCell struct {
	base   int64 // namedGPUs, namedCPUs, or 0 if number is the agent's id
	number int64
}

// parseAgent reads "1", "Agent 1", "GPU 0" or "CPU 0".
func parseAgent(row *csvscan.Row, column int) agentCell {
	word, digits, named := bytes.Cut(row.Word(column), []byte{' '})
	if !named {
		return agentCell{number: row.Int(column)}
	}
	number, ok := jsonscan.ParseInt(digits)
	switch {
	case !ok:
		return agentCell{number: row.Int(column)}
	case string(word) == "CPU":
		return agentCell{base: namedCPUs, number: number}
	case string(word) == "GPU":
		return agentCell{base: namedGPUs, number: number}
	}
	return agentCell{number: number}
}

// agentID returns the id of a row's agent. One that is named by its type needs no list of agents.
func (p *csvProcess) agentID(c agentCell) int64 {
	id := c.base + c.number
	if c.base == 0 {
		return id
	}
	if _, listed := p.agents[id]; !listed {
		p.agents[id] = agent{isGPU: c.base == namedGPUs, number: c.number}
	}
	return id
}
