package stats

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/traceconvert/trace-convert/convert"
	"github.com/traceconvert/trace-convert/internal/fault"
)

// A Baseline is the reports of one run that can be compared.
type Baseline struct {
	reports map[string][]savedRow
}

// A savedRow is what diff reads of a row of JSON.
type savedRow struct {
	Name    string  `json:"name"`
	Domain  string  `json:"domain"`
	Library string  `json:"library"`
	Count   *int64  `json:"count"`
	Total   *int64  `json:"total_ns"`
	Median  float64 `json:"median_ns"`
	Min     float64 `json:"min_ns"`
	P95     float64 `json:"p95_ns"`
	Spread  float64 `json:"stddev_ns"`

	// Those of an instruction.
	Line        int64  `json:"line"`
	Instruction string `json:"instruction"`
	Hits        *int64 `json:"hits"`
	Latency     *int64 `json:"latency"`
}

// Sink returns the sink that fills b from a trace.
func (b *Baseline) Sink() convert.Sink {
	s := &baselineSink{baseline: b}
	s.encoder = &encoder{Options: Options{Format: "json"}, w: &s.text}
	for _, r := range reports {
		if r.compared {
			s.Reports = append(s.Reports, r.name)
		}
	}
	return s
}

// A baselineSink goes through JSON, so that a trace and its saved statistics
// compare exactly alike.
type baselineSink struct {
	*encoder
	text     bytes.Buffer
	baseline *Baseline
}

func (s *baselineSink) Commit() error { return s.baseline.parse(s.text.Bytes()) }

// ErrNotBaseline is Load's error for a file that is something else, such as a trace.
var ErrNotBaseline = errors.New("not the JSON output of stats")

// baselineStart matches saved statistics in any order of their keys.
const baselineStart = `"` + formatName + `"|^\s*\{(\s*"(version|by|top)"[^,]*,)*\s*"reports"\s*:\s*\{`

// Load fills b from a file that stats wrote as JSON.
func (b *Baseline) Load(path string) error {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ErrNotBaseline
	}
	f, err := os.Open(path)
	if err != nil {
		return fault.In(path, fault.Cause(err))
	}
	defer f.Close()
	// Windows' shells save redirected output with a byte-order mark, or as UTF-16.
	text := bufio.NewReader(transform.NewReader(f, unicode.BOMOverride(transform.Nop)))
	if head, _ := text.Peek(256); !regexp.MustCompile(baselineStart).Match(head) {
		return ErrNotBaseline
	}
	data, err := io.ReadAll(text)
	if err != nil {
		return fault.In(path, fault.Cause(err))
	}
	return fault.In(path, b.parse(data))
}

func (b *Baseline) parse(data []byte) error {
	damaged := func(cause error) error {
		return fmt.Errorf("the saved statistics are damaged (%w); save them again with stats --format json", cause)
	}
	var file struct {
		Version, Top int
		By           string
		Reports      json.RawMessage
	}
	var tables map[string]json.RawMessage
	switch err := json.Unmarshal(data, &file); {
	case err != nil:
		return damaged(err)
	case file.Version > formatVersion:
		return fmt.Errorf("the statistics are in format version %d, and this trace-convert reads up to %d; use a newer one", file.Version, formatVersion)
	case file.Version < 1 || json.Unmarshal(file.Reports, &tables) != nil || tables == nil:
		return damaged(errors.New("they lack their version or their reports"))
	case file.By != "" || file.Top > 0:
		return errors.New("the statistics were saved with --by or --top, so their rows cannot be compared; save them without")
	}
	b.reports = map[string][]savedRow{}
	for _, r := range reports {
		if text, saved := tables[r.name]; saved && r.compared {
			rows, err := parseRows(text)
			if err != nil {
				return damaged(fmt.Errorf("in the report %s: %w", r.name, err))
			}
			b.reports[r.name] = rows
		}
	}
	if len(b.reports) == 0 {
		return errors.New("the statistics hold no report that diff compares; save them without --report")
	}
	return nil
}

func parseRows(text []byte) (rows []savedRow, err error) {
	err = json.Unmarshal(text, &rows)
	for i := range rows {
		r := &rows[i]
		if r.Hits != nil {
			r.Name, r.Count, r.Total = strconv.FormatInt(r.Line, 10)+": "+r.Instruction, r.Hits, r.Latency
		}
		if err == nil && (r.Count == nil || r.Total == nil || min(*r.Count, *r.Total) < 0 || r.Spread < 0) {
			err = fmt.Errorf("row %d lacks a count or a total", i+1)
		}
	}
	return rows, err
}
