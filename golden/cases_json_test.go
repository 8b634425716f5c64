package golden

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/convert"
	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/golden/internal/view"
	"github.com/traceconvert/trace-convert/sources"
)

func jsonCase(name string) string { return filepath.Join("testdata", "cases", name) }

func jsonKernelNames(c *conversion) []string {
	return view.Lines(c.OfKind("kernel"), func(s *view.Slice) string { return s.Name })
}

func writeJSONFiles(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
}

func TestJSONIsRepaired(t *testing.T) {
	cases := map[string]struct {
		flaw  string
		count int64
		text  string // of our JSON
	}{
		"quotes-in-name.json":      {flaw: "unescaped quotes", count: 1, text: `Kettle(\"tea\", \"HOT\")`},
		"quotes-after-events.json": {flaw: "unescaped quotes", count: 1, text: `"pour"`},
		"no-value.json":            {flaw: "no value", count: 1, text: `"Process Group Ranks":"[0, 1]"`},
		"bare-word.json":           {flaw: "no quotes", count: 1, text: `"occupancy":"N/A"`},
		"trailing-commas.json":     {flaw: "stray comma", count: 2, text: `"pour"`},
	}
	for name, want := range cases {
		t.Run(name, func(t *testing.T) {
			c := converted(t, jsonCase("malformed-json/"+name))
			require.Equal(t, []string{"brew", "pour"}, jsonKernelNames(c))
			require.Empty(t, c.input().Losses)
			require.Len(t, c.input().Flaws, 1)
			require.Contains(t, c.input().Flaws[0].What, want.flaw)
			require.Equal(t, want.count, c.input().Flaws[0].Count)
			require.Contains(t, string(contents(t, c.paths[0])), want.text)
		})
	}
}

func TestJSONBeyondRepairIsRefusedOrSalvaged(t *testing.T) {
	for name, count := range map[string]int{"malformed-json/beyond-repair.json": 2, "silent-loss/nul-block.json": 164} {
		_, stderr, code := command(t, "info", jsonCase(name))
		require.Equal(t, 1, code)
		require.Contains(t, stderr, "--salvage")
		c := convertedWith(t, convert.Job{}, sources.Options{Salvage: true}, jsonCase(name))
		require.Len(t, c.Slices, count)
		require.Equal(t, []event.Tally{{What: "damaged stretches of JSON, with any records in them", Count: 1}}, c.input().Losses)
	}
}

func TestJSONIsRecognisedWhereverItsEventsLie(t *testing.T) {
	late := string(contents(t, jsonCase("recognition/late-events.json")))
	for name, c := range map[string]struct {
		text    string
		salvage bool
	}{
		"late":          {text: late},
		"repairable":    {text: `{"note": N/A, "title": "a "b" c", ` + late[1:]},
		"beyond repair": {text: `{"note": [1 2 :, ` + late[1:], salvage: true},
	} {
		t.Run(name, func(t *testing.T) {
			opts := sources.Options{Salvage: c.salvage}
			stream, err := sources.OpenReader(t.Context(), "stream", strings.NewReader(c.text), opts)
			require.NoError(t, err)
			defer stream.Close()
			require.Len(t, runInto(t, t.TempDir(), convert.Job{Sources: []convert.Source{stream}}).OfKind("kernel"), 1)

			dir := t.TempDir()
			writeJSONFiles(t, dir, map[string]string{"trace.json": c.text, "todo.json": "[]", "settings.json": `{"a": N/A, "b": [1 2]}`})
			folder := convertedWith(t, convert.Job{}, opts, dir)
			require.Len(t, folder.OfKind("kernel"), 1)
			require.Len(t, folder.report.Trace.Inputs, 1)
			require.Equal(t, c.salvage, len(folder.input().Losses) > 0)
		})
	}
}

func TestJSONEmptyListIsAnEmptyTrace(t *testing.T) {
	_, stderr, code := command(t, jsonCase("recognition/empty-list.json"), "-o", filepath.Join(t.TempDir(), "out.json"))
	require.Zero(t, code)
	require.Contains(t, stderr, "holds no events")
}

func TestJSONTinyExponent(t *testing.T) {
	require.Equal(t, []string{"brew"}, jsonKernelNames(converted(t, jsonCase("cost/tiny-exponent.json"))))
}

func TestJSONOfAThreadTraceLosesNothingInSilence(t *testing.T) {
	const waves = `"wave_filenames": {"0": {"0": {"0": {"0": ["w0.json", 100, 200], "1": ["w1.json", 200, 300]}}}}`
	type files = map[string]string
	cases := map[string]struct {
		files   files
		salvage bool
		notice  string
	}{
		"a wave's key": {},
		"rocprofv2's lists": {files: files{
			"filenames.json": `{` + waves + `, "se_filenames": ["se0_info.json"]}`, "occupancy.json": `{"names": ["k_se0.att"]}`,
		}},
		"a slot's key":     {files: files{"filenames.json": `{"wave_filenames": {"0": {"0": {"0x": {"0": ["w0.json", 100, 200]}}}}}`}, notice: "should be a number"},
		"an unknown list":  {files: files{"filenames.json": `{` + waves + `, "new_filenames": {"0": [["n.json", 1, 2]]}}`}, notice: "unknown kind"},
		"an unlisted wave": {files: files{"se0_sm0_sl0_wv2.json": `{}`}, notice: "does not list"},
		"an engine's key":  {files: files{"occupancy.json": `{"0x": [[100, 0, 0, 0, 1, 1]]}`}, notice: "no shader engine"},
		"a clock's key":    {files: files{"realtime.json": `{"SEx": [[100, 5]]}`}, notice: "no shader engine"},
		"an event's time":  {files: files{"occupancy.json": `{"events": {"0": [{"type": 1}]}}`}, notice: "hardware events"},
		"no counters":      {files: files{"se0_perfcounter.json": `{"date": []}`}, salvage: true, notice: "unreadable"},
		"a bad row":        {files: files{"occupancy.json": `{"0": [[100, 0, 0, 0, 1, 1], [1x], [200, 0, 0, 0, 0, 1]]}`}, salvage: true, notice: "damaged stretches"},
		"a stray comma":    {files: files{"w1.json": `{"wave": {"begin": 200, "end": 300, "instructions": [[210, 2, 0, 4, 0],]}}`}, notice: "stray comma"},
	}
	for name, want := range cases {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			require.NoError(t, os.CopyFS(dir, os.DirFS(jsonCase("silent-loss/bad-wave-key"))))
			writeJSONFiles(t, dir, want.files)
			c := convertedWith(t, convert.Job{}, sources.Options{Salvage: want.salvage}, dir)
			notices := slices.Concat(c.input().Losses, c.input().Flaws)
			if want.notice == "" {
				require.Empty(t, notices)
				require.Len(t, c.OfKind("instruction"), 2)
				return
			}
			require.Len(t, notices, 1)
			require.Contains(t, notices[0].What, want.notice)
			require.EqualValues(t, 1, notices[0].Count)
		})
	}
}
