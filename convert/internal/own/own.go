// Package own finds the step, range, operator and module that each event is part of.
//
//	find the steps ──► note the launches ──► sort by the ──► join with
//	of each shard      of each shard         work's start    the scan
//
// A host slice's owner follows from the slices that are open around it. A GPU operation has
// the owner of its call, which may come hours earlier in a scan, or later. So a pass over each
// shard leaves a record for each launch in a sorter, and the scan meets it with the operation.
package own

import (
	"cmp"
	"context"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/convert/internal/scan"
	"github.com/traceconvert/trace-convert/convert/internal/store"
	"github.com/traceconvert/trace-convert/internal/classify"
	"github.com/traceconvert/trace-convert/internal/parallel"
	"github.com/traceconvert/trace-convert/internal/spill"
)

// Options say what a job needs.
type Options struct {
	// Owners asks for [event.Trace.Steps] and for the owner of each event. Without it, only
	// the classes of kernels are completed.
	Owners bool
	// Step is the name or the family of the steps' ranges, or else a pattern for their
	// names. If it is empty they are looked for.
	Step   string
	Budget *spill.Budget
}

// An Index holds the owners of a store's launches, for any number of scans.
type Index struct {
	stored     *store.Store
	withOwners bool
	// classifies says that some kernels may get their class from an operator.
	classifies bool
	// operatorNames has each string without the suffixes of emit_nvtx, if there are operators.
	operatorNames []event.StringID
	steps         []processSteps                // by process
	launches      []*spill.Sorter[launchRecord] // by shard; nil for one that has none
}

// Build indexes an aligned store, of which a scan has been started. It reads no events unless
// the options or the kernels call for it. The index must be closed.
func Build(ctx context.Context, s *store.Store, opts Options) (*Index, error) {
	hasOperators := s.Summary.Classes[event.Operator] > 0
	x := &Index{
		stored: s, withOwners: opts.Owners, classifies: hasOperators && s.Summary.Classes[event.Unclassified] > 0,
		launches: make([]*spill.Sorter[launchRecord], len(s.Shards)),
	}
	if opts.Owners || opts.Step != "" {
		steps, err := findSteps(ctx, s, opts.Step)
		if err != nil {
			return nil, err
		}
		s.Trace.Steps, x.steps = steps, stepsByProcess(s.Trace, steps)
	}
	if !x.withOwners && !x.classifies {
		return x, nil
	}
	if hasOperators {
		x.operatorNames = internOperatorNames(s.Trace)
	}

	complete := false
	defer func() {
		if !complete {
			x.Close()
		}
	}()
	isOnGPU := func(track event.TrackID) bool { return s.Summary.Tracks[track].OnGPU }
	err := eachShard(ctx, s, isOnGPU, func(ctx context.Context, shard int) error {
		x.launches[shard] = spill.New(opts.Budget, launchKey)
		return x.noteLaunches(ctx, s.Shards[shard], x.launches[shard])
	})
	if err != nil {
		return nil, err
	}
	complete = true
	return x, nil
}

// Close frees the records. Whoever wrote or read them has reported any error.
func (x *Index) Close() {
	for _, sorter := range x.launches {
		if sorter != nil {
			_ = sorter.Close()
		}
	}
}

func internOperatorNames(t *event.Trace) []event.StringID {
	names := make([]event.StringID, len(t.Strings))
	for id := range names {
		names[id] = event.StringID(id)
		if bare := classify.OperatorName(t.Strings[id]); bare != t.Strings[id] {
			names[id] = t.Intern(bare)
		}
	}
	return names
}

// eachShard calls do, side by side, with the number of each shard that has a wanted track.
// Shards share no process, so each call may change what belongs to the processes of its own.
func eachShard(ctx context.Context, s *store.Store, wanted func(event.TrackID) bool, do func(ctx context.Context, shard int) error) error {
	return parallel.Each(ctx, len(s.Shards), parallel.Workers(), func(ctx context.Context, i int) error {
		for track := s.Shards[i].FirstTrack; track < s.Shards[i].EndTrack; track++ {
			if wanted(track) {
				return do(ctx, i)
			}
		}
		return nil
	})
}

// eachEvent runs a scan to its end, unless the job is cancelled.
func eachEvent(ctx context.Context, events *scan.Scanner, do func(*store.Item)) error {
	const checkInterval = 1 << 14
	var it store.Item
	for n := 1; events.Next(&it); n++ {
		do(&it)
		if n%checkInterval == 0 && ctx.Err() != nil {
			break
		}
	}
	return cmp.Or(events.Err(), context.Cause(ctx))
}

// isLaunch reports whether an arrow of a call leads to work that it started.
func isLaunch(a *event.Arrow) bool { return a.Out && a.Kind.IsOperation() }
