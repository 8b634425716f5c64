package pprof

import (
	"slices"

	"github.com/google/pprof/profile"

	"github.com/traceconvert/trace-convert/internal/human"
)

// The values of a stack. A profile has those that are not all zero, and viewers
// show the first unless told otherwise.
const (
	gpuTime = iota
	operations
	cycles
	exposedCycles
	stallCycles
	pcSamples
	valueTypes
)

var valueNames = [valueTypes][2]string{
	{"gpu_time", "nanoseconds"}, {"operations", "count"},
	{"cycles", "count"}, {"not_hidden", "count"}, {"stall", "count"}, {"samples", "count"},
}

type frame struct {
	name, file string
	line       int64
}

type stackKey struct {
	parent *stack // nil at the root
	top    *profile.Location
}

type stack struct {
	stackKey
	depth  int
	values [valueTypes]int64
}

func (s *stack) addTime(ns int64) {
	s.values[gpuTime] += ns
	s.values[operations]++
}

// stacks is a tree of frames.
type stacks struct {
	result    profile.Profile
	locations map[frame]*profile.Location
	byKey     map[stackKey]*stack
	all       []*stack
}

func newStacks() *stacks {
	s := &stacks{locations: map[frame]*profile.Location{}, byKey: map[stackKey]*stack{}}
	// A mapping that claims its symbols keeps viewers from looking for a program.
	s.result.Mapping = []*profile.Mapping{{ID: 1, HasFunctions: true, HasFilenames: true, HasLineNumbers: true}}
	return s
}

func (s *stacks) frame(f frame) *profile.Location {
	if s.locations[f] == nil {
		// With no system name, viewers leave the name as it is and don't merge templates.
		id := uint64(len(s.locations) + 1)
		function := &profile.Function{ID: id, Name: human.Printable(f.name), Filename: human.Printable(f.file)}
		s.locations[f] = &profile.Location{ID: id, Mapping: s.result.Mapping[0], Line: []profile.Line{{Function: function, Line: f.line}}}
		s.result.Function, s.result.Location = append(s.result.Function, function), append(s.result.Location, s.locations[f])
	}
	return s.locations[f]
}

func (s *stacks) push(parent *stack, top *profile.Location) *stack {
	key := stackKey{parent, top}
	child := s.byKey[key]
	if child == nil {
		if child = (&stack{stackKey: key}); parent != nil {
			child.depth = parent.depth + 1
		}
		s.byKey[key], s.all = child, append(s.all, child)
	}
	return child
}

func (s *stacks) profile() *profile.Profile {
	p := &s.result
	var used []int
	for v, name := range valueNames {
		isLastResort := v == valueTypes-1 && len(used) == 0
		if isLastResort || slices.ContainsFunc(s.all, func(st *stack) bool { return st.values[v] != 0 }) {
			used, p.SampleType = append(used, v), append(p.SampleType, &profile.ValueType{Type: name[0], Unit: name[1]})
		}
	}
	p.DefaultSampleType = p.SampleType[0].Type
	for _, st := range s.all {
		if st.values == [valueTypes]int64{} {
			continue
		}
		sample := &profile.Sample{}
		for _, v := range used {
			sample.Value = append(sample.Value, st.values[v])
		}
		for ; st != nil; st = st.parent {
			sample.Location = append(sample.Location, st.top)
		}
		p.Sample = append(p.Sample, sample)
	}
	return p
}
