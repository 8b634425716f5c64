//go:build linux

package main

import (
	"bytes"
	"context"
	"errors"
	"log"
	"os"
	"path/filepath"
	"runtime/pprof"
	"slices"

	"github.com/google/pprof/profile"

	"github.com/traceconvert/trace-convert/convert"
	"github.com/traceconvert/trace-convert/sinks"
	"github.com/traceconvert/trace-convert/sinks/stats"
	"github.com/traceconvert/trace-convert/sources"
)

// profiledTasks are the outputs that most users ask for.
var profiledTasks = []string{".pftrace", ".json", "stats", allReports.output}

// writeProfile does the suites' common tasks in this process, and writes the CPU profile
// that guides the compiler's inlining.
func (b *bench) writeProfile(path string, suites []suite) {
	var parts []*profile.Profile
	for _, s := range suites {
		for _, t := range s.tasks {
			if s.events != 0 || !slices.Contains(profiledTasks, t.output) {
				continue
			}
			input := b.input(s, b.events)
			log.Println("profiling", s.name, t.output)
			var recorded bytes.Buffer
			check(pprof.StartCPUProfile(&recorded))
			for range b.runs {
				check(b.doInProcess(input, t))
			}
			pprof.StopCPUProfile()
			part, err := profile.Parse(&recorded)
			check(err)
			keepCallsOnly(part)
			parts = append(parts, part)
		}
	}
	merged, err := profile.Merge(parts)
	check(err)
	var encoded bytes.Buffer
	check(merged.Write(&encoded))
	check(os.WriteFile(path, encoded.Bytes(), 0o666))
}

func (b *bench) doInProcess(input string, t task) error {
	ctx := context.Background()
	source, err := sources.Open(ctx, input, sources.Options{})
	if err != nil {
		return err
	}
	defer source.Close()

	output := filepath.Join(b.dir, "profiled")
	var sink convert.Sink
	switch t.output {
	case "stats":
		sink, err = stats.Create(output, stats.Options{})
	case allReports.output:
		sink, err = stats.Create(output, stats.Options{Format: "json"})
	default:
		output += t.output
		sink, err = sinks.Create(output, sinks.Options{})
	}
	if err != nil {
		return err
	}
	defer sink.Close()
	_, err = convert.Run(ctx, convert.Job{Sources: []convert.Source{source}, Sinks: []convert.Sink{sink}})
	return errors.Join(err, os.RemoveAll(output))
}

// keepCallsOnly drops what the compiler does not read, which includes this machine's paths.
// Of each stack it reads the innermost call.
func keepCallsOnly(p *profile.Profile) {
	p.Mapping, p.TimeNanos = nil, 0
	for _, f := range p.Function {
		f.Filename = ""
	}
	for _, l := range p.Location {
		l.Mapping, l.Address = nil, 0
	}
	for _, s := range p.Sample {
		s.Location = s.Location[:min(len(s.Location), 2)]
	}
}
