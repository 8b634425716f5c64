package sources

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/parallel"
	"github.com/traceconvert/trace-convert/sources/internal/format"
)

// dropRepeats removes the profiles whose processes are all in others, by the cheapest
// evidence that settles it.
func (c *chooser) dropRepeats() error {
	if !c.env.Salvage { // or one copy of a recording may be less whole than another
		c.repeats = repeatedRecordings(c.profiles)
	}
	c.markExports()
	c.markExportsOfDatabases()
	if err := c.dropRepeatedExports(); err != nil {
		return err
	}
	exports := map[sharedName]string{} // the family of each database
	for _, p := range c.profiles {
		if p.Fidelity == format.InDatabase {
			exports[sharedNameOf(p)] = p.Family
		}
	}
	var surveyable []*format.Profile
	for _, p := range c.profiles {
		if p.IsOpaque {
			c.repeats[p] = exports[sharedNameOf(p)] == p.Family
		} else if p.Family != "" && !c.repeats[p] {
			surveyable = append(surveyable, p)
		}
	}
	surveys, err := c.surveyPossibleRepeats(surveyable)
	if err != nil {
		return err
	}
	heldBy := matchProcesses(surveys)
	for _, s := range surveys {
		c.keepNewProcesses(s, heldBy)
	}
	_, c.profiles = partition(c.profiles, func(p *format.Profile) bool { return c.repeats[p] })
	return nil
}

// markExports marks as repeats the files that a profiler made from its own profiles.
func (c *chooser) markExports() {
	for _, p := range c.profiles {
		if p.HasExport == nil {
			continue
		}
		for _, other := range c.profiles {
			if other.Fidelity < p.Fidelity && p.HasExport(p.Name, other.Name) {
				c.repeats[other] = true
			}
		}
	}
}

// markExportsOfDatabases marks as repeats the traces for viewers that begin with a database's
// first record. Their times are rounded, so a survey would find nothing in common.
func (c *chooser) markExportsOfDatabases() {
	inDatabase := map[format.Fingerprint]bool{}
	for _, p := range c.profiles {
		if p.Fidelity == format.InDatabase {
			for _, fingerprint := range p.Fingerprints {
				inDatabase[fingerprint] = true
			}
		}
	}
	for _, p := range c.profiles {
		if p.Fidelity == format.Drawn && !mayBeMerge(p) && slices.ContainsFunc(p.Fingerprints, func(f format.Fingerprint) bool { return inDatabase[f] }) {
			c.repeats[p] = true
		}
	}
}

// surveyPossibleRepeats surveys the profiles that may repeat another, and then the whole family of any
// that turns out to be a merge. It returns the surveys in the order of the profiles.
func (c *chooser) surveyPossibleRepeats(profiles []*format.Profile) ([]*survey, error) {
	surveys := make([]*survey, len(profiles))
	surveyIf := func(isWanted func(*format.Profile) bool) error {
		return parallel.Each(c.env.Context, len(profiles), parallel.Workers(), func(ctx context.Context, i int) error {
			if surveys[i] != nil || !isWanted(profiles[i]) {
				return nil
			}
			surveys[i] = surveyOf(*c.env, profiles[i])
			return cmp.Or(context.Cause(ctx), c.fatal(surveys[i].err))
		})
	}
	mayRepeat := findPossibleRepeats(profiles)
	if err := surveyIf(func(p *format.Profile) bool { return mayRepeat[p] }); err != nil {
		return nil, err
	}
	hasMerge := map[string]bool{}
	for _, s := range surveys {
		if s != nil && (s.isMerge && !showsAllProcesses(s.profile) || mayBeMerge(s.profile)) {
			hasMerge[s.profile.Family] = true
		}
	}
	err := surveyIf(func(p *format.Profile) bool { return hasMerge[p.Family] })
	return slices.DeleteFunc(surveys, func(s *survey) bool { return s == nil }), err
}

// keepNewProcesses limits the reading of a surveyed profile to the processes that no other holds.
func (c *chooser) keepNewProcesses(s *survey, heldBy map[*surveyedProcess]*surveyedProcess) {
	repeated := map[int]bool{}
	for _, p := range s.processes {
		if holder := heldBy[p]; holder != nil {
			repeated[p.index] = true
			c.accountForSurplus(p, holder)
		}
	}
	switch {
	case len(repeated) == 0:
	case len(repeated) < len(s.processes):
		s.profile.Read = withoutProcesses(s.profile.Read, repeated)
		c.notef("%s: reading only those processes of %s that no other file holds as fully", c.dir, nameWithin(c.dir, s.profile.Name))
	default:
		c.repeats[s.profile] = true
		if s.err != nil {
			c.unreadable = append(c.unreadable, s.err)
		}
	}
}

// accountForSurplus tells of the records that a form has and the chosen form lacks. A trace
// for viewers may draw a record twice or under another category, so its surplus is no loss.
func (c *chooser) accountForSurplus(p, holder *surveyedProcess) {
	name := nameWithin(c.dir, p.survey.profile.Name)
	if min(p.survey.profile.Fidelity, holder.survey.profile.Fidelity) == format.Drawn {
		if p.records > holder.records {
			c.notef("%s: %s has %d records of process %d, and %s only %d; name a file to read it",
				c.dir, name, p.records, p.pid, nameWithin(c.dir, holder.survey.profile.Name), holder.records)
		}
		return
	}
	byName := func(a, b recordCategory) int {
		return cmp.Or(cmp.Compare(a.kind, b.kind), cmp.Compare(a.domain, b.domain))
	}
	for _, category := range slices.SortedFunc(maps.Keys(p.categories), byName) {
		if surplus := p.categories[category] - holder.categories[category]; surplus > 0 {
			what := fmt.Sprintf("%v records that only %s holds (name that file to read it)", category, name)
			c.surplus[holder.survey.profile] = append(c.surplus[holder.survey.profile], event.Tally{What: what, Count: surplus})
		}
	}
}
