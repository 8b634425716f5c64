// Package decoder runs the user's librocprof-trace-decoder in a child process.
// host.c is the child, and describes what the two send each other.
package decoder

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/traceconvert/trace-convert/internal/fault"
	"github.com/traceconvert/trace-convert/sources/att/internal/rocm"
)

const (
	libraryName = "librocprof-trace-decoder.so"
	// These match host.c.
	hostVariable   = "TRACE_CONVERT_HOSTED_DECODER"
	exitCannotLoad = 90
	exitRefused    = 91
	askKind        = 1000
	maxText        = 1 << 16
)

// Find returns the library: the one at given, a file or a folder, if that is not
// empty, and otherwise the first in the places where rocprofv3 looks.
func Find(given string) (string, error) {
	if _, err := hostProgram(); err != nil {
		return "", err
	}
	places := []string{given}
	if given == "" {
		places = slices.Concat(filepath.SplitList(os.Getenv("ROCPROF_ATT_LIBRARY_PATH")), filepath.SplitList(os.Getenv("LD_LIBRARY_PATH")), rocm.Folders("lib"))
	}
	for _, place := range places {
		for _, path := range []string{place, filepath.Join(place, libraryName)} {
			if info, err := os.Stat(path); place != "" && err == nil && info.Mode().IsRegular() {
				return filepath.Abs(path)
			}
		}
	}
	if given != "" {
		return "", fmt.Errorf("--att-decoder %s is neither %s nor a folder that holds it", given, libraryName)
	}
	return "", errors.New("a raw thread trace needs AMD's " + libraryName + ", which comes with ROCm 7.13 and later and is the package " +
		"rocprof-trace-decoder before that (source: github.com/ROCm/rocm-systems, projects/rocprof-trace-decoder); " +
		"install it in /opt/rocm/lib, or name it with --att-decoder or ROCPROF_ATT_LIBRARY_PATH")
}

// A Client serves one run of the decoder.
type Client interface {
	// Disassemble returns the instruction at an address, or a size of 0.
	Disassemble(codeObject, address uint64) (text string, size int)
	// Records takes count records of one kind, as the library laid them out. A wave is
	// followed by its states and its instructions.
	Records(kind int, count uint64, data []byte) error
}

// Run decodes one raw file. If the library fails or crashes, the error is a fault.Broken.
func Run(ctx context.Context, library string, trace io.Reader, client Client) error {
	program, err := hostProgram()
	if err != nil {
		return err
	}
	records, childRecords, err := os.Pipe()
	if err != nil {
		return err
	}
	defer records.Close()
	defer childRecords.Close()
	childAnswers, answers, err := os.Pipe()
	if err != nil {
		return err
	}
	defer answers.Close()
	defer childAnswers.Close()

	var stderr stderrTail
	cmd := exec.CommandContext(ctx, program)
	cmd.Env, cmd.ExtraFiles = append(os.Environ(), hostVariable+"="+library), []*os.File{childRecords, childAnswers}
	cmd.Stdin, cmd.Stderr = trace, &stderr
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("cannot start a process for the decoder: %w", err)
	}
	_, _ = childRecords.Close(), childAnswers.Close() // or we would never see the child end
	if err = serve(bufio.NewReader(records), answers, client); err != nil {
		_ = cmd.Process.Kill()
	}
	ended := cmd.Wait()
	return cmp.Or(context.Cause(ctx), err, explain(ended, library, stderr.lastLine()))
}

// serve ends without an error when the child does, however that was.
func serve(records io.Reader, answers io.Writer, client Client) error {
	var (
		header [24]byte
		data   bytes.Buffer
		le     = binary.LittleEndian
	)
	for {
		if n, _ := io.ReadFull(records, header[:]); n < len(header) {
			return nil
		}
		kind, count, size := le.Uint64(header[:]), le.Uint64(header[8:]), int64(le.Uint64(header[16:]))
		data.Reset()
		if n, _ := io.CopyN(&data, records, size); n != size {
			return nil
		}
		if kind == askKind && size == 16 {
			text, width := client.Disassemble(le.Uint64(data.Bytes()[8:]), le.Uint64(data.Bytes()))
			text = text[:min(len(text), maxText)]
			_, _ = answers.Write(append(le.AppendUint64(le.AppendUint64(nil, uint64(width)), uint64(len(text))), text...))
		} else if err := client.Records(int(kind), count, data.Bytes()); err != nil {
			return err
		}
	}
}

func explain(ended error, library, said string) error {
	exit, exited := errors.AsType[*exec.ExitError](ended)
	switch {
	case !exited:
		return ended
	case exit.ExitCode() == exitCannotLoad:
		return fmt.Errorf("cannot load the decoder %s: %s", library, said)
	case exit.ExitCode() == exitRefused:
		return fault.Brokenf("the decoder %s rejects the file (%s)", library, said)
	}
	return fault.Brokenf("the decoder %s crashed on the file (%s)", library, strings.TrimSuffix(exit.Error()+": "+said, ": "))
}

// stderrTail keeps the end of what is written to it.
type stderrTail struct{ text []byte }

func (w *stderrTail) Write(p []byte) (int, error) {
	w.text = append(w.text, p...)
	w.text = w.text[max(len(w.text)-1<<10, 0):]
	return len(p), nil
}

func (w *stderrTail) lastLine() string {
	text := bytes.TrimSpace(w.text)
	return string(text[bytes.LastIndexByte(text, '\n')+1:])
}
