package stats

import (
	"cmp"
	"math"
	"slices"

	"github.com/traceconvert/trace-convert/internal/classify"
	"github.com/traceconvert/trace-convert/internal/family"
	"github.com/traceconvert/trace-convert/sinks/internal/table"
)

// A familyIndex gives each name of ranges one family for both runs, so that rows which have
// one name are always judged together.
type familyIndex struct {
	// byStem has the names, less the suffixes of emit_nvtx, in which a run found a running number.
	byStem   map[string]string
	families map[string]bool // the values of byStem
}

func newFamilyIndex(runs ...*table.Table) *familyIndex {
	x := &familyIndex{byStem: map[string]string{}, families: map[string]bool{}}
	for _, t := range runs {
		for row, name := range familiesOfRows(t) {
			stem := classify.OperatorName(t.Get(row, nameColumn).Text())
			if _, known := x.byStem[stem]; !known && name != stem {
				x.byStem[stem] = name
				x.families[name] = true
			}
		}
	}
	return x
}

// familiesOfRows returns the family of each row. They are guessed if the table was saved by
// a release that did not know them.
func familiesOfRows(t *table.Table) []string {
	families := make([]string, t.Rows)
	for row := range t.Rows {
		families[row] = t.Get(row, familyColumn).Text()
	}
	if !slices.Contains(families, "") {
		return families
	}
	tallies := make([]family.Tally, t.Rows)
	for row := range t.Rows {
		tallies[row] = family.Tally{Name: t.Get(row, nameColumn).Text(), Count: max(t.Get(row, countColumn).Int(), 1)}
	}
	return family.Guess(tallies)
}

// of returns a name's family. A lone "lap 5" joins the family "lap" of the other run.
func (x *familyIndex) of(name string) string {
	stem := classify.OperatorName(name)
	if known, ok := x.byStem[stem]; ok {
		return known
	}
	for _, candidate := range family.Candidates(stem) {
		if x.families[candidate] {
			return candidate
		}
	}
	return stem
}

// pairFamilies gives each row its family, and returns a change for each family.
func pairFamilies(rows []*change, index *familyIndex) []*change {
	for _, row := range rows {
		row.family = index.of(row.name)
	}
	families := joinRows(rows, func(row *change) rowIdentity {
		return rowIdentity{name: row.family, domain: row.domain, part: row.part}
	})
	for _, c := range families {
		if len(c.members) == 1 {
			c.name = classify.OperatorName(c.members[0].name) // it keeps its number
		}
	}
	return families
}

// familyMoved reports whether a family has as many ranges in both runs, and they moved as a
// whole. A few steps of unlike lengths, as with a warm-up, have a spread that hides any change.
func (c *change) familyMoved() bool {
	return c.report.comparison.hasFamilies && len(c.members) > 1 && c.before.count == c.after.count && c.before.total != c.after.total && c.distributionMoved()
}

// pool returns the figures of some rows together in one run. The median and the 95th percentile
// are those of the rows' own, so they are exact if each row is one range.
func pool(rows []figures) figures {
	var parts []figures
	sum := figures{min: math.Inf(1)}
	for _, part := range rows {
		if part.count > 0 {
			parts = append(parts, part)
			sum.count += part.count
			sum.total += min(part.total, math.MaxInt64-sum.total)
			sum.min, sum.max = min(sum.min, part.min), max(sum.max, part.max)
		}
	}
	if len(parts) == 0 {
		return figures{}
	}
	if len(parts) == 1 {
		return parts[0]
	}
	sum.lackedFigures = lackedByAny(parts...)
	var squares float64
	for _, part := range parts {
		distance := part.mean() - sum.mean()
		squares += float64(float64(part.count-1)*part.deviation*part.deviation) + float64(float64(part.count)*distance*distance)
	}
	sum.deviation = math.Sqrt(squares / float64(sum.count-1))
	median := func(f figures) float64 { return f.median }
	sum.median = (nthValue(parts, median, (sum.count-1)/2) + nthValue(parts, median, sum.count/2)) / 2
	sum.p95 = nthValue(parts, func(f figures) float64 { return f.p95 }, (95*sum.count+99)/100-1)
	return sum
}

// nthValue sorts the parts by a value, and returns the n-th from 0 if each is repeated by its count.
func nthValue(parts []figures, value func(figures) float64, n int64) float64 {
	slices.SortFunc(parts, func(a, b figures) int { return cmp.Compare(value(a), value(b)) })
	for len(parts) > 1 && n >= parts[0].count {
		n -= parts[0].count
		parts = parts[1:]
	}
	return value(parts[0])
}
