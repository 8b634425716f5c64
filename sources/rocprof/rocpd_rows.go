package rocprof

import (
	"cmp"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/spill"
	"github.com/traceconvert/trace-convert/sources/internal/sqlite"
)

// storedTables holds the large tables, by event id, until they can be joined. What one
// event needs is spread over them, and none has an index.
type storedTables struct {
	events        *keyedRows[eventInfo] // with a driver's extdata in the tail
	arguments     *keyedRows[struct{}]  // in the tail
	values        *keyedRows[storedValue]
	regions       *keyedRows[regionRow]
	samples       *keyedRows[sampleRow]
	kernels       *keyedRows[kernelRow]
	copies        *keyedRows[copyRow]
	allocations   *keyedRows[storedAllocation]
	graphLaunches *keyedRows[graphLaunchRow]

	argumentsOf int64 // the event whose arguments are being gathered
}

func newStoredTables(b *spill.Budget) storedTables {
	return storedTables{
		events:        newKeyedRows[eventInfo](b),
		arguments:     newKeyedRows[struct{}](b),
		values:        newKeyedRows[storedValue](b),
		regions:       newKeyedRows[regionRow](b),
		samples:       newKeyedRows[sampleRow](b),
		kernels:       newKeyedRows[kernelRow](b),
		copies:        newKeyedRows[copyRow](b),
		allocations:   newKeyedRows[storedAllocation](b),
		graphLaunches: newKeyedRows[graphLaunchRow](b),
	}
}

// nextEvent returns the lowest event id that any table has left, or noKey.
func (t *storedTables) nextEvent() int64 {
	return min(t.events.nextKey(), t.arguments.nextKey(), t.values.nextKey(), t.regions.nextKey(), t.samples.nextKey(),
		t.kernels.nextKey(), t.copies.nextKey(), t.allocations.nextKey(), t.graphLaunches.nextKey())
}

func (t *storedTables) close() error {
	return cmp.Or(t.events.close(), t.arguments.close(), t.values.close(), t.regions.close(), t.samples.close(),
		t.kernels.close(), t.copies.close(), t.allocations.close(), t.graphLaunches.close())
}

type eventRow struct {
	ID       int64
	Category int64 `sql:"category_id"`
	// Stack ties an operation to its call. The column correlation_id does not.
	Stack   int64 `sql:"stack_id"`
	Extdata []byte
}

// An eventInfo is what is kept of an eventRow.
type eventInfo struct {
	stack             int64
	category, message event.StringID
	driverKind        driverKind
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
	ID        int64
	Timestamp sqlite.NullInt `sql:",required"`
	Track     int64          `sql:"track_id"`
	Event     int64          `sql:"event_id"`
}

type counterValueRow struct {
	Event   int64 `sql:"event_id"`
	Counter int64 `sql:"pmc_id"`
	Sample  int64 `sql:"sample_id"`
	Value   float64
}

// A workRow is the columns that kernels and copies share.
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

// A storedAllocation is what is kept of an allocationRow.
type storedAllocation struct {
	times      sqlite.Span
	pid        int64
	allocation allocation // without its span
}

type allocationRow struct {
	timedRow
	Agent         sqlite.NullInt `sql:"agent_id"`
	Queue         int64          `sql:"queue_id"`
	Address, Size int64
	Type, Level   []byte
}

type graphLaunchRow struct {
	timedRow
	TID     int64
	Graph   int64 `sql:"graph_exec_id"`
	Kernels int64 `sql:"kernel_dispatch_count"`
}

// recordTables returns the tables that are stored for the join.
func (s *rocpdSet) recordTables() []sqlite.Table {
	return []sqlite.Table{
		sqlite.Rows(s.table("event"), s.storeEvent),
		sqlite.Rows(s.table("pmc_event"), s.storeCounterValue),
		sqlite.Rows(s.table("region"), func(r *regionRow) { s.regions.add(r.Event, r, nil) }),
		sqlite.Rows(s.table("sample"), func(r *sampleRow) { s.samples.add(r.Event, r, nil) }),
		sqlite.Rows(s.table("kernel_dispatch"), func(r *kernelRow) { s.kernels.add(r.Event, r, nil) }),
		sqlite.Rows(s.table("memory_copy"), func(r *copyRow) { s.copies.add(r.Event, r, nil) }),
		sqlite.Rows(s.table("memory_allocate"), s.storeAllocation),
		sqlite.Rows(s.table("graph_launch"), func(r *graphLaunchRow) { s.graphLaunches.add(r.Event, r, nil) }),
		sqlite.Rows(s.table("arg"), s.gatherArgument), // last, as it leaves arguments gathered
	}
}

func (s *rocpdSet) storeEvent(r *eventRow) {
	info := eventInfo{stack: r.Stack, category: s.strings.get(r.Category), message: s.message(r.Extdata)}
	info.driverKind = s.driverKinds.Get(info.category)
	var extdata []byte
	if info.driverKind != notFromDriver {
		extdata = r.Extdata
	}
	s.events.add(r.ID, &info, extdata)
}

func (s *rocpdSet) storeCounterValue(r *counterValueRow) {
	s.values.add(r.Event, &storedValue{counterValue: counterValue{counter: r.Counter, value: r.Value}, sample: r.Sample}, nil)
}

func (s *rocpdSet) storeAllocation(r *allocationRow) {
	a := allocation{memoryOperation: parseMemoryOperation(r.Type, r.Level), agent: r.Agent.Or(absent), bytes: r.Size, address: r.Address}
	if a.scratch {
		a.address = r.Queue
	}
	s.allocations.add(r.Event, &storedAllocation{times: r.Span, pid: r.PID, allocation: a}, nil)
}

// gatherArgument makes one stored row of the arguments of one event, which come together.
func (s *rocpdSet) gatherArgument(r *argumentRow) {
	if r.Event != s.argumentsOf {
		s.storeArguments()
		s.argumentsOf = r.Event
	}
	s.String(s.parameters.find(s.Trace, r.Name), r.Value)
}

func (s *rocpdSet) storeArguments() {
	if len(s.Args) > 0 {
		s.arguments.add(s.argumentsOf, &struct{}{}, s.Args)
		s.Forget()
	}
}
