//go:build linux

// Command bench times whole processes side by side, on generated profiles.
//
// Peers run when they are on PATH. It prints one table, in Markdown.
package main

import (
	"flag"
	"log"
	"os"
	"path/filepath"
	"regexp"
)

// A bench is the settings of one run.
type bench struct {
	program string
	dir     string
	events  int
	runs    int
	large   bool
	only    *regexp.Regexp
	rows    []row
}

func main() {
	log.SetFlags(0)
	var b bench
	flag.StringVar(&b.program, "program", "bin/trace-convert", "the program to time")
	flag.StringVar(&b.dir, "dir", filepath.Join(os.TempDir(), "trace-convert-bench"), "where generated inputs are kept between runs")
	flag.IntVar(&b.events, "events", 1_000_000, "the number of events")
	flag.IntVar(&b.runs, "runs", 5, "how often to run each command; the median counts")
	flag.BoolVar(&b.large, "large", true, "also run with ten times the events")
	only := flag.String("only", "", "run only the inputs whose names match this")
	flag.Parse()
	b.only = regexp.MustCompile(*only)

	check(os.MkdirAll(b.dir, 0o777))
	for _, s := range suites {
		if b.only.MatchString(s.name) {
			b.run(s)
		}
	}
	b.print()
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
