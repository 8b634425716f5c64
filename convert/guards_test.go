package convert_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/convert"
	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sinks"
	"github.com/traceconvert/trace-convert/sinks/stats"
)

// A sourceFunc is a source of another program.
type sourceFunc func(rec *event.Recorder)

func (f sourceFunc) Close() error { return nil }

func (f sourceFunc) Read(rec *event.Recorder) error {
	f(rec)
	return nil
}

func begin(rec *event.Recorder) (event.ProcessID, event.TrackID) {
	rec.BeginInput(event.Input{Path: "mine"})
	process := rec.AddProcess(1, "app")
	return process, rec.Thread(process, 1)
}

// everySink returns a sink of each format, all in one folder.
func everySink(t *testing.T) (all []convert.Sink, dir string) {
	dir = t.TempDir()
	for _, format := range sinks.Formats() {
		sink, err := sinks.Create(filepath.Join(dir, format), sinks.Options{Format: format})
		require.NoError(t, err)
		all = append(all, sink)
	}
	sink, err := stats.Create(filepath.Join(dir, "stats"), stats.Options{Format: "json"})
	require.NoError(t, err)
	return append(all, sink), dir
}

func closeAll(all []convert.Sink) {
	for _, sink := range all {
		sink.Close()
	}
}

func requireEmpty(t *testing.T, dir string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Empty(t, entries)
}

func TestAWrongSourceGetsAnError(t *testing.T) {
	const noInput = "source 2: the source records something before it calls BeginInput"
	for _, c := range []struct {
		want string
		read sourceFunc
	}{
		{noInput, func(rec *event.Recorder) { rec.Emit(event.Event{Track: rec.Thread(rec.AddProcess(1, ""), 1)}) }},
		{noInput, func(rec *event.Recorder) { rec.Emit(event.Event{Start: 2, End: 1}) }},
		{noInput, func(rec *event.Recorder) { rec.AddProcess(1, "") }},
		{"mine: the source names track 9, which does not exist", func(rec *event.Recorder) {
			begin(rec)
			rec.Emit(event.Event{Track: 9})
		}},
		{"names track 0, which belongs to another source", func(rec *event.Recorder) {
			begin(rec)
			rec.Emit(event.Event{})
		}},
		{"names track 9, which does not exist, at the other end of an arrow", func(rec *event.Recorder) {
			_, thread := begin(rec)
			rec.Arrows = append(rec.Arrows, event.Arrow{Track: 9})
			rec.Emit(event.Event{Track: thread})
		}},
		{"names process 9, which does not exist", func(rec *event.Recorder) {
			begin(rec)
			rec.Emit(event.Event{Track: rec.Thread(9, 1)})
		}},
		{"names group 9, which does not exist", func(rec *event.Recorder) {
			begin(rec)
			rec.Stream(9, 1)
		}},
		{"names string 999, which has not been interned", func(rec *event.Recorder) {
			_, thread := begin(rec)
			rec.Args.Name(rec.Intern("key"), 999)
			rec.Emit(event.Event{Track: thread})
		}},
		{"kind number 200, which does not exist", func(rec *event.Recorder) {
			_, thread := begin(rec)
			rec.Emit(event.Event{Track: thread, Kind: 200})
		}},
		{`puts an event of the kind counter on the track "Thread 1"`, func(rec *event.Recorder) {
			_, thread := begin(rec)
			rec.Emit(event.Event{Track: thread, Kind: event.API})
			rec.Emit(event.Event{Track: thread, Kind: event.Counter})
		}},
		{`puts an event of the kind kernel on the track "watts"`, func(rec *event.Recorder) {
			process, _ := begin(rec)
			rec.Emit(event.Event{Track: rec.ProcessTrack(process, event.CounterTrack, "watts"), Kind: event.Kernel})
		}},
	} {
		good := sourceFunc(func(rec *event.Recorder) { begin(rec) })
		all, dir := everySink(t)
		_, err := convert.Run(t.Context(), convert.Job{Sources: []convert.Source{good, c.read}, Sinks: all})
		require.ErrorContains(t, err, c.want)
		closeAll(all)
		requireEmpty(t, dir)
	}
}

