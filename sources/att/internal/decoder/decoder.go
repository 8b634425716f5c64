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
	"strings"
	"sync"
	"syscall"

	"github.com/traceconvert/trace-convert/internal/fault"
)

// These match host.c.
const (
	exitCannotLoad = 90
	exitRefused    = 91
	askKind        = 1000
	maxText        = 1 << 16
)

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
	var ours, hosts pipeEnds
	defer ours.close()
	defer hosts.close()
	if err := connect(&ours, &hosts); err != nil {
		return err
	}
	host, err := startHost(library, &hosts)
	if err != nil {
		return fmt.Errorf("cannot start a process for the decoder: %w", err)
	}
	hosts.close()                      // or we would never see the host end
	kill := func() { _ = host.Kill() } // it may have ended already
	stop := context.AfterFunc(ctx, kill)
	defer stop()

	var (
		copies   sync.WaitGroup
		messages stderrTail
		readErr  error
	)
	copies.Go(func() { readErr = send(ours.trace, trace) })
	copies.Go(func() { _, _ = io.Copy(&messages, ours.messages) })
	err = serve(bufio.NewReader(ours.records), ours.answers, client)
	if err != nil {
		kill()
	}
	state, waitErr := host.Wait()
	copies.Wait()
	if err := cmp.Or(context.Cause(ctx), err, waitErr); err != nil {
		return err
	}
	return cmp.Or(explain(state, library, messages.lastLine()), readErr)
}

// pipeEnds are one process's ends of the pipes between us and the host.
type pipeEnds struct{ trace, messages, records, answers *os.File }

func connect(ours, hosts *pipeEnds) (err error) {
	pipes := []struct{ reader, writer **os.File }{
		{reader: &hosts.trace, writer: &ours.trace},
		{reader: &hosts.answers, writer: &ours.answers},
		{reader: &ours.records, writer: &hosts.records},
		{reader: &ours.messages, writer: &hosts.messages},
	}
	for _, pipe := range pipes {
		if *pipe.reader, *pipe.writer, err = os.Pipe(); err != nil {
			return err
		}
	}
	return nil
}

func (e *pipeEnds) close() {
	for _, file := range []*os.File{e.trace, e.messages, e.records, e.answers} {
		_ = file.Close() // it may be nil, or closed already
	}
}

// send copies the trace to the host. A host that stops reading says why by the way it ends.
func send(pipe *os.File, trace io.Reader) error {
	defer pipe.Close()
	if _, err := io.Copy(pipe, trace); !errors.Is(err, syscall.EPIPE) {
		return err
	}
	return nil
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

func explain(ended *os.ProcessState, library, said string) error {
	switch ended.ExitCode() {
	case 0:
		return nil
	case exitCannotLoad:
		return fmt.Errorf("cannot load the decoder %s: %s", library, said)
	case exitRefused:
		return fault.Brokenf("the decoder %s rejects the file (%s)", library, said)
	}
	return fault.Brokenf("the decoder %s crashed on the file (%s)", library, strings.TrimSuffix(ended.String()+": "+said, ": "))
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
