//go:build linux

// Command bench times whole processes side by side, on generated profiles: our program,
// the last release of it, and the peers that are on PATH. It prints one table, in Markdown.
//
// It needs Go and git only to build the release, which -release avoids.
package main

import (
	"flag"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"slices"
)

// A bench is the settings and the results of one run.
type bench struct {
	program string
	release string
	dir     string
	events  int
	runs    int
	large   bool
	peers   bool
	results []result
}

func main() {
	log.SetFlags(0)
	var b bench
	flag.StringVar(&b.program, "program", "bin/trace-convert", "the program to time")
	flag.StringVar(&b.release, "release", "", "the built program of release "+releaseCommit+", or "+noRelease+" (default: build it from the git history)")
	flag.StringVar(&b.dir, "dir", filepath.Join(os.TempDir(), "trace-convert-bench"), "where generated inputs and the built release are kept between runs")
	flag.IntVar(&b.events, "events", 1_000_000, "the number of events")
	flag.IntVar(&b.runs, "runs", 5, "how often to run each command; the median counts")
	flag.BoolVar(&b.large, "large", true, "also run with ten times the events")
	flag.BoolVar(&b.peers, "peers", true, "also run the peers")
	onlyInputs := flag.String("only", "", "run only the inputs whose names match this")
	onlyOutputs := flag.String("outputs", "", "run only the outputs whose names match this")
	profilePath := flag.String("profile", "", "time nothing, and write a CPU profile for the compiler to this file")
	flag.Parse()
	inputs, err := regexp.Compile(*onlyInputs)
	check(err)
	outputs, err := regexp.Compile(*onlyOutputs)
	check(err)

	check(os.MkdirAll(b.dir, 0o777))
	chosen := slices.DeleteFunc(slices.Clone(suites), func(s suite) bool { return !inputs.MatchString(s.name) })
	if *profilePath != "" {
		b.writeProfile(*profilePath, chosen)
		return
	}
	if b.release == "" {
		b.release, err = buildRelease(b.dir)
		check(err)
	}
	for _, s := range chosen {
		b.run(s, outputs)
	}
	b.print()
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
