// Package objdump disassembles AMD's GPU code with the user's llvm-objdump.
package objdump

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/traceconvert/trace-convert/sources/att/internal/rocm"
)

// An Instruction is one line of a disassembly.
type Instruction struct {
	Address uint64
	Size    int // in bytes
	Text    string
}

// A Disassembler runs llvm-objdump on pieces of code for one chip. It is safe for concurrent use.
type Disassembler struct {
	target Target

	mu       sync.Mutex
	checked  map[string]error // by program: why it cannot disassemble for the chip, or nil
	programs func() []string
}

// New returns a Disassembler. It looks for no program until it is used.
func New(target Target) *Disassembler {
	return &Disassembler{target: target, checked: map[string]error{}, programs: sync.OnceValue(installed)}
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

// installed returns each llvm-objdump once, the best first.
func installed() (programs []string) {
	var files []string
	for _, name := range candidates() {
		program, err := exec.LookPath(name)
		if err != nil {
			continue
		}
		if file, _ := filepath.EvalSymlinks(program); !slices.Contains(files, file) {
			files = append(files, file)
			programs = append(programs, program)
		}
	}
	return programs
}

// Disassemble returns the instructions of code that lies at address, from the first llvm-objdump
// that can. A branch's operand is always a number.
func (d *Disassembler) Disassemble(ctx context.Context, code []byte, address uint64) ([]Instruction, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	var failure error
	for _, program := range d.programs() {
		err := d.check(ctx, program)
		if err == nil {
			var instructions []Instruction
			if instructions, err = d.run(ctx, program, code, address); err == nil {
				return instructions, nil
			}
		}
		failure = cmp.Or(failure, err)
	}
	return nil, cmp.Or(context.Cause(ctx), failure, errors.New("llvm-objdump is not installed; it is in ROCm's rocm-llvm and in the package llvm"))
}

// check tries a program once on a single instruction, so that one that is too old for the chip
// is not started again for every function.
func (d *Disassembler) check(ctx context.Context, program string) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	err, isChecked := d.checked[program]
	if !isChecked {
		nop := []byte{0x00, 0x00, 0x80, 0xbf}
		_, err = d.run(ctx, program, nop, 0)
		d.checked[program] = err
	}
	return err
}

func (d *Disassembler) run(ctx context.Context, program string, code []byte, address uint64) ([]Instruction, error) {
	cmd := exec.CommandContext(ctx, program, "--disassemble", "--disassemble-zeroes", "-")
	// A crash is to leave no core file, and to spend no time on a backtrace.
	cmd.Env = append(os.Environ(), "LLVM_DISABLE_CRASH_REPORT=1", "LLVM_DISABLE_SYMBOLIZATION=1")
	var complaint bytes.Buffer
	cmd.Stdin, cmd.Stderr = bytes.NewReader(wrap(d.target, code, address)), &complaint
	listing, err := cmd.Output()
	if err != nil {
		// After a crash, its words are only a request for a bug report.
		line, _, _ := strings.Cut(strings.TrimSpace(complaint.String()), "\n")
		if line != "" && cmd.ProcessState.Exited() {
			err = fmt.Errorf("%w: %s", err, line)
		}
		return nil, fmt.Errorf("%s failed and may be too old for the GPU (%w); try ROCm's own", program, err)
	}
	instructions := parseListing(string(listing), address, len(code))
	if len(instructions) == 0 {
		return nil, fmt.Errorf("%s listed no instructions", program)
	}
	return instructions, nil
}

// parseListing returns the instructions within size bytes from address, in order. Each has a line
// of a tab, its text, and a comment with its address and its words:
//
//	s_cbranch_scc1 65533    // 000000001608: BF85FFFD <.text>
func parseListing(listing string, address uint64, size int) (instructions []Instruction) {
	const wordDigits, wordBytes = 8, 4
	next := address
	for line := range strings.Lines(listing) {
		text, comment, _ := strings.Cut(line, "//")
		digits, words, found := strings.Cut(strings.TrimSpace(comment), ":")
		at, err := strconv.ParseUint(digits, 16, 64)
		if !found || err != nil || line[0] != '\t' || at < next || at-address >= uint64(size) {
			continue
		}
		in := Instruction{Address: at, Text: strings.TrimSpace(text)}
		for word := range strings.FieldsSeq(words) {
			if _, err := strconv.ParseUint(word, 16, 32); err != nil || len(word) != wordDigits {
				break
			}
			in.Size += wordBytes
		}
		if in.Size > 0 {
			instructions = append(instructions, in)
			next = at + uint64(in.Size)
		}
	}
	return instructions
}
