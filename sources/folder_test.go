package sources

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func openSource(t *testing.T, path string, opts Options) *source {
	t.Helper()
	opened, err := Open(t.Context(), path, opts)
	require.NoError(t, err)
	s, ok := opened.(*source)
	require.True(t, ok)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	return s
}

func TestSearch(t *testing.T) {
	for _, c := range []struct {
		name  string
		files map[string]string
		want  string
	}{
		{
			name:  "numbers are in order of value",
			files: map[string]string{"rank10": chromeAt(1), "rank2": chromeAt(2), "rank3/trace": chromeAt(3)},
			want:  "rank2, rank3/trace, rank10",
		},
		{
			name: "other files are passed over",
			files: map[string]string{
				"trace": chromeTrace, ".hidden": chromeTrace, ".cache/trace": chromeTrace,
				"empty": "", "notes": "text", "shop.db": database(t, "customers"), "edited.csv": "a,Correlation_Id\n",
			},
			want: "trace",
		},
		{
			name:  "a copy is not read",
			files: map[string]string{"a.json": chromeTrace, "backup/b.json.gz": gzipped(t, chromeTrace)},
			want:  "a.json",
		},
		{
			name:  "the latest of dated runs",
			files: map[string]string{"2025-01-02_09.30/trace": chromeTrace, "2025-01-10_08.00/trace": chromeTrace},
			want:  "2025-01-10_08.00/trace",
		},
		{
			name:  "sets follow single files",
			files: map[string]string{"40_kernel_trace.csv": kernelsCSV, "40_agent_info.csv": agentsCSV, "41_agent_info.csv": agentsCSV, "z": chromeTrace},
			want:  "z, 40_*.csv",
		},
		{
			name:  "a directory that is a profile is not searched",
			files: map[string]string{"ui/filenames.json": "{}", "ui/broken.gz": "\x1f\x8b"},
			want:  "ui",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			dir := writeFiles(t, c.files)
			require.Equal(t, c.want, listProfiles(dir, openSource(t, dir, Options{}).profiles))
		})
	}
}

func TestSearchFollowsLinksToFilesOnly(t *testing.T) {
	elsewhere := writeFiles(t, map[string]string{"trace": chromeTrace})
	dir := t.TempDir()
	require.NoError(t, os.Symlink(elsewhere, filepath.Join(dir, "folder")))
	require.NoError(t, os.Symlink(filepath.Join(elsewhere, "trace"), filepath.Join(dir, "file")))
	require.NoError(t, os.Symlink("nowhere", filepath.Join(dir, "dangling")))
	require.Equal(t, "file", listProfiles(dir, openSource(t, dir, Options{}).profiles))
}

func TestSearchReadsOnUntilItIsSure(t *testing.T) {
	item := `"` + strings.Repeat("x", 1000) + `",`
	dir := writeFiles(t, map[string]string{"huge": `{"metadata":[` + strings.Repeat(item, 34_000) + `0],"traceEvents":[]}`})
	require.Len(t, openSource(t, dir, Options{}).profiles, 1)
}

func TestSearchNoticesDamagedMembers(t *testing.T) {
	zeroed := strings.Repeat("\x00", 512) + "rest"
	for _, c := range []struct {
		name  string
		files map[string]string
		want  []string
	}{
		{name: "named as a neighbour", files: map[string]string{"node1/rank1.json": "garbled"}, want: []string{"node1/rank1.json: not a profile"}},
		{name: "packed", files: map[string]string{"node0/rank1.json.gz": "\x1f\x8b"}, want: []string{"rank1.json.gz: the gzip data is cut short"}},
		{name: "empty, with a neighbour's ending", files: map[string]string{"other.json": ""}, want: []string{"other.json: the file is empty"}},
		{name: "zeroed, with a profile's ending", files: map[string]string{"x.nvvp": zeroed}, want: []string{"x.nvvp: the file begins with NUL bytes"}},
		{name: "a cut database", files: map[string]string{"x": database(t, "StringIds")[:5000]}, want: []string{"x: the database is cut short"}},
		{name: "a set's only file", files: map[string]string{"41_kernel_trace.csv": ""}, want: []string{"41_kernel_trace.csv: the file is empty"}},
		{name: "an unfinished report", files: map[string]string{"x.qdstrm": "12345678NVIDIA Nsight Systems Stream"}, want: []string{"x.qdstrm: an unfinished"}},
		{
			name: "unrelated files",
			files: map[string]string{
				"node0/metadata-0.json": "{}", "job.err": "", "disk.img": zeroed, "40_kernel_stats.csv": "", "x_cuda_api_trace.csv": "Start,Name\n",
			},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			c.files["node0/rank0.json"] = chromeTrace
			s := openSource(t, writeFiles(t, c.files), Options{})
			require.Len(t, s.profiles, 1)
			require.Len(t, s.unreadable, len(c.want))
			for i, want := range c.want {
				require.ErrorContains(t, s.unreadable[i], want)
			}
		})
	}
}

func TestAPackageIsWhatItsIndexLists(t *testing.T) {
	index := func(files string) string {
		return "rocprofiler-sdk:\n  rocpd:\n    path: .\n    files: " + files + "\n"
	}
	dir := writeFiles(t, map[string]string{
		"a[1]/run/1.db": chromeAt(1), "a[1]/run/2.db": chromeAt(2), "far.db": chromeAt(3),
		"a[1]/one/index.yaml":     index("../run/1.db"),
		"a[1]/glob/index.yaml":    index("['../run/*.db']"),
		"a[1]/missing/index.yaml": index("[../run/1.db, ../run/9.db]"),
		"a[1]/outside/index.yaml": index("../../far.db"),
	})
	open := func(name string) (*source, string) {
		path := filepath.Join(dir, "a[1]", name)
		s := openSource(t, path, Options{})
		return s, listProfiles(path, s.profiles)
	}
	s, read := open("one")
	require.Equal(t, "../run/1.db", read)
	require.Len(t, s.notes, 1)
	_, read = open("glob")
	require.Equal(t, "../run/1.db, ../run/2.db", read)
	s, _ = open("missing")
	require.ErrorContains(t, errors.Join(s.unreadable...), "9.db: the file is missing")
	s, _ = open("outside")
	require.Regexp(t, "index.yaml lists files outside .*far.db", s.notes[0])
}

func TestSearchStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := Open(ctx, writeFiles(t, map[string]string{"a": chromeAt(1), "b": chromeAt(2)}), Options{})
	require.ErrorIs(t, err, context.Canceled)
}

// chromeAt returns a trace with one slice at this time.
func chromeAt(time int) string {
	return strings.Replace(chromeTrace, `"ts":1`, `"ts":`+strconv.Itoa(time), 1)
}
