package convert

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/traceconvert/trace-convert/internal/dialect"
	"github.com/traceconvert/trace-convert/internal/human"
)

// A dispatchSource is one of ours. If it holds thread traces, it can drop dispatches unread.
type dispatchSource interface {
	HoldsDispatches() bool
	// KeepKernels drops those whose kernel does not match, and names the kernel of each, kept or not.
	KeepKernels(*regexp.Regexp) ([]string, error)
}

var errNoDispatches = fmt.Errorf("%w: --kernel picks among the dispatches of decoded or raw thread traces, "+
	"and an input is something else; to keep events by name, use --match", ErrSelection)

// pickKernels leaves the sources only the dispatches whose kernel matches a pattern, if there is one.
func pickKernels(sources []Source, pattern *regexp.Regexp) error {
	if pattern == nil {
		return nil
	}
	var kernels []string
	for _, source := range sources {
		ours, ok := source.(dispatchSource)
		if !ok || !ours.HoldsDispatches() {
			return errNoDispatches
		}
		names, err := ours.KeepKernels(pattern)
		if err != nil {
			return err
		}
		kernels = append(kernels, names...)
	}
	kernels = slices.DeleteFunc(kernels, func(name string) bool { return name == "" })
	switch {
	case len(kernels) == 0:
		return fmt.Errorf("%w: --kernel needs traced dispatches that name their kernel, and there are none; "+
			"to keep events by name, use --match", ErrSelection)
	case !slices.ContainsFunc(kernels, pattern.MatchString):
		return fmt.Errorf("%w: --kernel '%s' matches no dispatch; %s", ErrSelection, pattern, describeKernels(kernels))
	}
	return nil
}

// describeKernels lists the distinct names among those of some dispatches.
func describeKernels(kernels []string) string {
	const mostNames, mostRunes = 20, 120
	names := slices.Compact(slices.Sorted(slices.Values(kernels)))
	var words []string
	for _, name := range names[:min(len(names), mostNames)] {
		if runes := []rune(name); len(runes) > mostRunes {
			name = string(runes[:mostRunes]) + "..."
		}
		words = append(words, "'"+human.Printable(name)+"'")
	}
	text := "the kernels are " + strings.Join(words, ", ")
	if len(names) > mostNames {
		text += fmt.Sprintf(" and %d more, which info lists", len(names)-mostNames)
	}
	if slices.ContainsFunc(names, dialect.IsAddressName) {
		text += "; a kernel whose code is missing goes by its address, and --att-code finds its name"
	}
	return text
}
