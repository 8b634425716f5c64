package stats

import (
	"bufio"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"regexp"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/traceconvert/trace-convert/internal/fault"
)

// ErrNotBaseline is Load's error for a file that is something else, such as a trace.
var ErrNotBaseline = errors.New("not the JSON output of stats")

// baselineStart matches saved statistics in any order of their keys.
const baselineStart = `"` + formatName + `"|^\s*\{(\s*"(version|by|top)"[^,]*,)*\s*"reports"\s*:\s*\{`

// Load fills b with the runs in a file that stats wrote as JSON, gzipped or not.
func (b *Baseline) Load(path string) error {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ErrNotBaseline
	}
	f, err := os.Open(path)
	if err != nil {
		return fault.In(path, fault.Cause(err))
	}
	defer f.Close()
	content := bufio.NewReader(f)
	if magic, _ := content.Peek(2); string(magic) == "\x1f\x8b" {
		unpacked, err := gzip.NewReader(content)
		if err != nil {
			return ErrNotBaseline // the reader of traces says what is wrong with it
		}
		content = bufio.NewReader(unpacked)
	}
	// Windows' shells save redirected output with a byte-order mark, or as UTF-16.
	text := bufio.NewReader(transform.NewReader(content, unicode.BOMOverride(transform.Nop)))
	head, _ := text.Peek(256) // a shorter file is judged by what there is
	if !regexp.MustCompile(baselineStart).Match(head) {
		return ErrNotBaseline
	}
	data, err := io.ReadAll(text)
	if err != nil {
		return fault.In(path, fault.Cause(err))
	}
	runs, err := readSavedRuns(path, data)
	if err != nil {
		return fault.In(path, err)
	}
	b.runs = runs
	return nil
}
