package rocprof

import (
	"bytes"

	"github.com/traceconvert/trace-convert/sources/internal/csvscan"
	"github.com/traceconvert/trace-convert/sources/internal/jsonscan"
)

// The ids of agents that a cell names by their type, as in "GPU 0", start here.
const (
	namedGPUs = 1 << 32
	namedCPUs = 2 << 32
)

func (r *csvReader) readAgents(t *csvscan.Table) error {
	for t.Next() {
		guid := string(t.Word(t.Column("guid")))
		if r.agents[guid] == nil {
			r.agents[guid] = map[int64]agent{}
		}
		addAgent(r.agents[guid], &t.Row)
	}
	return t.Err()
}

func addAgent(agents map[int64]agent, row *csvscan.Row) {
	word := func(column string) string { return string(row.Word(row.Column(column))) }
	a := agent{
		isGPU:      word("agent_type") == "GPU",
		processors: max(row.Int(row.Column("cu_count")), 0),
		model:      modelName(word("product_name"), word("name")),
	}
	id := row.Int(row.Column("logical_node_id", "node_id"))
	for otherID, other := range agents {
		if other.isGPU && otherID < id {
			a.number++
		}
	}
	agents[id] = a
	if a.isGPU {
		agents[namedGPUs+a.number] = a
	}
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
