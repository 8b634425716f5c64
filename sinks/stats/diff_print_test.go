package stats

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/mattn/go-runewidth"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// manyKernels returns a side whose runs each have 40 kernels, and as many calls, with long names.
func manyKernels(t *testing.T, runs, count, mean int) *Baseline {
	t.Helper()
	side := &Baseline{}
	for run := range runs {
		var rows []string
		for i := range 40 {
			name := fmt.Sprintf("void library::kernel_%d<%sint>(float*)", i, strings.Repeat("float, ", 40))
			rows = append(rows, fmt.Sprintf(`{"name":%q,"count":%d,"total_ns":%d,"stddev_ns":1}`, name, count, count*(mean+run)))
		}
		list := "[" + strings.Join(rows, ",") + "]"
		saved, err := loadText(t, `{"version":1,"reports":{"kernels":`+list+`,"api":`+list+`}}`)
		require.NoError(t, err)
		side.Append(saved)
	}
	return side
}

func printedDiff(t *testing.T, d *Diff, opts Options) string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, d.Print(&out, opts))
	return out.String()
}

func TestANarrowScreenKeepsWhatExplainsAStatus(t *testing.T) {
	for name, c := range map[string]struct {
		before, after *Baseline
		row           string
	}{
		"counts": {before: manyKernels(t, 1, 6000, 1000), after: manyKernels(t, 1, 6800, 1000), row: `count +\+800 µs +\+0.0% +6,000 → 6,800 +kernel_0`},
		"the interval": {
			before: manyKernels(t, 5, 6000, 1000), after: manyKernels(t, 5, 6800, 1200),
			row: `FAIL +\+2.16 ms +\+20.0% +\+19.7\.\.\+20.3% +6,000 → 6,800 +kernel_0`,
		},
	} {
		screen := printedDiff(t, Compare(c.before, c.after, 5), Options{TerminalWidth: 80})
		assert.Regexp(t, `(?s)\AFAILED at 5%.*GPU operations \(top 10 of 40\).*`+c.row+`.*Host calls.*--report kernels,api\n\z`, screen, name)
		_, tables, _ := strings.Cut(screen, "\n\n")
		for line := range strings.SplitSeq(tables, "\n") {
			assert.LessOrEqual(t, runewidth.StringWidth(line), 80, line)
		}
	}
}

func TestTheFailureLineNamesAFewAndCountsTheRest(t *testing.T) {
	before, after := manyKernels(t, 1, 10, 1000), manyKernels(t, 1, 10, 1200)
	line := Compare(before, after, 5).FailureLine()
	assert.Regexp(t, `\A(kernel kernel_\d<[^;]{0,48} \(\+20.0%\); ){3}and 38 more\z`, line)
	assert.Empty(t, Compare(before, after, 30).FailureLine())
}

func TestOnlyTheDefaultMarkdownIsCut(t *testing.T) {
	diff := Compare(manyKernels(t, 1, 10, 1000), manyKernels(t, 1, 10, 1200), math.Inf(1))
	short := printedDiff(t, diff, Options{Format: "markdown"})
	assert.Less(t, len(short), 4000)
	assert.NotRegexp(t, "Passed|FAIL", short, "there is no gate")
	whole := printedDiff(t, diff, Options{Format: "markdown", Reports: []string{"kernels"}})
	assert.Equal(t, 40, strings.Count(whole, `int\>(float\*)`))
}

func TestDiffSaysWhatItDoesNotCompare(t *testing.T) {
	diff := Compare(manyKernels(t, 1, 10, 1000), manyKernels(t, 1, 10, 1200), 5)
	require.ErrorIs(t, diff.Print(&strings.Builder{}, Options{Reports: []string{"gaps"}}), ErrOption)
	screen := printedDiff(t, diff, Options{Reports: []string{"mpi"}})
	assert.Contains(t, screen, "Not compared")
	assert.NotContains(t, screen, "none")
}

func TestADiffCountsTheLaunchCallAsTheHosts(t *testing.T) {
	withCall := func(inCall int) *Baseline {
		return releasedStatistics(t, kernelsNamed(100, "k"), fmt.Sprintf(`"steps":[{"name":"lap","family":"lap","gpu_operations":1,"wall_ns":1,
			"compute_ns":100,"idle_host_ns":20,"idle_queued_ns":%d,"idle_launch_ns":%d}]`, 5+inCall, inCall))
	}
	screen := printedDiff(t, Compare(withCall(10), withCall(70), 5), Options{})
	assert.Regexp(t, `Idle: host +Idle: queued\n.* 30 ns +5 ns\n.* 90 ns +5 ns\n.* \+60 ns +0 ns\n`, screen)
}
