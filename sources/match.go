package sources

import (
	"cmp"
	"slices"

	"github.com/traceconvert/trace-convert/sources/internal/format"
)

// matchProcesses returns, for each process that need not be read, the fuller form that holds it.
func matchProcesses(surveys []*survey) map[*surveyedProcess]*surveyedProcess {
	heldBy := matchInOrder(surveys)
	// A merge that must be read anyway takes the place of its parts, and so keeps its one clock.
	for _, s := range surveys {
		s.isNeededMerge = s.isMerge && slices.ContainsFunc(s.processes, func(p *surveyedProcess) bool { return heldBy[p] == nil })
	}
	return matchInOrder(surveys)
}

// matchInOrder keeps each process, fullest first, unless one that is already kept holds it.
func matchInOrder(surveys []*survey) map[*surveyedProcess]*surveyedProcess {
	var processes []*surveyedProcess
	for _, s := range surveys {
		processes = append(processes, s.processes...)
	}
	slices.SortStableFunc(processes, fullestFirst)

	heldBy := map[*surveyedProcess]*surveyedProcess{}
	kept := map[uint64][]int{} // places in processes, by each of their sampled hashes
	for i, p := range processes {
		var candidates []int
		for _, sample := range p.samples {
			for _, hash := range sample.hashes {
				candidates = append(candidates, kept[hash]...)
			}
		}
		slices.Sort(candidates)
		candidates = slices.Compact(candidates)
		if at := slices.IndexFunc(candidates, func(j int) bool { return processes[j].holds(p) }); at >= 0 {
			heldBy[p] = processes[candidates[at]]
			continue
		}
		for _, sample := range p.samples {
			for _, hash := range sample.hashes {
				kept[hash] = append(kept[hash], i)
			}
		}
	}
	return heldBy
}

// fullestFirst orders by the number of records, then by format, and puts a merge that is not
// needed after its parts.
func fullestFirst(a, b *surveyedProcess) int {
	return cmp.Or(
		cmp.Compare(b.fullness(), a.fullness()),
		cmp.Compare(b.survey.profile.Fidelity, a.survey.profile.Fidelity),
		cmp.Compare(a.survey.placeAmongEquals(), b.survey.placeAmongEquals()),
	)
}

func (s *survey) placeAmongEquals() int {
	if s.isNeededMerge {
		return 0
	}
	return len(s.processes)
}

// fullness weighs the number of records. A form that lacks details must have a quarter more
// to be preferred, and one that is damaged comes last.
func (p *surveyedProcess) fullness() int64 {
	switch {
	case p.survey.err != nil:
		return -1
	case p.survey.profile.Fidelity <= format.Partial:
		return 4 * p.records
	}
	return 5 * p.records
}

// holds reports whether other is another form of the same process. Nothing that both state
// may differ, and most records of the kinds that both have must be at the very same times.
// In the same format, other must be a copy of p or of a part of it.
func (p *surveyedProcess) holds(other *surveyedProcess) bool {
	if p.survey == other.survey || statedAndDiffer(p.host, other.host) || statedAndDiffer(p.base, other.base) {
		return false
	}
	if !p.canHavePIDOf(other) || areOtherRecordings(p.survey.profile, other.survey.profile) {
		return false
	}
	var shared, inOther, inThis int
	for kind, sample := range other.samples {
		if own := p.samples[kind]; own != nil {
			n, compared := sample.within(own)
			shared += n
			inOther += compared
			_, compared = own.within(sample)
			inThis += compared
		}
	}
	if p.survey.profile.Format == other.survey.profile.Format && !p.survey.isMerge && !other.survey.isMerge {
		return p.pid == other.pid && shared > 0 && shared == inOther && p.hasAsManyAs(other)
	}
	return 2*shared > min(inOther, inThis)
}

func (p *surveyedProcess) hasAsManyAs(other *surveyedProcess) bool {
	for category, count := range other.categories {
		if count > p.categories[category] {
			return false
		}
	}
	return true
}

func statedAndDiffer[T comparable](a, b T) bool {
	var unstated T
	return a != unstated && b != unstated && a != b
}

// canHavePIDOf allows pids to differ if one is a guess, unless the other is in its file too.
func (p *surveyedProcess) canHavePIDOf(other *surveyedProcess) bool {
	if p.pid == other.pid {
		return true
	}
	return (p.isPIDUnsure() || other.isPIDUnsure()) && !p.survey.pids[other.pid] && !other.survey.pids[p.pid]
}

// isPIDUnsure holds for CSV files that state no pid, and for a merge made for viewers, which
// may have numbered its processes anew.
func (p *surveyedProcess) isPIDUnsure() bool {
	profile := p.survey.profile
	return p.pid <= 0 || profile.Fidelity == format.Partial && len(profile.PIDs) == 0 || profile.Fidelity == format.Drawn && p.survey.isMerge
}

func areOtherRecordings(a, b *format.Profile) bool {
	isInB := func(recording format.Fingerprint) bool { return slices.Contains(b.Recordings, recording) }
	return len(a.Recordings) > 0 && len(b.Recordings) > 0 && !slices.ContainsFunc(a.Recordings, isInB)
}
