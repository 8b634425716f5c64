package golden

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/convert"
	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/golden/internal/synth"
	"github.com/traceconvert/trace-convert/golden/internal/view"
	"github.com/traceconvert/trace-convert/internal/collective"
	"github.com/traceconvert/trace-convert/sources"
)

func TestRanksOfRealJobs(t *testing.T) {
	t.Parallel()
	corpus := shared(t, "corpus") + "/"
	waits := []string{"name", "collectives", "came_last", "wait_ns", "unmatched"}
	assert.Equal(t, []string{"GPU 0 33 11 10898336 0", "GPU 1 33 22 2477480 0"},
		cells(report(t, "ranks", corpus+"nsys/emit-nvtx-nccl-before.sqlite"), waits...))
	assert.Equal(t, []string{"GPU 0 31 15 4266638 0", "GPU 1 31 16 18218556 0"},
		cells(report(t, "ranks", corpus+"nsys/emit-nvtx-nccl-after.sqlite"), waits...))

	twoOfMany := []string{corpus + "kineto/kineto-nccl-rank0.pt.trace.json.gz", corpus + "kineto/kineto-nccl-rank1.pt.trace.json.gz"}
	assert.Equal(t, []string{"rank 0 4 6", "rank 1 4 6"}, cells(report(t, "ranks", twoOfMany...), "name", "collectives", "unmatched"))
	_, stderr, code := command(t, append([]string{"stats", "--align", "collectives"}, twoOfMany...)...)
	assert.Equal(t, 1, code)
	assert.Contains(t, stderr, "kineto-nccl-rank1.pt.trace.json.gz: cannot align by collectives")

	for _, align := range []string{"clock", "collectives"} {
		assert.Equal(t, []string{"0 8 0 0", "1 8 0 0", "2 8 0 0", "3 8 0 0", "4 8 1 0", "5 8 2 0", "6 8 0 0", "7 8 5 0"},
			cells(report(t, "ranks", "--align", align, corpus+"kineto/multi-rank-dlrm"), "rank", "collectives", "came_last", "unmatched"))
	}

	// The clocks of these two GPUs are 931 ms apart.
	skewed := []string{corpus + "nvprof/v22-nccl-short-rank0.nvvp", corpus + "nvprof/v22-nccl-short-rank1.nvvp"}
	assert.Equal(t, []string{"0", "0"}, cells(report(t, "ranks", skewed...), "collectives"))
	assert.Equal(t, []string{"10", "10"}, cells(report(t, "ranks", append(skewed, "--align", "collectives")...), "collectives"))

	// One rank of two: 3 times 7,875,584 floats in 11,081,355 ns.
	assert.Contains(t, cells(report(t, "collectives", corpus+"kineto/a100-ddp-nccl-args.pt.trace.json.gz"),
		"name", "count", "ranks", "bytes", "transfer_ns", "bus_gb_s"), "allreduce 3 2 31502336 11081355 8.528")
}

// A loggedJob is a generated job, given to package collective with no files in between.
type loggedJob struct {
	trace *event.Trace
	log   collective.Log
	// events are the communication kernels, and truth the collective that each is from.
	events []event.Event
	truth  []int
	ranks  []synth.JobRank
}

func logJob(job synth.Job) *loggedJob {
	t := event.NewTrace()
	j := &loggedJob{trace: t, ranks: job.Run()}
	for rank, capture := range j.ranks {
		t.Inputs = append(t.Inputs, &event.Input{})
		t.Processes = append(t.Processes, event.Process{Input: t.Inputs[rank], Rank: rank})
		for _, k := range capture.Kernels {
			if k.Group == nil {
				continue
			}
			var args event.Args
			if !job.NoGroups {
				args.Name(t.Intern("Collective name"), t.Intern("allreduce"))
				args.Name(t.Intern("Process Group Name"), t.Intern(k.Group.Name))
			}
			e := event.Event{
				Start: k.Start, End: k.End, Name: t.Intern(k.Name), Kind: event.Kernel, Class: event.Communication,
				Track: t.Stream(t.GPU(event.ProcessID(rank), 0), k.Stream),
			}
			j.log.Add(t, &e, args, nil)
			j.events, j.truth = append(j.events, e), append(j.truth, k.Collective)
		}
	}
	return j
}

