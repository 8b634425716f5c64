package main

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

// spreadVs rewrites each input after the --vs of diff as --vs=INPUT, so that it stays on its
// side when [arrange] moves the flags. That is what lets a shell's pattern follow --vs.
func spreadVs(app *cli.App, args []string) ([]string, error) {
	verb, rest := findVerb(app, args[1:])
	if verb == nil || verb.Name != "diff" {
		return args, nil
	}
	known := slices.Concat(verb.Flags, []cli.Flag{cli.HelpFlag})
	line := []string{args[0], verb.Name}
	var isAfterVs, lacksInput, flagsEnded bool
	for len(rest) > 0 {
		word, taken := rest[0], 1
		name, _, hasValue := strings.Cut(word, "=")
		switch {
		case word == "--" && !flagsEnded && !isAfterVs:
			return append(line, rest...), nil
		case word == "--" && !flagsEnded:
			flagsEnded = true
		case (flagsEnded || !isFlag(word)) && isAfterVs:
			line = append(line, "--vs="+word)
			lacksInput = false
		case name == "--vs" || name == "-vs":
			isAfterVs = true
			lacksInput = !hasValue
			if hasValue {
				line = append(line, word)
			}
		case isFlag(word):
			_, n, _ := readFlag(known, rest) // arrange reports a wrong flag
			taken = max(n, 1)
			line = append(line, rest[:taken]...)
		default:
			line = append(line, word)
		}
		rest = rest[taken:]
	}
	if lacksInput && !slices.Contains(line, "--help") && !slices.Contains(line, "-h") {
		return nil, usagef("--vs needs at least one input after it")
	}
	return line, nil
}

// diffSides returns the inputs of each side of a diff.
func diffSides(c *cli.Context) (before, after []string, err error) {
	before, after = c.Args().Slice(), c.StringSlice("vs")
	switch {
	case len(after) > 0 && len(before) == 0:
		return nil, nil, usagef("--vs needs at least one input before it")
	case len(after) == 0 && len(before) != 2:
		return nil, nil, usagef("diff takes two inputs, BEFORE and AFTER, or sets of runs: BEFORE... --vs AFTER...")
	case len(after) == 0:
		before, after = before[:1], before[1:]
	}
	for _, side := range [][]string{before, after} {
		for i, path := range side {
			isSame := func(other string) bool { return realPath(other) == realPath(path) }
			// A run that counts twice would make the runs seem to agree more than they do.
			if slices.ContainsFunc(side[:i], isSame) {
				return nil, nil, usagef("%s is given twice on one side; each input is one run", path)
			}
		}
	}
	if slices.Contains(before, "-") && slices.Contains(after, "-") {
		return nil, nil, usagef("standard input can be only one of the inputs")
	}
	return before, after, nil
}
