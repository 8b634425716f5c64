package sources

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/traceconvert/trace-convert/sources/internal/format"
)

// findPossibleRepeats returns the profiles that, to judge by their identities, may hold a process that
// another holds too: those with a fingerprint in common, those of different formats with a pid
// in common or with none stated, and merges.
func findPossibleRepeats(profiles []*format.Profile) map[*format.Profile]bool {
	type familyPID struct {
		family string
		pid    int64
	}
	const anyPID, unstatedPID = -1, -2
	formatsOf := map[familyPID][]string{}
	familySize := map[string]int{}
	holders := map[format.Fingerprint]int{}
	for _, p := range profiles {
		familySize[p.Family]++
		pids := append([]int64{anyPID}, p.PIDs...)
		if len(p.PIDs) == 0 {
			pids = append(pids, unstatedPID)
		}
		for _, pid := range pids {
			key := familyPID{family: p.Family, pid: pid}
			if !slices.Contains(formatsOf[key], p.Format) {
				formatsOf[key] = append(formatsOf[key], p.Format)
			}
		}
		for _, fingerprint := range slices.Compact(slices.Sorted(slices.Values(p.Fingerprints))) {
			holders[fingerprint]++
		}
	}

	mayRepeat := map[*format.Profile]bool{}
	for _, p := range profiles {
		isInOtherFormat := func(pid int64) bool {
			return slices.ContainsFunc(formatsOf[familyPID{family: p.Family, pid: pid}], func(name string) bool { return name != p.Format })
		}
		sharesPID := slices.ContainsFunc(p.PIDs, isInOtherFormat) || isInOtherFormat(unstatedPID) || len(p.PIDs) == 0 && isInOtherFormat(anyPID)
		sharesStart := slices.ContainsFunc(p.Fingerprints, func(f format.Fingerprint) bool { return holders[f] > 1 })
		if sharesPID || sharesStart || mayBeMerge(p) && familySize[p.Family] > 1 {
			mayRepeat[p] = true
		}
	}
	return mayRepeat
}

// mayBeMerge reports whether a profile may hold processes that its identity does not show.
// Its name is only a reason to look.
func mayBeMerge(p *format.Profile) bool {
	return !showsAllProcesses(p) && (p.MayBeMerge || strings.Contains(strings.ToLower(filepath.Base(p.Name)), "merge"))
}

// showsAllProcesses holds for a database, whose tables can be looked into anywhere.
func showsAllProcesses(p *format.Profile) bool { return p.Fidelity == format.InDatabase }

// repeatedRecordings returns the profiles that have only recordings which others have too.
// Those with the fewest are kept first, so a merge gives way to its parts.
func repeatedRecordings(profiles []*format.Profile) map[*format.Profile]bool {
	profiles = slices.Clone(profiles)
	slices.SortStableFunc(profiles, func(a, b *format.Profile) int { return cmp.Compare(len(a.Recordings), len(b.Recordings)) })
	repeated := map[*format.Profile]bool{}
	held := map[format.Fingerprint]bool{}
	for _, p := range profiles {
		isRepeated := len(p.Recordings) > 0
		for _, recording := range p.Recordings {
			isRepeated = isRepeated && held[recording]
			held[recording] = true
		}
		repeated[p] = isRepeated
	}
	return repeated
}
