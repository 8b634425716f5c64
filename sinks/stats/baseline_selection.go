package stats

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/traceconvert/trace-convert/internal/human"
)

// A selection is the flags that chose a run's events or change their figures.
type selection struct {
	// flags are as convert spells them, such as "--only=kernel".
	flags []string
	// isKnown is false if nobody recorded the flags.
	isKnown bool
}

// matches reports whether two selections choose the same work. A program has other pids in
// each run, so any --pid matches any other.
func (s selection) matches(other selection) bool {
	return slices.EqualFunc(s.flags, other.flags, func(a, b string) bool {
		return a == b || strings.HasPrefix(a, "--pid=") && strings.HasPrefix(b, "--pid=")
	})
}

// has reports whether the selection has the flag of this name.
func (s selection) has(name string) bool {
	return slices.ContainsFunc(s.flags, func(flag string) bool { return strings.HasPrefix(flag, "--"+name+"=") })
}

// describe returns the flags as one would type them into a shell.
func (s selection) describe() string {
	if len(s.flags) == 0 {
		return "no selection"
	}
	needsNoQuotes := regexp.MustCompile(`^[\w%+,./:=@-]*$`)
	var words []string
	for _, flag := range s.flags {
		if name, value, _ := strings.Cut(flag, "="); !needsNoQuotes.MatchString(value) {
			flag = name + "='" + strings.ReplaceAll(value, "'", `'\''`) + "'"
		}
		words = append(words, human.Printable(flag))
	}
	return strings.Join(words, " ")
}

// CheckComparable fails unless all runs of both sides have the same selection, and are split by
// the parts in by, as in [Options.By]. The error says which flags to give. There is a warning for
// saved statistics that do not record their selection.
func CheckComparable(before, after *Baseline, by string) (warnings []string, err error) {
	var first *run
	for _, r := range slices.Concat(before.runs, after.runs) {
		if err := r.checkSplit(by); err != nil {
			return nil, err
		}
		switch {
		case !r.selection.isKnown:
			warnings = append(warnings, r.origin()+" does not record its selection, such as --only or --range, "+
				"so check that both sides have the same, or save it again")
		case first == nil:
			first = r
		case !r.selection.matches(first.selection):
			return nil, selectionError(first, r)
		}
	}
	return slices.Compact(warnings), nil
}

// checkSplit fails if the run's rows are not split by just these parts.
func (r *run) checkSplit(by string) error {
	has, wanted := sortedParts(r.by), sortedParts(by)
	switch has {
	case wanted:
		return nil
	case "":
		return fmt.Errorf("%s was saved without --by; leave it out here too, or save it again with --by %s", r.origin(), wanted)
	}
	return fmt.Errorf("%s was saved with --by %s; give the same here, or save it again", r.origin(), has)
}

// sortedParts returns a value of --by in one spelling.
func sortedParts(by string) string {
	parts := (&Options{By: by}).parts()
	slices.Sort(parts)
	return strings.Join(slices.Compact(parts), ",")
}

// selectionError says how two runs with different selections can get the same.
func selectionError(a, b *run) error {
	if a.savedIn == "" {
		a, b = b, a
	}
	difference := fmt.Sprintf("%s has %s, but %s has %s", a.origin(), a.selection.describe(), b.origin(), b.selection.describe())
	switch {
	case a.savedIn == "" || b.savedIn != "":
		return fmt.Errorf("%s; make both with the same flags", difference)
	case len(a.selection.flags) == 0:
		return fmt.Errorf("%s; leave that out, or save the baseline again with it", difference)
	}
	return fmt.Errorf("%s; give just %s, or save the baseline again", difference, a.selection.describe())
}
