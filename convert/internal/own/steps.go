package own

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/convert/internal/scan"
	"github.com/traceconvert/trace-convert/convert/internal/store"
	"github.com/traceconvert/trace-convert/internal/memo"
)

// profilerStep is the family of the ranges that PyTorch's profiler puts around steps.
const profilerStep = "ProfilerStep"

// wholeTraceName is the name of the one step of a process in which none were found.
const wholeTraceName = "(whole trace)"

// A stepFinder gathers the steps of all processes.
type stepFinder struct {
	stored *store.Store
	trace  *event.Trace
	found  [][]event.Step // by process, and then by start
	// profilerFamily is zero unless the trace names a step of the profiler.
	profilerFamily event.StringID
}

// findSteps returns the value for [event.Trace.Steps], without their work.
func findSteps(ctx context.Context, s *store.Store, given string) ([]event.Step, error) {
	f := &stepFinder{stored: s, trace: s.Trace, found: make([][]event.Step, len(s.Trace.Processes))}
	if slices.ContainsFunc(s.Trace.Strings, namesProfilerStep) {
		f.profilerFamily = s.Trace.Intern(profilerStep)
	}
	var err error
	if given != "" {
		err = f.findGiven(ctx, given)
	} else {
		err = f.findUsual(ctx)
	}
	if err != nil {
		return nil, err
	}
	f.addWholeTraces()
	return slices.Concat(f.found...), nil
}

func (f *stepFinder) hasRangesAndNoSteps(track event.TrackID) bool {
	return f.stored.Summary.Tracks[track].HasRanges && len(f.found[f.trace.Tracks[track].Process]) == 0
}

func namesProfilerStep(name string) bool { return strings.HasPrefix(name, profilerStep+"#") }

func (f *stepFinder) isProfilerStep(name event.StringID) bool {
	return namesProfilerStep(f.trace.Strings[name])
}

// familyOf is [event.Trace.Family], and knows that of the profiler's steps however they are numbered.
func (f *stepFinder) familyOf(name event.StringID) event.StringID {
	if f.isProfilerStep(name) {
		return f.profilerFamily
	}
	return f.trace.Family(name)
}

// canBeStep reports whether an event is a range of the host that is no mark.
func canBeStep(t *event.Trace, e *event.Event) bool {
	return e.Kind == event.Range && !e.Flags.Has(event.Mark) && t.Tracks[e.Track].Group == 0
}

func (f *stepFinder) add(e *event.Event) {
	process := f.trace.Tracks[e.Track].Process
	f.found[process] = append(f.found[process], event.Step{Track: e.Track, Name: e.Name, Family: f.familyOf(e.Name), Start: e.Start, End: e.End})
}

func (f *stepFinder) hasFound() bool {
	return slices.ContainsFunc(f.found, func(steps []event.Step) bool { return len(steps) > 0 })
}

// findGiven takes the ranges of a name or a family or, if there are none, those that match it as a pattern.
func (f *stepFinder) findGiven(ctx context.Context, given string) error {
	t := f.trace
	err := f.findByName(ctx, func(name event.StringID) bool {
		return t.Strings[name] == given || t.Strings[f.familyOf(name)] == given
	})
	if err != nil || f.hasFound() {
		return err
	}
	pattern, err := regexp.Compile(given)
	if err != nil {
		return fmt.Errorf("--step: no range or family is named %q, and it is not a pattern: %w", given, err)
	}
	err = f.findByName(ctx, func(name event.StringID) bool { return pattern.MatchString(t.Strings[name]) })
	if err != nil || f.hasFound() {
		return err
	}
	return fmt.Errorf("--step: no range or family matches %q; stats --report ranges lists them", given)
}

// findByName takes the ranges whose names pass a test.
func (f *stepFinder) findByName(ctx context.Context, isStep func(name event.StringID) bool) error {
	err := eachShard(ctx, f.stored, f.hasRangesAndNoSteps, func(ctx context.Context, shard int) error {
		answers := memo.New(isStep)
		return eachEvent(ctx, scan.OfLaunchers(f.stored, f.stored.Shards[shard]), func(it *store.Item) {
			if canBeStep(f.trace, &it.Event) && answers.Get(it.Name) {
				f.add(&it.Event)
			}
		})
	})
	if err != nil || f.profilerFamily == 0 {
		return err
	}
	// Old versions of PyTorch record their steps as operators, which are no ranges.
	lacksSteps := make([]bool, len(f.found))
	for process, steps := range f.found {
		lacksSteps[process] = len(steps) == 0
	}
	isWanted := func(track event.TrackID) bool {
		return lacksSteps[f.trace.Tracks[track].Process] && f.stored.Summary.Tracks[track].OnGPU
	}
	return eachShard(ctx, f.stored, isWanted, func(ctx context.Context, shard int) error {
		return eachEvent(ctx, scan.OfShard(f.stored, f.stored.Shards[shard]), func(it *store.Item) {
			track := &f.trace.Tracks[it.Track]
			if it.Kind == event.Other && track.Group == 0 && lacksSteps[track.Process] && f.isProfilerStep(it.Name) && isStep(it.Name) {
				f.add(&it.Event)
			}
		})
	})
}

// findUsual takes the profiler's steps, and in a process that has none, its main loop.
func (f *stepFinder) findUsual(ctx context.Context) error {
	if f.profilerFamily != 0 {
		if err := f.findByName(ctx, f.isProfilerStep); err != nil {
			return err
		}
	}
	return eachShard(ctx, f.stored, f.hasRangesAndNoSteps, f.findLoops)
}

// findLoops adds the turns of the main loop of each of a shard's processes that has no steps yet.
func (f *stepFinder) findLoops(ctx context.Context, shard int) error {
	pass := func(do func(*store.Item)) error {
		return eachEvent(ctx, scan.OfLaunchers(f.stored, f.stored.Shards[shard]), do)
	}
	loops := newLoopFinder(f.trace)
	if err := pass(loops.count); err != nil {
		return err
	}
	most := loops.keepCandidates(func(process event.ProcessID) bool { return len(f.found[process]) == 0 })
	if most == 0 {
		return nil
	}
	if most > 1 {
		if err := pass(loops.countOutermost); err != nil {
			return err
		}
		loops.keepOutermost()
	}
	return pass(func(it *store.Item) {
		if loops.isKept(&it.Event) {
			f.add(&it.Event)
		}
	})
}

// addWholeTraces gives one step to each process that has GPU operations and no steps.
func (f *stepFinder) addWholeTraces() {
	type processSummary struct {
		firstTrack event.TrackID
		times      store.Extent
		onGPU      bool
	}
	t := f.trace
	processes := slices.Repeat([]processSummary{{times: store.NoExtent}}, len(t.Processes))
	for id, track := range slices.Backward(f.stored.Summary.Tracks) {
		p := &processes[t.Tracks[id].Process]
		p.firstTrack, p.times, p.onGPU = event.TrackID(id), p.times.With(track.All), p.onGPU || track.OnGPU
	}
	for id, p := range processes {
		if p.onGPU && len(f.found[id]) == 0 {
			name, times := t.Intern(wholeTraceName), p.times.Moved(-t.Origin)
			f.found[id] = []event.Step{{Track: p.firstTrack, Name: name, Family: name, Start: times.Start, End: times.End, IsWholeTrace: true}}
		}
	}
}
