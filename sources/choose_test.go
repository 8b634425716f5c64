package sources

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sources/internal/format"
	"github.com/traceconvert/trace-convert/sources/internal/input"
)

// A fakeProcess has kernels and samples, one every microsecond from start.
type fakeProcess struct {
	pid, start       int64
	host             string
	kernels, samples int64
}

// fakeProfile returns a profile in a format of its fidelity's own. It states its first pid.
func fakeProfile(name string, fidelity format.Fidelity, processes ...fakeProcess) *format.Profile {
	p := &format.Profile{Name: "d/" + name, Format: fmt.Sprint(fidelity), Fidelity: fidelity}
	p.Identity = format.Identity{
		Family: "fake", PIDs: []int64{processes[0].pid}, Fingerprints: []format.Fingerprint{format.FingerprintOf("%v %v", fidelity, processes[0])},
	}
	p.Read = func(_ *input.Env, rec *event.Recorder) error {
		rec.BeginInput(event.Input{Path: p.Name})
		for _, process := range processes {
			id := rec.AddProcess(process.pid, "")
			rec.Processes[id].Host = rec.Intern(process.host)
			for kind, count := range map[event.Kind]int64{event.Kernel: process.kernels, event.Sample: process.samples} {
				for i := range count {
					start := process.start + 1000*i
					rec.Emit(event.Event{Kind: kind, Track: rec.Thread(id, 1), Start: start, End: start + 5})
				}
			}
		}
		return nil
	}
	return p
}

func newTestSource(t *testing.T) *source {
	t.Helper()
	return &source{env: Options{}.env(t.Context()), surplus: map[*format.Profile][]event.Tally{}}
}

