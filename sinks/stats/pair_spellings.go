package stats

import (
	"regexp"
	"slices"
	"strings"

	"github.com/traceconvert/trace-convert/internal/lazy"
)

// nvprofLiteral matches a template's argument as nvprof spells it, such as "unsigned int=8".
var nvprofLiteral = lazy.Regexp(`[\w: ]+=(-?\d+)`)

// spellings has what demanglers write differently, each with a neutral form.
var spellings = []struct {
	pattern func() *regexp.Regexp
	neutral string
}{
	{pattern: lazy.Regexp(`_GLOBAL__N_\w*|\(anonymous namespace\)|<unnamed>`), neutral: "anonymous"},
	{pattern: nvprofLiteral, neutral: "$1"},
	{pattern: lazy.Regexp(`\([\w: ]+\)(-?\d+)`), neutral: "$1"},
	{pattern: lazy.Regexp(`\b(\d+)[ul]+\b`), neutral: "$1"},
	{pattern: lazy.Regexp(`\btrue\b`), neutral: "1"},
	{pattern: lazy.Regexp(`\bfalse\b`), neutral: "0"},
	{pattern: lazy.Regexp(`\s+([<>,*&])`), neutral: "$1"},
	{pattern: lazy.Regexp(`,\s+`), neutral: ","},
}

// neutralName is withoutParameters in a spelling that nvprof, Nsight Systems and our demangler
// share. Parameters cannot serve, since nvprof gets those of a template wrong.
func neutralName(name string) string {
	name = withoutParameters(name)
	if !strings.ContainsAny(name, "<:") {
		return name
	}
	for _, s := range spellings {
		name = s.pattern().ReplaceAllString(name, s.neutral)
	}
	return name
}

// leftoversByFunction returns, for each function, the rows that are still on one side only, if
// they have as many runs on both. nvprof leaves out some of a template's arguments, so that its
// instances can be compared only together.
func leftoversByFunction(rows []*change) map[rowIdentity][]*change {
	byFunction := map[rowIdentity][]*change{}
	for _, row := range rows {
		if !row.isInBothRuns() && row.family == "" {
			function := rowIdentity{name: bareName(row.name), part: row.part}
			byFunction[function] = append(byFunction[function], row)
		}
	}
	for function, same := range byFunction {
		var surplus int64
		for _, row := range same {
			surplus += row.after.count - row.before.count
		}
		if surplus != 0 || function.name == "" {
			delete(byFunction, function)
		}
	}
	return byFunction
}

// mayHaveNvprofNames reports whether some rows may have been named by nvprof's demangler.
func mayHaveNvprofNames(rows []*change, runs sides[[]*run]) bool {
	return slices.ContainsFunc(allOf(runs), isSummary) || slices.ContainsFunc(rows, func(row *change) bool {
		return !row.isInBothRuns() && strings.Contains(row.name, "=") && nvprofLiteral().MatchString(row.name)
	})
}
