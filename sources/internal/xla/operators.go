package xla

import (
	"cmp"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/dialect"
	"github.com/traceconvert/trace-convert/internal/memo"
	"github.com/traceconvert/trace-convert/internal/spill"
)

// An operatorFinder adds the operators that the host has no slice for. An HLO operation is
// only named by its kernels, while an operator is a slice around the calls that launch them.
// So work is joined with its call, and each run of calls for one operation gets a slice.
type operatorFinder struct {
	rec   *event.Recorder
	names *memo.Memo[operationKey, operationNames]
	// byCorrelation has the work and the calls. byThread has the recorded operators, and
	// after the join also the calls, each with what its work says.
	byCorrelation *spill.Sorter[launchPart]
	byThread      *spill.Sorter[launchPart]
	namesAny      bool // some work names its operation
}

type operationKey struct{ hloOp, hloModule, tensorFlowOp string }

type operationNames struct{ operator, module event.StringID }

// A launchPart is a call, the work of one, or an operator that the file records.
type launchPart struct {
	correlation uint64
	start, end  int64
	thread      event.TrackID
	isCall      bool

	operationNames
	work event.StringID
	gpu  event.GroupID
}

func newOperatorFinder(rec *event.Recorder, budget *spill.Budget) *operatorFinder {
	f := &operatorFinder{rec: rec}
	f.names = memo.New(f.internNames)
	f.byCorrelation = spill.New(budget, func(p *launchPart) spill.Key { return spill.Key{Lo: p.correlation} })
	f.byThread = spill.New(budget, func(p *launchPart) spill.Key { return spill.Key{Hi: uint64(p.thread), Lo: spill.Signed(p.start)} })
	return f
}

// close frees the sorters. emit has reported their errors.
func (f *operatorFinder) close() {
	_ = f.byCorrelation.Close()
	_ = f.byThread.Close()
}

// internNames adds the module to the name of an HLO operation, as each has its own "fusion.1".
func (f *operatorFinder) internNames(key operationKey) operationNames {
	name := cmp.Or(key.hloOp, tensorFlowType(key.tensorFlowOp))
	if key.hloOp != "" && key.hloModule != "" {
		name += dialect.InProgram + key.hloModule
	}
	return operationNames{operator: f.rec.Intern(name), module: f.rec.Intern(key.hloModule)}
}

// nameOf returns the operation that an event says it is part of, and its HLO module. Either may be zero.
func (f *operatorFinder) nameOf(r *Record) (operator, module event.StringID) {
	key := operationKey{hloOp: r.stats[hloOpStat], hloModule: r.stats[hloModuleStat]}
	if key.hloOp == "" {
		key.tensorFlowOp = r.stats[tensorFlowOpStat]
	}
	names := f.names.Get(key)
	return names.operator, names.module
}

func (f *operatorFinder) addWork(r *Record, gpu event.GroupID) {
	part := launchPart{correlation: r.Correlation, work: r.Name, gpu: gpu}
	part.operator, part.module = f.nameOf(r)
	f.namesAny = f.namesAny || part.operator != 0
	f.byCorrelation.Put(part)
}

func (f *operatorFinder) addCall(e *event.Event) {
	f.byCorrelation.Put(launchPart{correlation: e.Correlation, start: e.Start, end: e.End, thread: e.Track, isCall: true})
}

func (f *operatorFinder) addRecorded(e *event.Event) {
	f.byThread.Put(launchPart{start: e.Start, end: e.End, thread: e.Track})
}

func (f *operatorFinder) emit() error {
	if f.namesAny {
		f.join()
		f.emitRuns()
	}
	return cmp.Or(f.byCorrelation.Close(), f.byThread.Close())
}

// join gives each call the operation of its work. A call that launches several, as a
// graph's does, is credited to their module.
func (f *operatorFinder) join() {
	next, _ := f.byCorrelation.Next()
	for next != nil {
		var call, work launchPart
		for id := next.correlation; next != nil && next.correlation == id; next, _ = f.byCorrelation.Next() {
			switch {
			case next.isCall:
				if !call.isCall || next.start < call.start {
					call = *next
				}
			case work.gpu == 0:
				work = *next
			case next.module != work.module:
				work.operationNames = operationNames{}
			case next.operator != work.operator:
				work.operator = work.module
			}
		}
		if call.isCall && work.gpu != 0 {
			call.operationNames, call.work, call.gpu = work.operationNames, work.work, work.gpu
			f.byThread.Put(call)
		}
	}
}

// emitRuns emits a slice for each run of a thread's calls for one operation. The operation
// has begun again if the run's first kernel comes again.
func (f *operatorFinder) emitRuns() {
	var run, recorded launchPart
	for next, _ := f.byThread.Next(); next != nil; next, _ = f.byThread.Next() {
		isInRecorded := recorded.end != 0 && next.thread == recorded.thread && next.end <= recorded.end
		switch {
		case isInRecorded:
		case next.isCall && next.thread == run.thread && next.operator == run.operator && next.gpu == run.gpu && next.work != run.work:
			run.end = max(run.end, next.end)
		default:
			f.emitRun(&run)
			run = *next
			if !next.isCall {
				recorded = *next
			}
		}
	}
	f.emitRun(&run)
}

func (f *operatorFinder) emitRun(run *launchPart) {
	if run.operator == 0 {
		return
	}
	f.rec.Emit(event.Event{
		Kind: event.Other, Class: event.Operator, Domain: f.rec.Intern(operatorDomain), Name: run.operator,
		Track: run.thread, Start: run.start, End: run.end,
	})
}