func TestChoose(t *testing.T) {
	const json, db, csv, drawn = format.Complete, format.InDatabase, format.Partial, format.Drawn
	a := fakeProcess{pid: 40, start: 1, host: "kitchen", kernels: 1000}
	b := fakeProcess{pid: 41, start: 2, kernels: 100}
	c := fakeProcess{pid: 42, start: 3, kernels: 10}
	with := func(p fakeProcess, change func(*fakeProcess)) fakeProcess {
		change(&p)
		return p
	}
	threadTrace := func(name string, fidelity format.Fidelity) *format.Profile {
		p := fakeProfile(name, fidelity, c)
		p.Identity = format.Identity{}
		p.IsThreadTrace = true
		return p
	}
	broken := func(p *format.Profile) *format.Profile {
		read := p.Read
		p.Read = func(env *input.Env, rec *event.Recorder) error { return errors.Join(read(env, rec), errors.New("cut")) }
		return p
	}
	refused := func(name string) *format.Profile {
		return &format.Profile{Name: "d/" + name, Refusal: errors.New("too old")}
	}
	report := &format.Profile{Name: "d/a.rep", Fidelity: format.Packed, Identity: format.Identity{Family: "fake", IsOpaque: true}}

	for _, test := range []struct {
		name, want, wantLoss string
		found                []*format.Profile
		wantEvents           int
	}{
		{
			name:  "the best form of each process, wherever it lies",
			found: []*format.Profile{fakeProfile("a.db", db, a), fakeProfile("x/y.json", json, a), fakeProfile("b.db", db, b), fakeProfile("0.pb", drawn, b)},
			want:  "x/y.json, b.db; the same processes are in a.db, 0.pb", wantEvents: 1100,
		},
		{
			name:  "one pid in two runs",
			found: []*format.Profile{fakeProfile("a.db", db, a), fakeProfile("a.json", json, with(a, func(p *fakeProcess) { p.start += 7 }))},
			want:  "a.db, a.json", wantEvents: 2000,
		},
		{
			name:  "one pid on two hosts",
			found: []*format.Profile{fakeProfile("a.db", db, a), fakeProfile("a.json", json, with(a, func(p *fakeProcess) { p.host = "cellar" }))},
			want:  "a.db, a.json", wantEvents: 2000,
		},
		{
			name:  "the form with more records",
			found: []*format.Profile{fakeProfile("a.json", json, a), fakeProfile("a.db", db, with(a, func(p *fakeProcess) { p.samples = 1 }))},
			want:  "a.db; the same processes are in a.json", wantEvents: 1001,
		},
		{
			name:  "a few more records do not outweigh the details",
			found: []*format.Profile{fakeProfile("a.json", json, a), fakeProfile("a.csv", csv, with(a, func(p *fakeProcess) { p.samples = 3 }))},
			want:  "a.json; the same processes are in a.csv", wantEvents: 1000, wantLoss: "sample records that only a.csv holds",
		},
		{
			name:  "parts before their merge",
			found: []*format.Profile{fakeProfile("all", drawn, a, b), fakeProfile("a", drawn, a), fakeProfile("b", drawn, b)},
			want:  "a, b; the same processes are in all", wantEvents: 1100,
		},
		{
			name:  "a merge with new pids",
			found: []*format.Profile{fakeProfile("merged", drawn, with(a, func(p *fakeProcess) { p.pid = 1 }), b), fakeProfile("a", drawn, a)},
			want:  "merged; the same processes are in a", wantEvents: 1100,
		},
		{
			name:  "merges that overlap",
			found: []*format.Profile{fakeProfile("merged1", drawn, a, b), fakeProfile("x", drawn, b, c)},
			want:  "merged1, x", wantEvents: 1110,
		},
		{
			name:  "a sound form before a damaged one",
			found: []*format.Profile{broken(fakeProfile("a.json", json, a)), fakeProfile("a.db", db, a)},
			want:  "a.db; the same processes are in a.json", wantEvents: 1000, wantLoss: "d/a.json: cut",
		},
		{
			name:  "a damaged profile does not stop the others",
			found: []*format.Profile{broken(fakeProfile("c.db", db, c)), fakeProfile("a.db", db, a)},
			want:  "c.db, a.db", wantEvents: 1010, wantLoss: "d/c.db: cut",
		},
		{
			name:  "a report beside its export",
			found: []*format.Profile{report, fakeProfile("a.db", db, a)},
			want:  "a.db; the same processes are in a.rep", wantEvents: 1000,
		},
		{
			name:  "our output beside its input",
			found: []*format.Profile{fakeProfile("a.db", db, a), fakeProfile("ours", format.Derived, a)},
			want:  "a.db; passing over our own ours", wantEvents: 1000,
		},
		{name: "our output alone", found: []*format.Profile{fakeProfile("ours", format.Derived, a)}, want: "ours", wantEvents: 1000},
		{name: "a refused form", found: []*format.Profile{refused("a.old"), fakeProfile("a.db", db, a)}, want: "a.db", wantEvents: 1000},
		{
			name:  "a refused profile",
			found: []*format.Profile{refused("b.old"), fakeProfile("a.db", db, a)},
			want:  "a.db", wantEvents: 1000, wantLoss: "d/b.old: too old",
		},
		{
			name:  "the best thread traces alone",
			found: []*format.Profile{fakeProfile("a.json", json, a), threadTrace("ui1", json), threadTrace("ui2", json), threadTrace("raw", format.Packed)},
			want:  "ui1, ui2", wantEvents: 20,
		},
		{
			name:  "our own thread trace displaces nothing",
			found: []*format.Profile{fakeProfile("a.json", json, a), threadTrace("out.rcv", format.Derived)},
			want:  "a.json; passing over our own out.rcv", wantEvents: 1000,
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			s := newTestSource(t)
			require.NoError(t, s.choose("d", test.found))
			require.Equal(t, "d: reading "+test.want, s.notes[len(s.notes)-1])
			var events eventCounter
			rec := event.NewRecorder(event.NewTrace(), &events)
			require.NoError(t, s.Read(rec))
			require.Equal(t, test.wantEvents, events.events)
			var losses []event.Tally
			for _, in := range rec.Inputs {
				losses = append(losses, in.Losses...)
			}
			if test.wantLoss == "" {
				require.Empty(t, losses)
				return
			}
			require.Len(t, losses, 1)
			require.Contains(t, losses[0].What, test.wantLoss)
		})
	}

	require.EqualError(t, newTestSource(t).choose("d", []*format.Profile{refused("old")}), "d/old: too old")
	s := newTestSource(t)
	require.NoError(t, s.choose("d", []*format.Profile{broken(fakeProfile("a", db, a)), broken(fakeProfile("b", db, b))}))
	require.EqualError(t, s.Read(event.NewRecorder(event.NewTrace(), &eventCounter{})), "d/a: cut")
}

func TestProfilesWithNoRivalAreNotSurveyed(t *testing.T) {
	var found []*format.Profile
	for rank := range int64(256) {
		p := fakeProfile(fmt.Sprint(rank), format.InDatabase, fakeProcess{pid: 1, start: rank, kernels: 1})
		p.Recordings = p.Fingerprints
		found = append(found, p)
	}
	merge := fakeProfile("merged", format.InDatabase, fakeProcess{pid: 1})
	merge.Recordings = []format.Fingerprint{found[3].Recordings[0], found[7].Recordings[0]}
	found = append(found, merge, fakeProfile("other.json", format.Complete, fakeProcess{pid: 2}))
	for _, p := range found {
		p.Read = func(*input.Env, *event.Recorder) error {
			t.Error("read", p.Name)
			return nil
		}
	}
	s := newTestSource(t)
	require.NoError(t, s.choose("d", found))
	require.Len(t, s.profiles, 257)
	require.NotContains(t, s.profiles, merge)
}