// Whatever the checks let through, every sink must take.
func TestSinksTakeEveryKindOnEveryTrack(t *testing.T) {
	tracks := map[string]func(*event.Recorder, event.ProcessID) event.TrackID{
		"thread": func(rec *event.Recorder, p event.ProcessID) event.TrackID { return rec.Thread(p, 1) },
		"stream": func(rec *event.Recorder, p event.ProcessID) event.TrackID { return rec.Stream(rec.GPU(p, 0), 1) },
		"queue":  func(rec *event.Recorder, p event.ProcessID) event.TrackID { return rec.Queue(rec.Group(p, "NIC"), 1) },
		"other": func(rec *event.Recorder, p event.ProcessID) event.TrackID {
			return rec.ProcessTrack(p, event.OtherTrack, "")
		},
	}
	for name, track := range tracks {
		source := sourceFunc(func(rec *event.Recorder) {
			process, _ := begin(rec)
			for i, kind := range event.Kinds() {
				if kind != event.Counter {
					rec.Emit(event.Event{Kind: kind, Track: track(rec, process), Start: int64(i), End: 100, Correlation: 1})
				}
			}
			rec.Emit(event.Event{Kind: event.Kernel, Track: rec.Stream(rec.GPU(process, 0), 2), Start: 5, End: 9})
		})
		all, _ := everySink(t)
		report, err := convert.Run(t.Context(), convert.Job{Sources: []convert.Source{source}, Sinks: all})
		closeAll(all)
		require.NoError(t, err, name)
		require.Equal(t, int64(len(event.Kinds())), report.Total(), name)
	}
}

var errPlanted = errors.New("planted")

type panickingWriter struct{ writes int }

// Write lets the header pass, which is written on the caller's goroutine.
func (w *panickingWriter) Write(p []byte) (int, error) {
	w.writes++
	if w.writes > 1 {
		panic(errPlanted)
	}
	return len(p), nil
}

func TestAPanicReachesTheCallerAndLeavesNoFile(t *testing.T) {
	spilling := func(rec *event.Recorder) {
		_, thread := begin(rec)
		for i := range int64(20_000) {
			rec.Emit(event.Event{Kind: event.API, Track: thread, Start: i, End: i + 1, Correlation: uint64(i % 2)})
		}
	}
	for name, c := range map[string]struct {
		source sourceFunc
		writer io.Writer
	}{
		"sink": {source: spilling, writer: &panickingWriter{}},
		"source": {writer: io.Discard, source: func(rec *event.Recorder) {
			spilling(rec)
			panic(errPlanted)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			all, dir := everySink(t)
			sink, err := sinks.CreateWriter(c.writer, "chrome")
			require.NoError(t, err)
			all = append(all, sink)
			func() {
				defer func() {
					caught, _ := recover().(error)
					require.ErrorIs(t, caught, errPlanted)
				}()
				defer closeAll(all)
				_, _ = convert.Run(t.Context(), convert.Job{Sources: []convert.Source{c.source}, Sinks: all, Memory: 16 << 10, TempDir: dir})
			}()
			requireEmpty(t, dir)
			open, _ := filepath.Glob("/proc/self/fd/*") // the spill has no name in its folder
			for _, descriptor := range open {
				target, _ := os.Readlink(descriptor)
				require.False(t, strings.HasPrefix(target, dir), target)
			}
		})
	}
}

func TestCopiesOfAnOutsideSourceAreSummedByDirection(t *testing.T) {
	source := sourceFunc(func(rec *event.Recorder) {
		process, _ := begin(rec)
		rec.Emit(event.Event{Kind: event.Memcpy, Name: rec.Intern("Memcpy HtoD (Pinned -> Device)"), Track: rec.Stream(rec.GPU(process, 0), 1)})
	})
	report, err := convert.Run(t.Context(), convert.Job{Sources: []convert.Source{source}})
	require.NoError(t, err)
	trace := report.Trace
	require.Equal(t, "Memcpy HtoD", trace.Strings[trace.BaseName(trace.Intern("Memcpy HtoD (Pinned -> Device)"))])
}
