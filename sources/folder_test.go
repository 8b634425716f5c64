package sources

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/sources/internal/format"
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
			files: map[string]string{"rank10": chromeTrace, "rank2": chromeTrace, "rank3/trace": chromeTrace},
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

func TestSearchSaysWhereItGaveUp(t *testing.T) {
	item := `"` + strings.Repeat("x", 1000) + `",`
	huge := `{"metadata":[` + strings.Repeat(item, format.SearchLimit/1000) + `0],"traceEvents":[]}`
	dir := writeFiles(t, map[string]string{"huge": huge})
	const note = "passing over huge, with no sign of a profile in the first 32 MiB"

	_, err := Open(t.Context(), dir, Options{})
	require.ErrorIs(t, err, errNoProfile)
	require.ErrorContains(t, err, note)

	require.NoError(t, os.WriteFile(filepath.Join(dir, "trace"), []byte(chromeTrace), 0o600))
	require.Contains(t, openSource(t, dir, Options{}).notes[0], note)

	require.Len(t, openSource(t, filepath.Join(dir, "huge"), Options{}).profiles, 1, "a named file has no limit")
}
