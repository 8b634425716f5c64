package golden

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/traceconvert/trace-convert/convert"
	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/golden/internal/synth"
	"github.com/traceconvert/trace-convert/golden/internal/view"
)

// records is a source of generated records, without a file in between.
type records []synth.Record

func (list records) Read(rec *event.Recorder) error {
	rec.BeginInput(event.Input{Path: "records"})
	p := rec.AddProcess(1, "records")
	for _, r := range list {
		e := event.Event{Start: r.Start, End: r.End, Name: rec.Intern(r.Name), Correlation: uint64(r.Correlation), Track: rec.Thread(p, r.Thread)}
		switch r.Type {
		case synth.Range:
			e.Kind = event.Range
		case synth.Call:
			e.Kind = event.API
		default:
			e.Kind, e.Track = event.Kernel, rec.Stream(rec.GPU(p, int(r.Device)), r.Stream)
			if r.Type == synth.Copy {
				e.Kind = event.Memcpy
			}
		}
		rec.Emit(e)
	}
	return nil
}

func (records) Close() error { return nil }

// randomRecords draws ranges, calls and kernels, each with a name of its own, on
// so short a time line that ties, overlaps and zero lengths are common.
func randomRecords(t *rapid.T) records {
	span := func(r synth.Record) synth.Record {
		r.Start = rapid.Int64Range(0, 40).Draw(t, "start")
		r.End = r.Start + rapid.Int64Range(0, 30).Draw(t, "duration")
		r.Thread, r.Device, r.Stream = rapid.Int64Range(1, 2).Draw(t, "thread"), rapid.Int64Range(0, 1).Draw(t, "device"), rapid.Int64Range(1, 2).Draw(t, "stream")
		return r
	}
	list := records{{Type: synth.Range, Name: "origin", Thread: 9}}
	for i := range rapid.Int64Range(0, 60).Draw(t, "count") {
		if rapid.Bool().Draw(t, "range") {
			list = append(list, span(synth.Record{Type: synth.Range, Name: fmt.Sprint("range", i)}))
			continue
		}
		list = append(list, span(synth.Record{Type: synth.Call, Name: fmt.Sprint("call", i), Correlation: i + 1}))
		for j := range rapid.IntRange(0, 3).Draw(t, "kernels") {
			list = append(list, span(synth.Record{Type: synth.Kernel, Name: fmt.Sprint("kernel", i, ".", j), Correlation: i + 1}))
		}
	}
	return rapid.Permutation(list).Draw(t, "order")
}

// bruteForce returns the slices and arrows that records must give, by the rules
// as they are written.
func bruteForce(list records) (slices, forward, all []string) {
	line := func(r synth.Record, kind string) string {
		return fmt.Sprintf("%d+%d %s %s", r.Start, r.End-r.Start, kind, r.Name)
	}
	for _, r := range list {
		slices = append(slices, line(r, map[synth.Type]string{synth.Range: "range", synth.Call: "api", synth.Kernel: "kernel"}[r.Type]))
		projected := map[int64]synth.Record{}
		for _, c := range list {
			for _, k := range list {
				if c.Type != synth.Call || k.Type != synth.Kernel || k.Correlation != c.Correlation {
					continue
				}
				if r == c {
					if k.Start >= c.Start {
						forward, all = append(forward, c.Name+" "+k.Name), append(all, c.Name+" "+k.Name)
					} else {
						all = append(all, k.Name+" "+c.Name)
					}
				}
				if r.Type == synth.Range && c.Thread == r.Thread && r.Start <= c.Start && c.End <= r.End {
					if p, ok := projected[k.Device]; ok {
						k.Start, k.End = min(k.Start, p.Start), max(k.End, p.End)
					}
					k.Name = r.Name
					projected[k.Device] = k
				}
			}
		}
		for _, p := range projected {
			slices = append(slices, line(p, "gpu_range"))
		}
	}
	return slices, forward, all
}

// runInto has already checked that no two slices of a lane partly overlap.
func TestLanesLinksAndProjectionsOfRandomTraces(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	ends := func(a view.Arrow) string { return a.From.Name + " " + a.To.Name }
	rapid.Check(t, func(t *rapid.T) {
		list := randomRecords(t)
		memory := rapid.SampledFrom([]int64{0, 2 << 10}).Draw(t, "memory")
		c := runInto(t, dir, convert.Job{Sources: []convert.Source{list}, Memory: memory, TempDir: dir})
		slices, forward, all := bruteForce(list)
		require.ElementsMatch(t, slices, c.SliceLines())
		require.ElementsMatch(t, forward, view.Lines(c.Arrows, ends))
		require.ElementsMatch(t, all, view.Lines(c.perfetto.Arrows, ends))
	})
}

func TestViewerAgreesOnRandomTraces(t *testing.T) {
	t.Parallel()
	for seed := range 4 {
		list := rapid.Custom(randomRecords).Filter(func(list records) bool { return len(list) > 80 }).Example(seed)
		for i := range list { // whole microseconds, which every Perfetto reads exactly
			list[i].Start, list[i].End = 1000*list[i].Start, 1000*list[i].End
		}
		viewerAgrees(t, runInto(t, t.TempDir(), convert.Job{Sources: []convert.Source{list}}))
	}
}
