package analysis

import (
	"cmp"
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
)

// A StepFamily sums up the steps of one family, over all processes and GPUs.
type StepFamily struct {
	Family event.StringID
	// IsWholeTrace says that no steps were found, so that each row is all of a process's time.
	IsWholeTrace bool
	// Steps is the most steps that any one GPU has, and GPUs the number that have any.
	Steps, GPUs int
	// Rows are by the length of their windows, the shortest first.
	Rows []*StepRow
	// Total is the sum of the rows' parts. A part's share is its ratio to Total.Wall().
	Total StepParts
	// IsPartlySelected says that the figures include operations that the selection leaves out.
	IsPartlySelected bool
}

// stepFamilies sums up rows by family, the one that takes most time first.
func stepFamilies(rows []*StepRow) []*StepFamily {
	type familyKey struct {
		family       event.StringID
		isWholeTrace bool
	}
	var families []*StepFamily
	byKey := map[familyKey]*StepFamily{}
	for _, row := range rows {
		key := familyKey{family: row.Step.Family, isWholeTrace: row.Step.IsWholeTrace}
		family := byKey[key]
		if family == nil {
			family = &StepFamily{Family: key.family, IsWholeTrace: key.isWholeTrace}
			byKey[key] = family
			families = append(families, family)
		}
		family.Rows = append(family.Rows, row)
	}
	for _, family := range families {
		family.sumUp()
	}
	slices.SortStableFunc(families, func(a, b *StepFamily) int { return cmp.Compare(b.Total.Wall(), a.Total.Wall()) })
	return families
}

func (f *StepFamily) sumUp() {
	stepsOnGPU := map[event.GroupID]int{}
	for _, row := range f.Rows {
		f.Total.add(row.StepParts)
		f.IsPartlySelected = f.IsPartlySelected || row.Unselected > 0
		stepsOnGPU[row.Group]++
		f.Steps = max(f.Steps, stepsOnGPU[row.Group])
	}
	f.GPUs = len(stepsOnGPU)
	slices.SortStableFunc(f.Rows, func(a, b *StepRow) int { return cmp.Compare(a.Wall(), b.Wall()) })
}
