package analysis

import (
	"cmp"
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
)

// A StepName tells a step from the others of its process, and is shared by its peers in other
// processes. It is zero for no step.
type StepName struct {
	Name event.StringID
	// Nth counts the process's steps of this name, from 1.
	Nth uint32
}

// stepNames returns the names of a trace's steps, by event.StepID.
func stepNames(t *event.Trace) []StepName {
	type nameInProcess struct {
		process event.ProcessID
		name    event.StringID
	}
	counts := map[nameInProcess]uint32{}
	names := make([]StepName, len(t.Steps)+1)
	for i := range t.Steps {
		step := &t.Steps[i]
		key := nameInProcess{process: t.Tracks[step.Track].Process, name: step.Name}
		counts[key]++
		names[i+1] = StepName{Name: step.Name, Nth: counts[key]}
	}
	return names
}

// A StepRow is one step on one GPU.
type StepRow struct {
	Step *event.Step
	// Nth counts the process's steps of the same name, from 1.
	Nth     uint32
	Process event.ProcessID
	Group   event.GroupID
	// Start is that of the step's window on the GPU, and StepParts divides the window.
	Start int64
	StepParts
	// GPUTime and Operations sum up what the step owns on the GPU.
	GPUTime, Operations int64
	// Unselected counts those of the operations that the selection leaves out. They count all the same.
	Unselected int64

	id  event.StepID
	end int64 // of the window
}

// HostTime returns the length of the step's range.
func (r *StepRow) HostTime() int64 { return r.Step.End - r.Step.Start }

// Steps collects what each GPU did during each step.
//
// A selection picks the rows: those that own a selected operation. It never changes their
// figures, since a GPU is not idle while it runs what was left out.
type Steps struct {
	trace     *event.Trace
	sweeps    []windowSweep // by group
	rows      []*StepRow
	families  []*StepFamily
	ownedTime int64
}

// NewSteps returns the collector of steps.
func NewSteps(p *Pass) *Steps {
	t := p.Trace
	s := &Steps{trace: t, sweeps: make([]windowSweep, len(t.Groups))}
	names := stepNames(t)
	for i := range t.Steps {
		step := &t.Steps[i]
		id := event.StepID(i + 1)
		for j := range step.Work {
			work := &step.Work[j]
			if work.Group == 0 {
				continue
			}
			row := &StepRow{
				Step: step, Nth: names[id].Nth, Process: t.Groups[work.Group].Process, Group: work.Group,
				GPUTime: work.Busy, Operations: work.Operations, id: id,
			}
			s.sweeps[work.Group].addWindow(row, work)
			s.rows = append(s.rows, row)
		}
	}
	return s
}

// Add implements [Collector].
func (s *Steps) Add(b *event.Batch) {
	for i := range b.Events {
		e := &b.Events[i]
		if !e.Kind.IsOperation() {
			continue
		}
		sweep := &s.sweeps[s.trace.Tracks[e.Track].Group]
		sweep.addOperation(e, activityOf(e), launchTimeOf(event.Launcher(b.Arrows(i))))
		if !isSelected(e) {
			countUnselected(sweep.rows, b.Owners[i].Step)
			continue
		}
		step := b.Owners[i].Step
		if step != 0 && !s.trace.Steps[step-1].IsWholeTrace && !e.Flags.Has(event.Unclosed) {
			s.ownedTime = addSaturating(s.ownedTime, e.Duration())
		}
	}
}

// countUnselected counts an operation of a step in the step's row, among those of its GPU.
func countUnselected(rows []*StepRow, step event.StepID) {
	i, found := slices.BinarySearchFunc(rows, step, func(r *StepRow, id event.StepID) int { return cmp.Compare(r.id, id) })
	if found {
		rows[i].Unselected++
	}
}

// Finish implements [Collector].
func (s *Steps) Finish() {
	for i := range s.sweeps {
		s.sweeps[i].finish()
	}
	s.rows = slices.DeleteFunc(s.rows, func(r *StepRow) bool { return r.Unselected == r.Operations })
	slices.SortStableFunc(s.rows, func(a, b *StepRow) int {
		return cmp.Or(cmp.Compare(a.id, b.id), cmp.Compare(s.trace.Groups[a.Group].Device, s.trace.Groups[b.Group].Device))
	})
	s.families = stepFamilies(s.rows)
}

// Rows returns the rows by process, step and device.
func (s *Steps) Rows() []*StepRow { return s.rows }

// Families sums up the rows of each family of steps, the one that takes most time first.
func (s *Steps) Families() []*StepFamily { return s.families }

// WithoutWork returns how many steps own nothing on any GPU, and how many there are in all. The
// whole trace does not count as one.
func (s *Steps) WithoutWork() (without, all int) {
	for i := range s.trace.Steps {
		step := &s.trace.Steps[i]
		if step.IsWholeTrace {
			continue
		}
		all++
		if len(step.Work) == 0 {
			without++
		}
	}
	return without, all
}

// OwnedTime returns the summed time of the selected operations that steps own. The whole trace
// does not count as a step.
func (s *Steps) OwnedTime() int64 { return s.ownedTime }

// Trailing returns the most steps that any process has after its last one with GPU work.
func (s *Steps) Trailing() int {
	sinceWork := map[event.ProcessID]int{}
	for i := range s.trace.Steps {
		step := &s.trace.Steps[i]
		process := s.trace.Tracks[step.Track].Process
		_, hasWorked := sinceWork[process]
		switch {
		case len(step.Work) > 0:
			sinceWork[process] = 0
		case hasWorked:
			sinceWork[process]++
		}
	}
	most := 0
	for _, count := range sinceWork {
		most = max(most, count)
	}
	return most
}
