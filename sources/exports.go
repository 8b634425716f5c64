package sources

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/parallel"
	"github.com/traceconvert/trace-convert/sources/internal/format"
	"github.com/traceconvert/trace-convert/sources/internal/gpu"
	"github.com/traceconvert/trace-convert/sources/internal/input"
)

// A text export has rounded times, an origin of its own and often no process, so a survey cannot
// match it record by record. It is matched with the profile that it came from by totals.

// The classes of records that are summed, in the order of their weight as evidence.
const (
	operationTotals = iota
	callTotals
	rangeTotals
	totalsCount
)

// profileTotals holds the totals of a profile's GPU operations, runtime calls and ranges.
type profileTotals struct {
	profile *format.Profile
	classes [totalsCount]recordTotals
	// operations divides the operations into kernels, copies and fills.
	operations [3]recordTotals
	isWhole    bool // it was read to its end

	ctx context.Context
	rec *event.Recorder
}

type recordTotals struct{ count, firstStart, lastStart, time int64 }

func (r *recordTotals) add(e *event.Event) {
	if r.count == 0 {
		r.firstStart, r.lastStart = e.Start, e.Start
	}
	r.count++
	r.firstStart, r.lastStart = min(r.firstStart, e.Start), max(r.lastStart, e.Start)
	r.time += e.Duration()
}

// excessOver returns how much more time and span r has than other, beyond what rounding to step explains.
func (r *recordTotals) excessOver(other *recordTotals, step int64) (time, span int64) {
	const stepsOfSpan = 4 // both ends are rounded, and may have been moved past a neighbour
	time = r.time - other.time - r.count*(step-1)
	span = (r.lastStart - r.firstStart) - (other.lastStart - other.firstStart) - stepsOfSpan*(step-1)
	return time, span
}

// fitsIn reports whether r has no more records, time or span than other.
func (r *recordTotals) fitsIn(other *recordTotals, step int64) bool {
	time, span := r.excessOver(other, step)
	return r.count <= other.count && time <= 0 && span <= 0
}

func (r *recordTotals) equals(other *recordTotals, step int64) bool {
	return r.fitsIn(other, step) && other.fitsIn(r, step)
}

// canBePartOf reports whether a filter could leave r of whole. One that leaves all records changes no total.
func (r *recordTotals) canBePartOf(whole *recordTotals, step int64) bool {
	if r.count == whole.count {
		return r.equals(whole, step)
	}
	return r.fitsIn(whole, step)
}

// An exportMatch is the evidence that an export came from a profile. The stronger is greater.
type exportMatch uint8

const (
	noMatch exportMatch = iota
	matchByName
	matchByTotals
)

// dropRepeatedExports marks the exports whose records are in a fuller profile. One that only
// its name ties to a profile is not known to be a repeat, so it is removed with a note of its own.
func (c *chooser) dropRepeatedExports() error {
	familySize, hasExport := map[string]int{}, map[string]bool{}
	for _, p := range c.profiles {
		familySize[familyOf(p)]++
		hasExport[familyOf(p)] = hasExport[familyOf(p)] || p.Export != nil
	}
	var all []*profileTotals
	for _, p := range c.profiles {
		if hasExport[familyOf(p)] && familySize[familyOf(p)] > 1 {
			all = append(all, &profileTotals{profile: p})
		}
	}
	err := parallel.Each(c.env.Context, len(all), parallel.Workers(), func(ctx context.Context, i int) error {
		if all[i].profile.IsOpaque {
			return nil
		}
		err := all[i].read(*c.env)
		return cmp.Or(context.Cause(ctx), c.fatal(err))
	})
	slices.SortStableFunc(all, func(a, b *profileTotals) int {
		return cmp.Or(cmp.Compare(b.profile.Fidelity, a.profile.Fidelity), cmp.Compare(b.count(), a.count()))
	})
	for i, totals := range all {
		if totals.profile.Export != nil && totals.isWhole && !c.repeats[totals.profile] {
			c.dropIfExported(totals, all[:i])
		}
	}
	return err
}

