package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
	"github.com/xrash/smetrics"
)

// A usageError is a mistake in the command line.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// arrange puts a command line in the order verb, flags, inputs. Users write flags
// anywhere, but the cli package stops looking for them at the first input.
func arrange(app *cli.App, args []string) ([]string, error) {
	verb, rest := findVerb(app, args[1:])
	if verb == nil && slices.ContainsFunc(rest, func(arg string) bool { return arg == "--" || isWith(arg) }) {
		verb = app.Command("record")
	}
	line, known := []string{args[0]}, slices.Concat(app.Flags, []cli.Flag{cli.HelpFlag, cli.VersionFlag})
	if verb != nil {
		line, known = append(line, verb.Name), slices.Concat(verb.Flags, []cli.Flag{cli.HelpFlag})
	}
	var inputs []string
	for len(rest) > 0 && !slices.Contains(line, "--help") {
		if verb != nil && verb.Name == "record" && (!isFlag(rest[0]) || rest[0] == "--" || isWith(line[len(line)-1])) {
			return slices.Concat(line, []string{"--"}, rest), nil // the rest is the profiler's and the program's
		}
		if verb != nil && verb.Name == "stats" && (rest[0] == "--" || isWith(line[len(line)-1])) {
			if len(inputs) > 0 && isWith(line[len(line)-1]) {
				return nil, usagef("--with goes with a program after --, and not with the input %s", inputs[0])
			}
			return slices.Concat(line, []string{"--"}, inputs, rest), nil // stats tells a program from inputs
		}
		if rest[0] == "--" {
			return slices.Concat(line, []string{"--"}, inputs, rest[1:]), nil
		}
		if !isFlag(rest[0]) {
			inputs, rest = append(inputs, rest[0]), rest[1:]
			continue
		}
		flag, n, err := readFlag(known, rest)
		if err != nil {
			return nil, err
		}
		line, rest = append(line, flag), rest[n:]
	}
	if slices.Contains(line, "--help") {
		return line, nil // the cli package would take an input for a topic
	}
	if verb == nil && len(inputs) > 0 {
		if err := mistypedVerb(app, inputs[0]); err != nil {
			return nil, err
		}
	}
	return append(line, inputs...), nil
}

func isFlag(arg string) bool { return strings.HasPrefix(arg, "-") && arg != "-" }

func isWith(arg string) bool { return arg == "--with" || strings.HasPrefix(arg, "--with=") }

// findVerb returns the command that the first word other than a flag names, if
// it names one, and the arguments without that word.
func findVerb(app *cli.App, args []string) (*cli.Command, []string) {
	known := app.Flags
	for _, c := range app.Commands {
		known = slices.Concat(known, c.Flags)
	}
	for i := 0; i < len(args) && args[i] != "--" && !isWith(args[i]); {
		if !isFlag(args[i]) {
			if verb := app.Command(args[i]); verb != nil {
				return verb, slices.Delete(slices.Clone(args), i, i+1)
			}
			break
		}
		_, n, _ := readFlag(known, args[i:])
		i += max(n, 1)
	}
	return nil, args
}

// readFlag returns the flag at the start of args as one word, and how many words
// it took. It spells each flag one way, as the cli package refuses a mix.
func readFlag(known []cli.Flag, args []string) (flag string, n int, err error) {
	written, value, hasValue := strings.Cut(args[0], "=")
	name := strings.TrimPrefix(written[1:], "-")
	var names []string
	for _, f := range known {
		if names = append(names, f.Names()...); !slices.Contains(f.Names(), name) {
			continue
		}
		flag = "--" + f.Names()[0]
		switch _, isSwitch := f.(*cli.BoolFlag); {
		case hasValue:
			return flag + "=" + value, 1, nil
		case isSwitch:
			return flag, 1, nil
		case len(args) < 2:
			return "", 0, usagef("%s needs a value", written)
		}
		return flag + "=" + args[1], 2, nil
	}
	if like := closest(name, names); like != "" {
		return "", 0, usagef("unknown flag %s; did you mean --%s?", written, like)
	}
	return "", 0, usagef("unknown flag %s; --help lists the flags", written)
}

// mistypedVerb reports a first input that is no file and looks like a verb.
func mistypedVerb(app *cli.App, word string) error {
	if _, err := os.Lstat(word); err == nil || strings.ContainsAny(word, "./") {
		return nil
	}
	if word == "convert" {
		return usagef("convert is neither a file nor a command; to convert, give just the inputs: trace-convert INPUT -o OUT")
	}
	var verbs []string
	for _, c := range app.VisibleCommands() {
		verbs = append(verbs, c.Name)
	}
	if like := closest(word, verbs); like != "" {
		return usagef("%s is neither a file nor a command; did you mean %s?", word, like)
	}
	return nil
}

// closest returns the choice that word is most likely a slip for, or "".
func closest(word string, choices []string) string {
	const maxEdits = 2
	best, fewest := "", maxEdits+1
	for _, choice := range choices {
		edits := smetrics.WagnerFischer(word, choice, 1, 1, 1)
		if len(word) > 2 && strings.HasPrefix(choice, word) {
			edits = min(edits, maxEdits)
		}
		if edits < fewest && edits < len(word) && len(choice) > 1 {
			best, fewest = choice, edits
		}
	}
	return best
}
