package golden

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/golden/internal/view"
)

// tpq runs queries in a real Perfetto, and returns the rows of each. With check,
// any import error fails the test.
func tpq(t *testing.T, check bool, path string, queries ...string) [][][]string {
	t.Helper()
	args := append([]string{path}, queries...)
	if check {
		args = append([]string{"--check"}, args...)
	}
	command := exec.Command(shared(t, "tools/tpq"), args...)
	needs(t, "node")
	var stderr bytes.Buffer
	command.Stderr = &stderr
	out, err := command.Output()
	require.NoError(t, err, "%s: %s", path, &stderr)

	unescape := strings.NewReplacer(`\t`, "\t", `\r`, "\r", `\n`, "\n", `\\`, `\`)
	var tables [][][]string
	for table := range strings.SplitSeq(strings.TrimSuffix(string(out), "\n"), "\n\n") {
		rows := [][]string{}
		for _, line := range strings.Split(table, "\n")[1:] {
			cells := strings.Split(line, "\t")
			for i := range cells {
				cells[i] = unescape.Replace(cells[i])
			}
			rows = append(rows, cells)
		}
		tables = append(tables, rows)
	}
	return tables
}

// needs returns the path of a program from outside.
func needs(t *testing.T, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		missing(t, name+" on PATH")
	}
	return path
}

// viewerAgrees checks that Perfetto loads both outputs without errors, and finds
// the slices, arrows and counters that the tests' own reader does.
func viewerAgrees(t *testing.T, c *conversion) {
	t.Helper()
	for i, timeline := range c.both() {
		isJSON, prefix := i == 0, "debug"
		if isJSON {
			prefix = "args"
		}
		tables := tpq(t, true, c.paths[i],
			"select ts, dur, category, name, ifnull(extract_arg(arg_set_id, '"+prefix+".correlation'), 0) from slice",
			"select a.ts, a.name, b.ts, b.name from flow join slice a on a.id = slice_out join slice b on b.id = slice_in",
			"select count(*) from counter")
		joined := func(row []string) string { return strings.Join(row, " ") }
		sameLines(t, view.Lines(timeline.Slices, func(s *view.Slice) string {
			return fmt.Sprint(s.Start, " ", durationAsRead(s.Duration, isJSON), " ", s.Category, " ", s.Name, " ", s.Int("correlation"))
		}), view.Lines(tables[0], joined), c.paths[i]+" slices")
		sameLines(t, view.Lines(timeline.Arrows, func(a view.Arrow) string {
			if a.To.Start < a.From.Start && os.Getenv("TPQ_ENGINE") == "55" { // it draws every arrow from the slice that starts first
				a.From, a.To = a.To, a.From
			}
			return fmt.Sprint(a.From.Start, " ", a.From.Name, " ", a.To.Start, " ", a.To.Name)
		}), view.Lines(tables[1], joined), c.paths[i]+" arrows")
		require.Equal(t, strconv.Itoa(len(timeline.Counters)), tables[2][0][0], "counter values")
	}
}

// durationAsRead allows for Perfetto v47, which takes a duration in JSON through
// a float and truncates it. TPQ_ENGINE=55 picks a Perfetto that is exact.
func durationAsRead(ns int64, isJSON bool) int64 {
	if !isJSON || os.Getenv("TPQ_ENGINE") == "55" {
		return ns
	}
	return int64(float64(ns) / 1000 * 1000)
}
