package stats

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/traceconvert/trace-convert/internal/fault"
	"github.com/traceconvert/trace-convert/sinks/internal/table"
)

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
	head, _ := text.Peek(256) // a shorter file is judged by what there is
	if !regexp.MustCompile(baselineStart).Match(head) {
		return ErrNotBaseline
	}
	data, err := io.ReadAll(text)
	if err != nil {
		return fault.In(path, fault.Cause(err))
	}
	tables, err := readSavedTables(data)
	if err != nil {
		return fault.In(path, err)
	}
	b.runs = []*run{{name: path, tables: tables}}
	return nil
}

// readSavedTables reads the reports that diff compares from the JSON of stats.
func readSavedTables(data []byte) (map[*report]*table.Table, error) {
	arrays, err := readSavedArrays(data)
	if err != nil {
		return nil, err
	}
	tables := map[*report]*table.Table{}
	for _, r := range comparedReports() {
		array, isSaved := arrays[r.name]
		if !isSaved {
			continue
		}
		t, err := table.ReadJSON(array, r.comparison.columns())
		if err == nil {
			err = r.comparison.check(t)
		}
		if err != nil {
			return nil, damaged(fmt.Errorf("in the report %s: %w", r.name, err))
		}
		tables[r] = t
	}
	if len(tables) == 0 {
		return nil, errors.New("the statistics hold no report that diff compares; save them without --report")
	}
	return tables, nil
}

// readSavedArrays checks the fields of the JSON, and returns each report's rows, unread.
func readSavedArrays(data []byte) (map[string]json.RawMessage, error) {
	var file struct {
		Version, Top int
		By           string
		Reports      json.RawMessage // read after the version, which may change its shape
	}
	if err := json.Unmarshal(data, &file); err != nil {
		return nil, damaged(err)
	}
	if file.Version > formatVersion {
		return nil, fmt.Errorf("the statistics are in format version %d, and this trace-convert reads up to %d; use a newer one", file.Version, formatVersion)
	}
	var arrays map[string]json.RawMessage
	err := json.Unmarshal(file.Reports, &arrays)
	if err != nil || arrays == nil || file.Version < 1 {
		return nil, damaged(errors.New("they lack their version or their reports"))
	}
	if file.By != "" || file.Top > 0 {
		return nil, errors.New("the statistics were saved with --by or --top, so their rows cannot be compared; save them without")
	}
	return arrays, nil
}

func damaged(cause error) error {
	return fmt.Errorf("the saved statistics are damaged (%w); save them again with stats --format json", cause)
}