// judge aligns and matches a job, and checks the offsets and each match against the truth.
func (j *loggedJob) judge(t *testing.T) collective.Finding {
	t.Helper()
	clocks := collective.Offsets(j.trace, &j.log, j.trace.Inputs)
	require.Empty(t, clocks.Unlinked)
	for rank, capture := range j.ranks {
		require.InDelta(t, j.ranks[0].Skew-capture.Skew, clocks.Shifts[j.trace.Inputs[rank]], 10_000, "the offset of rank %d", rank)
	}
	shiftOf := func(track event.TrackID) int64 { return clocks.Shifts[j.trace.Inputs[j.trace.Tracks[track].Process]] }
	for track := range event.TrackID(len(j.trace.Tracks)) {
		j.log.Move(track, shiftOf(track))
	}
	finder := collective.Match(j.trace, &j.log).NewFinder()
	truthOf := map[int32]int{}
	for i, e := range j.events {
		e.Start, e.End = e.Start+shiftOf(e.Track), e.End+shiftOf(e.Track)
		k := finder.Find(&e)
		if truth, seen := truthOf[k.Collective]; seen && k.Collective != collective.Unmatched {
			require.Equal(t, truth, j.truth[i], "kernels of two collectives are matched")
		}
		truthOf[k.Collective] = j.truth[i]
	}
	finding := finder.Straggler()
	require.Less(t, 50*finding.Unmatched, finding.Kernels)
	return finding
}

func TestAStragglerAmong64RanksIsNamed(t *testing.T) {
	t.Parallel()
	for seed := range 12 {
		job := synth.Job{Ranks: 64, Steps: 16, Layers: 4, Seed: uint64(seed), Skew: time.Second, Staggered: true, NoGroups: seed%2 == 1}
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			assert.Equal(t, collective.NoneStandsOut, logJob(job).judge(t).Answer)

			job.Straggler, job.Slower = (seed*37+5)%64, 0.3
			finding := logJob(job).judge(t)
			assert.Equal(t, collective.StandsOut, finding.Answer)
			assert.EqualValues(t, job.Straggler, finding.GPU.Process)
		})
	}
}

func TestAJobOf64RanksIsAlignedFromFiles(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	job := synth.Job{Ranks: 64, Steps: 10, Layers: 3, Skew: time.Second, Staggered: true, Straggler: 37, Slower: 0.3}
	require.NoError(t, job.Write(dir))
	inputs := convertedWith(t, convert.Job{Align: convert.Alignment{Collectives: true}}, sources.Options{}, dir).report.Trace.Inputs
	ranks := job.Run()
	require.Len(t, inputs, len(ranks))
	for rank, capture := range ranks {
		assert.InDelta(t, ranks[0].Skew-capture.Skew, inputs[rank].Shift, 10_000, inputs[rank].Path)
	}
	assert.Equal(t, []string{"rank 37"}, cells(report(t, "ranks", "--align", "collectives", "--top", "1", dir), "name"))
}

func isCollective(a view.Arrow) bool { return a.From.Kind == "kernel" && a.To.Kind == "kernel" }

func withoutCollectives(arrows []view.Arrow) []view.Arrow {
	return slices.DeleteFunc(slices.Clone(arrows), isCollective)
}

func collectiveArrows(timeline *view.Timeline) []view.Arrow {
	return slices.DeleteFunc(slices.Clone(timeline.Arrows), func(a view.Arrow) bool { return !isCollective(a) })
}

func TestArrowsComeFromTheLastRank(t *testing.T) {
	t.Parallel()
	const collectives, ranks = 6, 4
	dir := t.TempDir()
	require.NoError(t, synth.Job{Ranks: ranks, Steps: 2, Layers: 2, Straggler: 2, Slower: 0.5}.Write(dir))
	check := func(c *conversion, arrows int) {
		t.Helper()
		for _, timeline := range c.both() {
			require.Len(t, collectiveArrows(timeline), arrows)
			for _, a := range collectiveArrows(timeline) {
				assert.Contains(t, a.From.Process, "Rank 2")
				assert.Equal(t, "0", a.From.Args["collective wait (ns)"])
				assert.Equal(t, strconv.FormatInt(a.From.Start-a.To.Start, 10), a.To.Args["collective wait (ns)"])
			}
		}
		assert.Equal(t, 2*arrows, strings.Count(string(contents(t, c.paths[0])), `"cat":"collective"`))
	}
	c := converted(t, dir)
	check(c, collectives*(ranks-1))
	assert.Equal(t, "rank 2", collectiveArrows(c.Timeline)[0].To.Args["came last"])
	for _, path := range c.paths {
		again := converted(t, path)
		check(again, collectives*(ranks-1))
		assert.Equal(t, collectives*ranks, strings.Count(string(contents(t, again.paths[0])), `"came last"`), filepath.Base(path))
	}
	check(convertedWith(t, convert.Job{Select: convert.Selection{Devices: []int64{1, 2}}}, sources.Options{}, dir), collectives)
	check(convertedWith(t, convert.Job{Select: convert.Selection{Devices: []int64{0, 1}}}, sources.Options{}, dir), 0)
	assert.Equal(t, []string{"6 0"}, cells(report(t, "ranks", "--device", "1", dir), "collectives", "came_last"))
	viewerAgrees(t, c)
}
