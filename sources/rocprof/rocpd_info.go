package rocprof

import (
	"cmp"
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sources/internal/sqlite"
)

// The rows of the small tables, which records refer to.
type (
	processRow struct {
		ID, NID, PID int64
		Command      []byte // never the environment, which is beside it
		Extdata      []byte
	}
	threadRow struct {
		ID, PID, TID int64
		Name         []byte
	}
	agentRow struct {
		ID          int64
		Type, Name  []byte
		TypeIndex   sqlite.NullInt `sql:"type_index"`
		ProductName []byte         `sql:"product_name"`
	}
	symbolRow struct {
		ID           int64
		DisplayName  []byte         `sql:"display_name"`
		KernelName   []byte         `sql:"kernel_name"`
		Registers    sqlite.NullInt `sql:"arch_vgpr_count"`
		Scalar       sqlite.NullInt `sql:"sgpr_count"`
		Accumulators sqlite.NullInt `sql:"accum_vgpr_count"`
	}
	counterRow struct {
		ID          int64
		Agent       sqlite.NullInt `sql:"agent_id"`
		Name, Units []byte
	}
	trackRow struct {
		ID, PID, TID int64
		Name         int64 `sql:"name_id"`
	}
	namedRow struct {
		ID   int64
		Text []byte `sql:"string|hostname"`
	}
)

// A counterInfo is what is kept of a counterRow.
type counterInfo struct {
	name, units event.StringID
	agent       int64
}

// infoTables returns the tables that are kept in memory. Later ones refer to earlier ones.
func (s *rocpdSet) infoTables() []sqlite.Table {
	return []sqlite.Table{
		sqlite.Rows(s.table("string"), func(r *namedRow) { s.strings.set(r.ID, s.InternBytes(r.Text)) }),
		sqlite.Rows(s.table("info_node"), func(r *namedRow) { s.hosts[r.ID] = string(r.Text) }),
		sqlite.Rows(s.table("info_process"), s.addProcess),
		sqlite.Rows(s.table("info_thread"), s.addThread),
		sqlite.Rows(s.table("info_agent"), s.addAgent),
		sqlite.Rows(s.table("info_kernel_symbol"), s.addSymbol),
		sqlite.Rows(s.table("info_pmc"), s.addCounter),
		sqlite.Rows(s.table("track"), func(r *trackRow) { s.tracks[r.ID] = *r }),
	}
}

func (s *rocpdSet) addProcess(r *processRow) {
	p := s.process(r.ID)
	p.describe(strings.Fields(string(r.Command)), s.hosts[r.NID])
	s.Processes[p.id].PID = r.PID
	s.renamesKernels[r.ID] = asksForRenaming(r.Extdata)
}

func (s *rocpdSet) addThread(r *threadRow) {
	s.threads[r.ID] = r.TID
	if len(r.Name) > 0 {
		track := s.process(r.PID).threads.Get(r.TID)
		s.Tracks[track].Name = s.InternBytes(r.Name)
	}
}

func (s *rocpdSet) addAgent(r *agentRow) {
	a := agent{isGPU: string(r.Type) == "GPU", number: r.TypeIndex.Or(s.gpus), model: modelName(string(r.ProductName), string(r.Name))}
	s.agents[r.ID] = a
	if a.isGPU {
		s.gpus++
	}
}

func (s *rocpdSet) addSymbol(r *symbolRow) {
	s.symbols.set(r.ID, symbol{
		name:            s.Intern(cmp.Or(string(r.DisplayName), strings.TrimSuffix(string(r.KernelName), ".kd"))),
		registers:       r.Registers.Or(absent),
		scalarRegisters: r.Scalar.Or(absent),
		accumulators:    r.Accumulators.Or(absent),
	})
}

func (s *rocpdSet) addCounter(r *counterRow) {
	s.counters[r.ID] = counterInfo{name: s.InternBytes(r.Name), units: s.InternBytes(r.Units), agent: r.Agent.Or(absent)}
}
