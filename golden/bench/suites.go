//go:build linux

package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/traceconvert/trace-convert/golden/internal/synth"
)

// A suite is one generated input and what is done with it.
type suite struct {
	name, format string
	run          func(events int) synth.Run
	tasks        []task
}

// A task is an output's ending, or a verb, and the peer that does the like.
type task struct {
	what string
	peer *peer
}

// A peer is another tool. In its command line, IN and OUT stand for files.
type peer struct {
	name    string
	command []string
	// verify fails unless the output accounts for the whole run.
	verify func(output []byte, run synth.Run) error
}

func training(events int) synth.Run { return synth.Training{Events: events, Layers: 48}.Run() }

var suites = []suite{
	{"nvprof", "nvprof", training, []task{{".json", nvprofTrace}, {".pftrace", nvprofTrace}, {".json.gz", nil}, {".pftrace.gz", nil}}},
}

var nvprofTrace = &peer{
	"nvprof's CSV trace",
	strings.Fields("nvprof -i IN --csv -u ns --print-gpu-trace --print-api-trace --log-file OUT"),
	// nvprof exits 0 on files that it cannot read.
	func(output []byte, run synth.Run) error {
		lines := map[synth.Type]int{synth.Call: 1, synth.Kernel: 1, synth.Copy: 1, synth.Memset: 1, synth.Mark: 1, synth.Range: 2}
		want := 3 // a title, the columns and their units
		for r := range run.Records {
			want += lines[r.Type]
		}
		if got := bytes.Count(output, []byte("\n")); got != want {
			return fmt.Errorf("it printed %d lines, not %d", got, want)
		}
		return nil
	},
}

// input returns the suite's file with so many events, generated if need be.
func (b *bench) input(s suite, events int) string {
	path := filepath.Join(b.dir, fmt.Sprintf("%s-%d", strings.ReplaceAll(s.name, " ", "-"), events))
	if _, err := os.Stat(path); err != nil {
		log.Println("generating", path)
		check(os.RemoveAll(path + ".part"))
		check(synth.Write(s.format, path+".part", s.run(events)))
		check(os.Rename(path+".part", path))
	}
	return path
}

// sizeOf returns the size of a file, or of all the files in a folder.
func sizeOf(path string) (size int64) {
	check(filepath.WalkDir(path, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			size += info.Size()
		}
		return err
	}))
	return size
}
