package golden

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/pprof/profile"
	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/golden/internal/view"
)

// succeeds runs the program, and returns what it printed.
func succeeds(t *testing.T, args ...string) string {
	t.Helper()
	stdout, stderr, code := command(t, args...)
	require.Zero(t, code, stderr)
	return stdout
}

// report returns the rows of one report of stats.
func report(t *testing.T, name string, args ...string) []map[string]string {
	t.Helper()
	return readCSV(t, succeeds(t, append([]string{"stats", "--report", name, "--format", "csv"}, args...)...))
}

// cells returns some columns of each row as a line, sorted.
func cells(rows []map[string]string, columns ...string) []string {
	return view.Lines(rows, func(row map[string]string) string {
		picked := make([]string, len(columns))
		for i, column := range columns {
			picked[i] = row[column]
		}
		return strings.Join(picked, " ")
	})
}

func numbers(t *testing.T, row map[string]string, columns ...string) (list []int64) {
	t.Helper()
	for _, column := range columns {
		list = append(list, wholePart(t, row[column]))
	}
	return list
}

func toPprof(t *testing.T, args ...string) *profile.Profile {
	t.Helper()
	p, err := profile.ParseData([]byte(succeeds(t, append(args, "-o", "-", "--format", "pprof")...)))
	require.NoError(t, err)
	return p
}

func pprofSums(t *testing.T, input string) map[string]int64 {
	t.Helper()
	p, sums := toPprof(t, input), map[string]int64{}
	for _, s := range p.Sample {
		for i, value := range s.Value {
			sums[p.SampleType[i].Type] += value
		}
	}
	return sums
}

// stacks returns each stack, outermost first, with its first value.
func stacks(p *profile.Profile) []string {
	return view.Lines(p.Sample, func(s *profile.Sample) string {
		var frames []string
		for _, l := range slices.Backward(s.Location) {
			frames = append(frames, l.Line[0].Function.Name)
		}
		return fmt.Sprint(strings.Join(frames, " > "), " = ", s.Value[0])
	})
}

// writeFile makes a file and its folder.
func writeFile(t *testing.T, path, text string) string {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o777))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o777))
	return path
}
