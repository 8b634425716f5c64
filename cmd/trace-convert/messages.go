package main

import (
	"fmt"
	"os"

	"github.com/urfave/cli/v2"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/human"
)

// printLine writes one line to standard error. The text may come from a trace.
func printLine(text string) { fmt.Fprintln(os.Stderr, "trace-convert: "+human.Printable(text)) }

// say is printLine for all but errors.
func say(c *cli.Context, text string) {
	if !c.Bool("quiet") {
		printLine(text)
	}
}

func warn(c *cli.Context, t *event.Trace) {
	for _, note := range t.Notes {
		say(c, note)
	}
	for _, in := range t.Inputs {
		for _, loss := range in.Losses {
			say(c, "warning: "+in.Path+": left out "+countOf(loss))
		}
		for _, flaw := range in.Flaws {
			say(c, "warning: "+in.Path+": kept "+countOf(flaw))
		}
		for _, warning := range in.Warnings {
			say(c, "warning: "+in.Path+": "+warning)
		}
	}
	for _, warning := range t.Warnings {
		say(c, "warning: "+warning)
	}
}

func countOf(t event.Tally) string { return t.What + ": " + human.Count(t.Count) }
