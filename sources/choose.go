package sources

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/traceconvert/trace-convert/internal/fault"
	"github.com/traceconvert/trace-convert/sources/internal/format"
	"github.com/traceconvert/trace-convert/sources/internal/input"
)

// A chooser keeps one form of each process among the profiles that were found in a folder.
type chooser struct {
	*source
	dir     string
	repeats map[*format.Profile]bool
}

// choose sets the profiles to read, and notes what it chose.
func (s *source) choose(dir string, found []*format.Profile) error {
	c := chooser{source: s, dir: dir, repeats: map[*format.Profile]bool{}}
	found, passed := preferThreadTraces(s.preferTraces(dir, found))
	addRawFiles(found, passed)
	if len(passed) > 0 {
		s.notef("%s: passing over %s beside the thread trace; name their files to read them", dir, listProfiles(dir, passed))
	}
	refused, readable := partition(found, func(p *format.Profile) bool { return p.Refusal != nil })
	if len(readable) == 0 {
		return fault.In(refused[0].Name, refused[0].Refusal)
	}
	ours, readable := partition(readable, func(p *format.Profile) bool { return p.Fidelity == format.Derived })
	if len(readable) == 0 {
		// One conversion may have written out.json and out.pftrace.
		seen := map[sharedName]bool{}
		ours, s.profiles = partition(ours, func(p *format.Profile) bool {
			isRepeat := seen[sharedNameOf(p)]
			seen[sharedNameOf(p)] = true
			return isRepeat
		})
	} else {
		s.profiles = readable
		if err := c.dropRepeats(); err != nil {
			return err
		}
	}
	c.accountForRefused(refused, readable)

	repeats, _ := partition(readable, func(p *format.Profile) bool { return c.repeats[p] })
	note := dir + ": reading " + listProfiles(dir, s.profiles)
	if len(repeats) > 0 {
		note += "; the same processes are in " + listProfiles(dir, repeats)
	}
	if len(ours) > 0 {
		note += "; passing over our own " + listProfiles(dir, ours)
	}
	s.notes = append(s.notes, note)
	return nil
}

// preferTraces passes over the summaries of a folder that has any other readable profile. They may
// be of the same run, and nothing in them tells.
func (s *source) preferTraces(dir string, found []*format.Profile) []*format.Profile {
	summaries, others := partition(found, func(p *format.Profile) bool { return p.Fidelity == format.Summary })
	if len(summaries) == 0 || !slices.ContainsFunc(others, func(p *format.Profile) bool { return p.Refusal == nil }) {
		return found
	}
	s.notef("%s: passing over the summaries beside a trace, %s; name one to read it", dir, listProfiles(dir, summaries))
	return others
}

// A sharedName is what the names of a profile's forms have in common. It settles only what
// the content of a file that we cannot read ourselves cannot.
type sharedName struct{ dir, stem string }

func sharedNameOf(p *format.Profile) sharedName {
	name := input.WithoutCompression(filepath.Base(p.Name))
	return sharedName{dir: filepath.Dir(p.Name), stem: strings.TrimSuffix(name, filepath.Ext(name))}
}

// accountForRefused counts as lost the profiles that we know and cannot read, unless they
// have no timeline or a readable form is beside them.
func (c *chooser) accountForRefused(refused, readable []*format.Profile) {
	isReadable := map[sharedName]bool{}
	for _, p := range readable {
		isReadable[sharedNameOf(p)] = true
	}
	for _, p := range refused {
		if p.HasNoTimeline || isReadable[sharedNameOf(p)] {
			c.notef("%s: passing over %s: %v", c.dir, nameWithin(c.dir, p.Name), p.Refusal)
		} else {
			c.unreadable = append(c.unreadable, fault.In(p.Name, p.Refusal))
		}
	}
}

func partition(profiles []*format.Profile, is func(*format.Profile) bool) (yes, no []*format.Profile) {
	for _, p := range profiles {
		if is(p) {
			yes = append(yes, p)
		} else {
			no = append(no, p)
		}
	}
	return yes, no
}

// preferThreadTraces keeps, of a folder that has thread traces, only their best form.
// A timeline beside them counts nanoseconds, so it is passed over too.
func preferThreadTraces(found []*format.Profile) (kept, passed []*format.Profile) {
	best := format.Derived
	for _, p := range found {
		if p.IsThreadTrace {
			best = max(best, p.Fidelity)
		}
	}
	for _, p := range found {
		isBest := p.IsThreadTrace && p.Fidelity == best
		if best == format.Derived || p.Fidelity == format.Derived || isBest {
			kept = append(kept, p)
		} else {
			passed = append(passed, p)
		}
	}
	return kept, passed
}

func listProfiles(dir string, profiles []*format.Profile) string {
	names := make([]string, len(profiles))
	for i, p := range profiles {
		names[i] = nameWithin(dir, p.Name)
	}
	return format.ListNames(names)
}

// addRawFiles tells each decoded thread trace of the raw files that it may have been decoded from.
func addRawFiles(kept, passed []*format.Profile) {
	byDispatch := map[string][]string{}
	for _, p := range passed {
		if p.Dispatch != "" {
			byDispatch[p.Dispatch] = append(byDispatch[p.Dispatch], p.RawFiles...)
		}
	}
	for _, p := range kept {
		if !isRawProfile(p) {
			p.RawFiles = byDispatch[p.Dispatch]
		}
	}
}
