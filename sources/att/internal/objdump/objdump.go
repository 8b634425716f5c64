// Package objdump disassembles AMD code objects with the user's llvm-objdump.
package objdump

import (
	"bufio"
	"bytes"
	"cmp"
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
	"sync"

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

// candidates begins with ROCm's own build, which knows the newest GPUs.
func candidates() (names []string) {
	const name, newest, oldest = "llvm-objdump", 40, 11
	for _, dir := range slices.Concat(rocm.Folders("llvm/bin"), rocm.Folders("lib/llvm/bin")) {
		names = append(names, filepath.Join(dir, name))
	}
	names = append(names, name)
	for version := newest; version >= oldest; version-- {
		names = append(names, name+"-"+strconv.Itoa(version))
	}
	return names
}

// Disassemble returns the functions of a code object, from the first llvm-objdump that can.
func Disassemble(ctx context.Context, path string) ([]Function, error) {
	path, failure := filepath.Abs(path) // so that it cannot be taken for a flag
	for _, name := range candidates() {
		if program, err := exec.LookPath(name); err == nil {
			functions, err := run(ctx, program, path)
			if err == nil {
				return functions, nil
			}
			failure = cmp.Or(failure, err)
		}
	}
	return nil, cmp.Or(failure, errors.New("llvm-objdump is not installed; it is in ROCm's rocm-llvm and in the package llvm"))
}

func run(ctx context.Context, program, path string) ([]Function, error) {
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

// The lines of a disassembly.
var (
	symbolLine      = lazyRegexp(`^[0-9a-f]+ <(.+)>:$`)
	sourceLine      = lazyRegexp(`^; (.+:\d+)$`)
	instructionTail = lazyRegexp(`^ ([0-9A-Fa-f]+):((?: [0-9A-Fa-f]{8})+)`)
)

// lazyRegexp compiles a pattern when it is first used, which most runs never do.
func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

func parse(r io.Reader) (functions []Function) {
	const wordColumns, wordBytes = 9, 4
	lines, source := bufio.NewScanner(r), ""
	lines.Buffer(nil, 16<<20)
	for lines.Scan() {
		line := lines.Text()
		if text, tail, found := strings.Cut(line, "//"); found && line[0] == '\t' && len(functions) > 0 {
			if m := instructionTail().FindStringSubmatch(tail); m != nil {
				f := &functions[len(functions)-1]
				address, _ := strconv.ParseUint(m[1], 16, 64)
				f.Instructions = append(f.Instructions, Instruction{Address: address, Size: len(m[2]) / wordColumns * wordBytes, Text: strings.TrimSpace(text), Source: source})
			}
		} else if m := symbolLine().FindStringSubmatch(line); m != nil {
			functions = append(functions, Function{Name: m[1]})
			source = ""
		} else if m := sourceLine().FindStringSubmatch(line); m != nil {
			source = m[1]
		}
	}
	return functions
}
