package main

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"os/exec"
	"strings"
)

func checkVersion() error {
	version, err := exec.Command("llvm-mc", "--version").Output()
	if err != nil {
		return fmt.Errorf("running llvm-mc of LLVM 22: %w", err)
	}
	if !bytes.Contains(version, []byte("LLVM version 22.")) {
		return errors.New("the llvm-mc on PATH is not that of LLVM 22")
	}
	return nil
}

// The separator follows each probe, since llvm-mc prints nothing for an invalid one.
// Every generation encodes it alike.
const (
	separatorBytes = "[0x57 0x7e 0x80 0xbf]\n"
	separatorText  = "s_nop 0x7e57"
)

// disassemble returns the text of each probe, or "" for one that is not a valid instruction.
func disassemble(chip string, probes []probe) ([]string, error) {
	var input []byte
	for _, p := range probes {
		var code [12]byte
		binary.LittleEndian.PutUint64(code[:], p.bits)
		// The brackets keep llvm-mc from resuming in the middle of an invalid instruction.
		input = fmt.Appendf(input, "[% #x]\n%s", code[:p.size], separatorBytes)
	}
	command := exec.Command("llvm-mc", "--disassemble", "-triple=amdgcn-amd-amdhsa", "-mcpu="+chip)
	command.Stdin = bytes.NewReader(input)
	output, err := command.Output()
	// It exits with 1 if any instruction was invalid, so only its output tells if it finished.
	texts := strings.Split(string(output), separatorText)
	if len(texts) != len(probes)+1 {
		return nil, errors.Join(fmt.Errorf("llvm-mc stopped after %d of %d instructions", len(texts)-1, len(probes)), err)
	}
	texts = texts[:len(probes)]
	for i, text := range texts {
		texts[i] = strings.TrimSpace(text)
		if strings.Contains(texts[i], "\n") {
			texts[i] = "" // LLVM takes the probe for two shorter instructions.
		}
	}
	return texts, nil
}
