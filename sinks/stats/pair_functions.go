package stats

import (
	"strings"

	"github.com/traceconvert/trace-convert/internal/lazy"
)

// pairFunctions joins a kernel that vanished to a new one of the same function, if neither side
// has another. It tries the name with its template arguments first, which tells more kernels apart.
// The joined row has the new name. If some names may be nvprof's, it also tries a neutral spelling,
// and joins what is left of each function under its bare name.
func pairFunctions(rows []*change, allowsForNvprof bool) []*change {
	successors := map[*change]*change{}
	functions := []func(string) string{withoutParameters, bareName}
	if allowsForNvprof {
		functions = []func(string) string{withoutParameters, neutralName, bareName}
	}
	for _, functionOf := range functions {
		for _, pair := range renamedRows(rows, functionOf) {
			if pair.before.family == "" && pair.after.family == "" {
				pair.before.family = functionOf(pair.after.name)
				pair.after.family = pair.before.family
				successors[pair.before] = pair.after
			}
		}
	}
	pooled := map[*change]rowIdentity{}
	if allowsForNvprof {
		for function, same := range leftoversByFunction(rows) {
			for _, row := range same {
				row.family = function.name
				pooled[row] = function
			}
		}
	}
	return joinRows(rows, func(row *change) rowIdentity {
		if function, isPooled := pooled[row]; isPooled {
			return function
		}
		if successor := successors[row]; successor != nil {
			return successor.rowIdentity
		}
		return row.rowIdentity
	})
}

// renamedRows returns the pairs of a vanished and a new row that alone have their function.
func renamedRows(rows []*change, functionOf func(name string) string) []sides[*change] {
	byFunction := map[rowIdentity][]*change{}
	for _, row := range rows {
		if name := functionOf(row.name); name != "" {
			function := rowIdentity{name: name, part: row.part}
			byFunction[function] = append(byFunction[function], row)
		}
	}
	var pairs []sides[*change]
	for _, same := range byFunction {
		// The rows of BEFORE come first.
		if len(same) == 2 && same[0].after.count == 0 && same[1].before.count == 0 {
			pairs = append(pairs, sides[*change]{before: same[0], after: same[1]})
		}
	}
	return pairs
}

// nameEnding matches what compilers put after a function's name or parameters.
var nameEnding = lazy.Regexp(`( \[clone [^\]]*\]|\.kd)+$`)

// withoutParameters returns a function's name up to its list of parameters.
func withoutParameters(name string) string {
	name = nameEnding().ReplaceAllString(name, "")
	if !strings.HasSuffix(name, ")") {
		return name
	}
	depth := 0
	for i := len(name) - 1; i >= 0; i-- {
		switch name[i] {
		case ')':
			depth++
		case '(':
			depth--
		}
		if depth == 0 {
			return name[:i]
		}
	}
	return name
}

// bareName returns a function's name without return type, namespaces, template arguments
// and parameters.
func bareName(name string) string {
	var outside strings.Builder
	depth := 0
	for _, r := range withoutParameters(name) {
		switch {
		case r == '<':
			depth++
		case r == '>':
			depth--
		case depth == 0:
			outside.WriteRune(r)
		}
	}
	bare := strings.TrimSpace(outside.String())
	// Without a signature, what stands before a space is no return type.
	if strings.ContainsAny(name, "(<") {
		bare = bare[strings.LastIndexAny(bare, " :")+1:]
	}
	return bare
}
