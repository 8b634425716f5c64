package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/traceconvert/trace-convert/internal/fault"
	"github.com/traceconvert/trace-convert/internal/provenance"
)

// An outputGuard decides whether an output may replace what is at its path.
type outputGuard struct {
	inputs []os.FileInfo
	// inputParents are the folders that hold an input, at any depth.
	inputParents []os.FileInfo
	// isDefaultName says that we chose the path, and not the user.
	isDefaultName bool
	// advice ends each refusal.
	advice string
	// isReplaceable reports whether a file may be lost without the user's say.
	isReplaceable func(path string) bool
}

func newOutputGuard(inputs []string, isDefaultName bool) *outputGuard {
	g := &outputGuard{isDefaultName: isDefaultName, advice: "choose another name with -o", isReplaceable: provenance.IsOurs}
	for _, input := range inputs {
		g.addInput(input)
	}
	return g
}

func (g *outputGuard) addInput(path string) {
	if path == "-" {
		if info, err := os.Stdin.Stat(); err == nil {
			g.inputs = append(g.inputs, info)
		}
		return
	}
	if info, err := os.Stat(path); err == nil {
		g.inputs = append(g.inputs, info)
		g.inputParents = append(g.inputParents, parentsOf(path)...)
	}
}

// check returns the reason why path must not be written, if there is one.
func (g *outputGuard) check(path string) error {
	old, err := os.Stat(path)
	if path == "-" {
		old, err = os.Stdout.Stat()
	}
	if err != nil || !old.IsDir() && !old.Mode().IsRegular() {
		return nil
	}
	isInput := func(info os.FileInfo) bool { return includesFile(g.inputs, info) }
	switch {
	case path == "-" && isInput(old):
		return g.refuse("standard output", "the output is also an input")
	case isInput(old) || includesFile(g.inputParents, old):
		return g.refuse(path, "the output is also an input")
	case path == "-" || old.IsDir(): // a directory's sink replaces only its own files
		return nil
	case g.isDefaultName && !g.isReplaceable(path):
		return g.refuse(path, "the output would replace a file that trace-convert did not write")
	case old.Size() > 0 && slices.ContainsFunc(parentsOf(path), isInput) && !g.isReplaceable(path):
		return g.refuse(path, "the output is also an input, as a member of a folder")
	}
	return nil
}

func (g *outputGuard) refuse(path, reason string) error {
	return fault.In(path, fmt.Errorf("%s; %s", reason, g.advice))
}

func includesFile(files []os.FileInfo, file os.FileInfo) bool {
	return slices.ContainsFunc(files, func(f os.FileInfo) bool { return os.SameFile(f, file) })
}

// parentsOf returns the folders above a path, with its links followed.
func parentsOf(path string) (parents []os.FileInfo) {
	for path = realPath(path); path != filepath.Dir(path); {
		path = filepath.Dir(path)
		if info, err := os.Stat(path); err == nil {
			parents = append(parents, info)
		}
	}
	return parents
}

// realPath returns the absolute path that links lead to, whether or not a file is there.
func realPath(path string) string {
	const maxLinks = 40
	if abs, err := filepath.Abs(path); err == nil {
		path = abs
	}
	for range maxLinks {
		if dir, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
			path = filepath.Join(dir, filepath.Base(path))
		}
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(target) {
			target = filepath.Join(filepath.Dir(path), target)
		}
		path = target
	}
	return path
}
