package sources

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/traceconvert/trace-convert/internal/fault"
	"github.com/traceconvert/trace-convert/sources/internal/format"
)

// choose keeps one form of each process among the profiles found in a folder. The
// notes say what it chose.
func choose(dir string, found []*format.Profile) (chosen []*format.Profile, notes []string, err error) {
	found, passed := preferThreadTraces(found)
	if len(passed) > 0 {
		notes = append(notes, fmt.Sprintf("%s: passing over %s beside the thread trace; name a file to read it", dir, listProfiles(dir, passed)))
	}
	var repeats, ours []*format.Profile
	for _, p := range found {
		isReplaced := slices.ContainsFunc(found, func(better *format.Profile) bool { return replaces(better, p) })
		switch {
		case !isReplaced && p.Refusal != nil:
			return nil, nil, fault.In(p.Name, p.Refusal)
		case !isReplaced:
			chosen = append(chosen, p)
		case p.Refusal != nil:
			notes = append(notes, fmt.Sprintf("%s: passing over %s: %v", dir, nameWithin(dir, p.Name), p.Refusal))
		case p.Fidelity == format.Derived:
			ours = append(ours, p)
		default:
			repeats = append(repeats, p)
		}
	}
	note := dir + ": reading " + listProfiles(dir, chosen)
	if len(repeats) > 0 {
		note += "; the same processes are in " + listProfiles(dir, repeats)
	}
	if len(ours) > 0 {
		note += "; passing over our own " + listProfiles(dir, ours)
	}
	return chosen, append(notes, note), nil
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

// mergedStem is the name under which AMD's tools put the ranks together.
const mergedStem = "merged"

// replaces reports whether p holds what other does, so that other need not be read.
func replaces(p, other *format.Profile) bool {
	switch {
	case p.Refusal != nil || p == other:
		return false
	case other.Refusal != nil:
		return true
	case other.Fidelity == format.Derived:
		return p.Fidelity > format.Derived
	case p.IsThreadTrace || other.IsThreadTrace:
		return false
	case other.Stem == mergedStem:
		return p.Stem != mergedStem && p.Fidelity > format.Derived
	case p.Fidelity <= other.Fidelity || filepath.Dir(p.Name) != filepath.Dir(other.Name) || p.Stem == mergedStem:
		return false
	case p.PID != 0 && other.PID != 0:
		return p.PID == other.PID
	}
	return p.Stem == other.Stem || p.PID != 0 && other.Stem == strconv.FormatInt(p.PID, 10)
}

func listProfiles(dir string, profiles []*format.Profile) string {
	names := make([]string, len(profiles))
	for i, p := range profiles {
		names[i] = nameWithin(dir, p.Name)
	}
	return format.ListNames(names)
}
