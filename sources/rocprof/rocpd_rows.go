package rocprof

import (
	"bytes"
	"cmp"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/spill"
	"github.com/traceconvert/trace-convert/sources/internal/jsonscan"
	"github.com/traceconvert/trace-convert/sources/internal/sqlite"
)

// rocpdRows holds the large tables until they can be joined. What one event needs
// is spread over them, tied by event_id, and none has an index.
type rocpdRows struct {
	events      *byEvent[eventInfo]
	arguments   *byEvent[struct{}] // in the tail
	values      *byEvent[valueRow]
	regions     *byEvent[regionRow]
	samples     *byEvent[sampleRow]
	kernels     *byEvent[kernelRow]
	copies      *byEvent[copyRow]
	allocations *byEvent[allocationRow]
	graphs      *byEvent[graphRow]

	argumentsOf int64 // the event whose arguments are being gathered
}

func newRocpdRows(b *spill.Budget) rocpdRows {
	return rocpdRows{
		events: newByEvent[eventInfo](b), arguments: newByEvent[struct{}](b), values: newByEvent[valueRow](b),
		regions: newByEvent[regionRow](b), samples: newByEvent[sampleRow](b), kernels: newByEvent[kernelRow](b),
		copies: newByEvent[copyRow](b), allocations: newByEvent[allocationRow](b), graphs: newByEvent[graphRow](b),
	}
}

func (r *rocpdRows) close() error {
	return cmp.Or(r.events.Close(), r.arguments.Close(), r.values.Close(), r.regions.Close(), r.samples.Close(),
		r.kernels.Close(), r.copies.Close(), r.allocations.Close(), r.graphs.Close())
}

type eventRow struct {
	ID       int64
	Category int64 `sql:"category_id"`
	// Stack ties an operation to its call. The column correlation_id does not.
	Stack   int64 `sql:"stack_id"`
	Extdata []byte
}

type eventInfo struct {
	stack             int64
	category, message event.StringID
}

type argumentRow struct {
	Event       int64 `sql:"event_id"`
	Name, Value []byte
}

// A timedRow is the columns that all rows with a duration have.
type timedRow struct {
	sqlite.Span
	PID   int64
	Event int64 `sql:"event_id"`
}

type regionRow struct {
	timedRow
	TID  int64
	Name int64 `sql:"name_id"`
}

// A sampleRow is a mark, a call that took no time, or the time of some telemetry.
type sampleRow struct {
	Timestamp sqlite.NullInt `sql:",required"`
	Track     int64          `sql:"track_id"`
	Event     int64          `sql:"event_id"`
}

type valueRow struct {
	Event   int64 `sql:"event_id"`
	Counter int64 `sql:"pmc_id"`
	Value   float64
}

type workRow struct {
	timedRow
	Stream sqlite.NullInt `sql:"stream_id"`
	Graph  int64          `sql:"graph_exec_id"`
	Node   int64          `sql:"graph_node_id"`
}

type kernelRow struct {
	workRow
	Agent      int64          `sql:"agent_id"`
	Symbol     int64          `sql:"kernel_id"`
	Dispatch   int64          `sql:"dispatch_id"`
	Queue      sqlite.NullInt `sql:"queue_id"`
	Rename     int64          `sql:"region_name_id"`
	Scratch    int64          `sql:"private_segment_size"`
	LDS        int64          `sql:"group_segment_size"`
	WorkgroupX int64          `sql:"workgroup_size_x"`
	WorkgroupY int64          `sql:"workgroup_size_y"`
	WorkgroupZ int64          `sql:"workgroup_size_z"`
	GridX      int64          `sql:"grid_size_x"`
	GridY      int64          `sql:"grid_size_y"`
	GridZ      int64          `sql:"grid_size_z"`
}

type copyRow struct {
	workRow
	Name int64          `sql:"name_id"`
	From sqlite.NullInt `sql:"src_agent_id"`
	To   sqlite.NullInt `sql:"dst_agent_id"`
	Size sqlite.NullInt
}

type allocationRow struct {
	timedRow
	allocation
}

type storedAllocation struct {
	timedRow
	Agent         sqlite.NullInt `sql:"agent_id"`
	Queue         int64          `sql:"queue_id"`
	Address, Size int64
	Type, Level   []byte
}

type graphRow struct {
	timedRow
	TID     int64
	Graph   int64 `sql:"graph_exec_id"`
	Kernels int64 `sql:"kernel_dispatch_count"`
}

func (s *rocpdSet) rowTables() []sqlite.Table {
	return []sqlite.Table{
		sqlite.Rows(s.table("event"), func(r *eventRow) { s.events.put(r.ID, eventInfo{r.Stack, s.strings[r.Category], s.message(r.Extdata)}) }),
		sqlite.Rows(s.table("pmc_event"), func(r *valueRow) { s.values.put(r.Event, *r) }),
		sqlite.Rows(s.table("region"), func(r *regionRow) { s.regions.put(r.Event, *r) }),
		sqlite.Rows(s.table("sample"), func(r *sampleRow) { s.samples.put(r.Event, *r) }),
		sqlite.Rows(s.table("kernel_dispatch"), func(r *kernelRow) { s.kernels.put(r.Event, *r) }),
		sqlite.Rows(s.table("memory_copy"), func(r *copyRow) { s.copies.put(r.Event, *r) }),
		sqlite.Rows(s.table("memory_allocate"), s.allocation),
		sqlite.Rows(s.table("graph_launch"), func(r *graphRow) { s.graphs.put(r.Event, *r) }),
		sqlite.Rows(s.table("arg"), s.argument), // last, as it leaves arguments gathered
	}
}

// message returns the user's text for a range, which older writers keep only in
// the event's JSON.
func (s *rocpdSet) message(extdata []byte) (text event.StringID) {
	if len(extdata) <= len("{}") || !bytes.Contains(extdata, []byte(`"message"`)) {
		return 0
	}
	json := jsonscan.Of(extdata)
	for ok := json.Object(); ok; ok = json.NextKey() {
		if string(json.Key()) == "message" {
			return s.InternBytes(json.Text())
		}
		json.Skip()
	}
	return 0
}

func (s *rocpdSet) allocation(r *storedAllocation) {
	a := allocation{memoryOperation: parseMemoryOperation(string(r.Type) + " " + string(r.Level)), agent: r.Agent.Or(absent), bytes: r.Size, address: r.Address}
	if a.scratch {
		a.address = r.Queue
	}
	s.allocations.put(r.Event, allocationRow{r.timedRow, a})
}

// argument gathers the rows of one event, which come together, into one record.
func (s *rocpdSet) argument(r *argumentRow) {
	if r.Event != s.argumentsOf {
		s.storeArguments()
		s.argumentsOf = r.Event
	}
	s.String(argumentKey(s.Trace, r.Name), r.Value)
}

func (s *rocpdSet) storeArguments() {
	if len(s.Args) > 0 {
		slot, tail := s.arguments.Add(len(s.Args))
		slot.event = s.argumentsOf
		copy(tail, s.Args)
		s.Forget()
	}
}
