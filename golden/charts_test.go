package golden

import (
	"fmt"
	"html"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/golden/internal/synth"
	"github.com/traceconvert/trace-convert/golden/internal/view"
)

// jobWithSteps writes a job into a folder whose name needs quotes, with a range around each step.
func jobWithSteps(t *testing.T, job synth.Job) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "it's a $job")
	job.StepRanges = true
	require.NoError(t, job.Write(dir))
	return dir
}

func chartsPage(t *testing.T, args ...string) string {
	t.Helper()
	return succeeds(t, append([]string{"stats", "--format", "html"}, args...)...)
}

// chartNumbers returns the values in each row of a chart: those of a bar's parts, or else the row's total.
func chartNumbers(t *testing.T, page, id string) (rows [][]float64) {
	t.Helper()
	figure := regexp.MustCompile(`(?s)<figure[^>]* id="` + id + `">.*?</figure>`).FindString(page)
	require.NotEmpty(t, figure, id)
	value := regexp.MustCompile(`data-value="([^"]*)"`)
	for _, row := range strings.Split(figure, `class="chart-label"`)[1:] {
		var values []float64
		for _, match := range value.FindAllStringSubmatch(row, -1) {
			number, err := strconv.ParseFloat(match[1], 64)
			require.NoError(t, err)
			values = append(values, number)
		}
		rows = append(rows, values)
	}
	return rows
}

// openFinding lets a shell split the command whose label matches a pattern, and runs it. It
// returns the pattern's groups and what the viewer would get.
func openFinding(t *testing.T, page, label string) (groups []string, timeline *view.Timeline) {
	t.Helper()
	match := regexp.MustCompile(`<p>` + label + `[^<]*</p><pre[^>]*><code>trace-convert open ([^<]*)</code>`).FindStringSubmatch(page)
	require.NotNil(t, match, label)
	words, err := exec.CommandContext(t.Context(), "sh", "-c", `printf '%s\n' `+html.UnescapeString(match[len(match)-1])).Output()
	require.NoError(t, err)
	link, run := opened(t, append(strings.Split(strings.TrimSpace(string(words)), "\n"), "--port", "0")...)
	_, url, _ := strings.Cut(link, "?url=")
	_, body := get(t, url, "")
	require.NoError(t, run.Wait())
	timeline, err = view.Read(writeFile(t, filepath.Join(t.TempDir(), "got"), body))
	require.NoError(t, err)
	return match[1 : len(match)-1], timeline
}

