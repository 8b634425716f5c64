// Package objdump disassembles AMD code objects with the user's llvm-objdump.
package objdump

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/traceconvert/trace-convert/sources/att/internal/rocm"
)

// A Function is a symbol and the instructions that follow it.
type Function struct {
	Name         string
	Instructions []Instruction
}

// An Instruction has a Source of "path:line" if the object has debug information.
type Instruction struct {
	Address      uint64
	Size         int
	Text, Source string
}

// find prefers ROCm's own build, which knows the newest GPUs.
func find() (string, error) {
	const name, newest, oldest = "llvm-objdump", 40, 11
	var names []string
	for _, dir := range slices.Concat(rocm.Folders("llvm/bin"), rocm.Folders("lib/llvm/bin")) {
		names = append(names, filepath.Join(dir, name))
	}
	names = append(names, name)
	for version := newest; version >= oldest; version-- {
		names = append(names, name+"-"+strconv.Itoa(version))
	}
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", errors.New("llvm-objdump is not installed; it is in ROCm's rocm-llvm and in the package llvm")
}

// Disassemble returns the functions of a code object.
func Disassemble(ctx context.Context, path string) ([]Function, error) {
	program, err := find()
	if err != nil {
		return nil, err
	}
	if path, err = filepath.Abs(path); err != nil { // so that it cannot be taken for a flag
		return nil, err
	}
	cmd := exec.CommandContext(ctx, program, "--disassemble", "--line-numbers", path)
	var complaint bytes.Buffer
	cmd.Stderr = &complaint
	out, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	functions := parse(out)
	_, _ = io.Copy(io.Discard, out)
	if err := cmd.Wait(); err != nil {
		line, _, _ := strings.Cut(strings.TrimSpace(complaint.String()), "\n")
		return nil, fmt.Errorf("%s failed (%w: %s); one older than the GPU does, so try ROCm's own", program, err, line)
	}
	return functions, nil
}

var (
	symbolLine      = regexp.MustCompile(`^[0-9a-f]+ <(.+)>:$`)
	sourceLine      = regexp.MustCompile(`^; (.+:\d+)$`)
	instructionTail = regexp.MustCompile(`^ ([0-9A-Fa-f]+):((?: [0-9A-Fa-f]{8})+)`)
)

func parse(r io.Reader) (functions []Function) {
	const wordColumns, wordBytes = 9, 4
	lines, source := bufio.NewScanner(r), ""
	lines.Buffer(nil, 16<<20)
	for lines.Scan() {
		line := lines.Text()
		if text, tail, found := strings.Cut(line, "//"); found && line[0] == '\t' && len(functions) > 0 {
			if m := instructionTail.FindStringSubmatch(tail); m != nil {
				f := &functions[len(functions)-1]
				address, _ := strconv.ParseUint(m[1], 16, 64)
				f.Instructions = append(f.Instructions, Instruction{address, len(m[2]) / wordColumns * wordBytes, strings.TrimSpace(text), source})
			}
		} else if m := symbolLine.FindStringSubmatch(line); m != nil {
			functions, source = append(functions, Function{Name: m[1]}), ""
		} else if m := sourceLine.FindStringSubmatch(line); m != nil {
			source = m[1]
		}
	}
	return functions
}