// dropIfExported passes over an export if it came from one of the fuller profiles.
func (c *chooser) dropIfExported(export *profileTotals, fuller []*profileTotals) {
	var best exportMatch
	var origin *format.Profile
	for _, other := range fuller {
		if match := export.matchWith(other); match > best {
			best, origin = match, other.profile
		}
	}
	switch best {
	case matchByTotals:
		c.repeats[export.profile] = true
	case matchByName:
		c.notef("%s: passing over %s, which is taken for an export of %s by its name alone; name it to read it",
			c.dir, nameWithin(c.dir, export.profile.Name), nameWithin(c.dir, origin.Name))
		_, c.profiles = partition(c.profiles, func(p *format.Profile) bool { return p == export.profile })
	case noMatch:
	}
}

func familyOf(p *format.Profile) string {
	if p.Export != nil {
		return p.Export.Family
	}
	return p.Family
}

// matchWith returns the evidence that an export repeats a fuller profile. Names keepNewProcesses what totals cannot.
func (t *profileTotals) matchWith(fuller *profileTotals) exportMatch {
	if familyOf(t.profile) != familyOf(fuller.profile) || !fuller.isWhole && !fuller.profile.IsOpaque {
		return noMatch
	}
	byName := noMatch
	if t.isNamedAfter(fuller.profile) {
		byName = matchByName
	}
	class := slices.IndexFunc(t.classes[:], func(totals recordTotals) bool { return totals.count > 0 })
	if class < 0 || fuller.profile.IsOpaque {
		return byName
	}
	for i, totals := range t.classes {
		if totals.count > 0 && fuller.classes[i].count == 0 {
			return noMatch
		}
	}
	step := t.profile.Export.Step
	if fuller.profile.Export != nil {
		step = max(step, fuller.profile.Export.Step)
	}
	part, whole := &t.classes[class], &fuller.classes[class]
	if part.equals(whole, step) && (part.count > 1 || byName == matchByName) {
		return matchByTotals
	}
	// An export can be filtered, and leaves some records out.
	if fuller.profile.Export != nil || !part.canBePartOf(whole, step) {
		return noMatch
	}
	for i := range t.operations {
		if !t.operations[i].canBePartOf(&fuller.operations[i], step) {
			return noMatch
		}
	}
	return byName
}

func (t *profileTotals) isNamedAfter(p *format.Profile) bool {
	source := sharedNameOf(p)
	rest, isPrefix := strings.CutPrefix(t.profile.Export.Stem, source.stem)
	return isPrefix && (rest == "" || rest[0] == '.') && filepath.Dir(t.profile.Files[0].Name) == source.dir
}

func (t *profileTotals) count() (n int64) {
	for _, totals := range t.classes {
		n += totals.count
	}
	return n
}

// read sums up the profile.
func (t *profileTotals) read(env input.Env) error {
	t.ctx, t.rec = env.Context, event.NewRecorder(event.NewTrace(), t)
	err := readAndSuspend(env, t.profile, t.rec)
	t.rec, t.isWhole = nil, err == nil
	return err
}

// Receive implements event.Receiver.
func (t *profileTotals) Receive(e *event.Event, _ event.Args, _ []event.Arrow) {
	operation := slices.Index([]event.Kind{event.Kernel, event.Memcpy, event.Memset}, e.Kind)
	switch {
	case operation >= 0:
		t.classes[operationTotals].add(e)
		t.operations[operation].add(e)
	case e.Kind == event.API && (t.rec.Strings[e.Domain] == gpu.Runtime || t.rec.Strings[e.Domain] == gpu.Driver):
		t.classes[callTotals].add(e)
	case e.Kind == event.Range && !e.Flags.Has(event.Mark|event.Unclosed):
		t.classes[rangeTotals].add(e)
	}
}

// Progress implements event.Receiver.
func (t *profileTotals) Progress(_, _ int64) error { return context.Cause(t.ctx) }