func TestChartsAndCommandsOfAJob(t *testing.T) {
	t.Parallel()
	const ranks, steps, straggler = 4, 12, 2
	job := synth.Job{Ranks: ranks, Steps: steps, Layers: 2, Slower: 0.4, Straggler: straggler, Skew: time.Second}
	args := []string{jobWithSteps(t, job), "--align", "collectives"}
	page := chartsPage(t, args...)
	stepRows := report(t, "steps", args...)

	t.Run("the bars have the parts of steps", func(t *testing.T) {
		bars := chartNumbers(t, page, "step-bars-1")
		require.Len(t, bars, steps)
		for i, parts := range bars {
			rows := slices.DeleteFunc(slices.Clone(stepRows), func(row map[string]string) bool { return row["name"] != fmt.Sprint("ProfilerStep#", i+1) })
			var length float64
			for _, part := range parts {
				length += part
			}
			assert.InDelta(t, sumOfCells(t, rows, "wall_ns"), ranks*length, 0.01)
			assert.InDelta(t, sumOfCells(t, rows, "compute_ns"), ranks*parts[0], 0.01)
			assert.InDelta(t, sumOfCells(t, rows, "exposed_communication_ns"), ranks*parts[1], 0.01)
		}
	})

	t.Run("the heat map shows the straggler", func(t *testing.T) {
		totals := chartNumbers(t, page, "rank-heat")
		for rank, row := range report(t, "ranks", args...) {
			assert.InDelta(t, wholePart(t, row["others_wait_ns"]), totals[rank][0], 0)
		}
		rows := strings.Split(regexp.MustCompile(`(?s)id="rank-heat".*?</figure>`).FindString(page), `class="chart-label"`)[1:]
		require.Len(t, rows, ranks)
		for rank, row := range rows {
			dark := len(regexp.MustCompile(`class="heat[345]"`).FindAllString(row, -1))
			assert.Equal(t, rank == straggler, strings.Contains(row, "straggler"))
			if rank == straggler {
				assert.Equal(t, steps, dark)
			} else {
				assert.Zero(t, dark)
			}
		}
	})

	t.Run("the lanes have the times of gpus", func(t *testing.T) {
		var want [][]float64
		for _, row := range report(t, "gpus", args...) {
			want = append(want, []float64{float64(wholePart(t, row["compute_ns"]))}, []float64{float64(wholePart(t, row["communication_ns"]))})
		}
		assert.Equal(t, want, chartNumbers(t, page, "activity-lanes"))
	})

	for _, role := range []string{"median", "longest"} {
		t.Run("a command opens the "+role+" step", func(t *testing.T) {
			groups, timeline := openFinding(t, page, "The "+role+` step, (ProfilerStep#\d+):`)
			rows := slices.DeleteFunc(slices.Clone(stepRows), func(row map[string]string) bool { return row["name"] != groups[0] })
			owned := sumOfCells(t, rows, "gpu_operations")
			ranges := slices.DeleteFunc(timeline.OfKind("range"), func(s *view.Slice) bool { return s.Name != groups[0] })
			assert.Len(t, ranges, ranks)
			// Each rank may also show the last kernel of the step before, and the first of the next.
			kernels := int64(len(timeline.OfKind("kernel")))
			assert.GreaterOrEqual(t, kernels, owned)
			assert.LessOrEqual(t, kernels, owned+2*ranks)
		})
	}

	t.Run("a command opens the straggler's collective", func(t *testing.T) {
		groups, timeline := openFinding(t, page, `The longest wait for rank 2: it came to a collective ([\d.]+) ms`)
		collectives := slices.DeleteFunc(timeline.OfKind("kernel"), func(s *view.Slice) bool { return !strings.HasPrefix(s.Name, "nccl") })
		require.Len(t, collectives, ranks)
		slices.SortFunc(collectives, func(a, b *view.Slice) int { return int(a.Start - b.Start) })
		assert.Contains(t, collectives[ranks-1].Process, "Rank 2")
		assert.Equal(t, groups[0], fmt.Sprintf("%.2f", float64(collectives[ranks-1].Start-collectives[0].Start)/1e6))
	})
}

func TestACommandOpensTheLongestGap(t *testing.T) {
	t.Parallel()
	input := nvprofFile(t, synth.Of(
		launch(1, 0, 10), kernel("early", 1, 20, 300), launch(2, 10, 20), kernel("before", 2, 400, 2000),
		launch(3, 6000, 6900), kernel("after", 3, 7000, 8000), launch(4, 8900, 8950), kernel("late", 4, 9000, 9100),
	))
	// The selection is not repeated, so the host's calls show.
	_, timeline := openFinding(t, chartsPage(t, input, "--only", "kernel"), "The longest gap: 5.00 µs")
	// The kernels around the gap are trimmed to a tenth of it.
	assert.Equal(t, []string{"after 7000+501", "before 1499+501", "cudaLaunchKernel 6000+900"},
		view.Lines(timeline.OfKind("api", "kernel"), func(s *view.Slice) string { return fmt.Sprintf("%s %d+%d", s.Name, s.Start, s.Duration) }))
}

func TestChartsOfALargeJobSayWhatTheyCut(t *testing.T) {
	t.Parallel()
	page := chartsPage(t, jobWithSteps(t, synth.Job{Ranks: 40, Steps: 50, Layers: 1, Slower: 0.4, Straggler: 37}))
	assert.Len(t, chartNumbers(t, page, "step-bars-1"), 2+17)
	assert.Len(t, chartNumbers(t, page, "rank-heat"), 32)
	assert.Equal(t, 2, strings.Count(page, "rank 37 <b>straggler</b>"), "in the bars by GPU and in the heat map")
	for _, sentence := range []string{
		"There are 50 steps, so below the single ones each bar is the mean of up to 3 in a row, counted from 1.",
		"as the mean of up to 2 steps in a row",
		"Only the 32 of 40 ranks that were waited for longest are drawn.",
		"Only 16 of 40 GPUs are drawn: the first ones, and the one that the others wait for.",
	} {
		assert.Contains(t, page, sentence)
	}
}
