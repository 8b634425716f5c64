package golden

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/golden/internal/synth"
)

// A machine is the resources that one run gets. An empty memory is the default.
type machine struct {
	cores  int
	memory string
}

// machines has each number of cores and each size of memory, and the extremes together.
var machines = []machine{
	{cores: 1},
	{cores: 1, memory: "64KiB"},
	{cores: 2, memory: "8GiB"},
	{cores: 2, memory: "2MiB"},
	{cores: 16},
	{cores: 16, memory: "64KiB"},
}

// digests converts inputs, and returns the size and the hash of each output.
func (m machine) digests(t *testing.T, inputs []string) map[string]string {
	t.Helper()
	dir := t.TempDir()
	defer os.RemoveAll(dir)
	for _, args := range [][]string{{"-o", "out.json", "-o", "out.pftrace"}, {"stats", "--format", "json", "-o", "stats.json"}} {
		if m.memory != "" {
			args = append(args, "--memory", m.memory)
		}
		_, stderr, code := commandIn(t, dir, []string{fmt.Sprint("GOMAXPROCS=", m.cores)}, slices.Concat(args, inputs)...)
		require.Zero(t, code, "%+v: %s", m, stderr)
	}
	digests := map[string]string{}
	for _, name := range []string{"out.json", "out.pftrace", "stats.json"} {
		data := contents(t, filepath.Join(dir, name))
		require.NotEmpty(t, data, name)
		digests[name] = fmt.Sprintf("%d bytes, %x", len(data), sha256.Sum256(data))
	}
	return digests
}

func trainingIn(t *testing.T, format string, training synth.Training) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), format)
	require.NoError(t, training.Generate(format, path))
	return path
}

// gzippedCopy returns a compressed copy of a file, or of each file in a folder.
func gzippedCopy(t *testing.T, path string) string {
	t.Helper()
	copied := filepath.Join(t.TempDir(), filepath.Base(path))
	files, err := filepath.Glob(path + "/*")
	require.NoError(t, err)
	if len(files) == 0 {
		return writeFile(t, copied+".gz", string(gzipped(contents(t, path))))
	}
	for _, file := range files {
		writeFile(t, filepath.Join(copied, filepath.Base(file)+".gz"), string(gzipped(contents(t, file))))
	}
	return copied
}

// lookalikeRecords returns a Chrome trace in which most bytes are strings and nested values
// that look like the start of a record, so that any border between chunks is likely to fall in one.
func lookalikeRecords(records int) string {
	const fake = `{"ph":"X","name":"fake","pid":1,"tid":1,"ts":1,"dur":1}`
	inText := strings.ReplaceAll(strings.Repeat(`},\n`+fake+","+fake, 3), `"`, `\"`)
	nested := strings.Repeat(fake+",\n", 5) + fake
	lines := make([]string, records)
	for i := range lines {
		lines[i] = fmt.Sprintf(`{"ph":"X","name":"real },{ \\","pid":1,"tid":1,"ts":%d,"dur":1,"args":{"text":"%s","nested":[%s]}}`, 2*i, inText, nested)
	}
	return "{\"traceEvents\":[\n" + strings.Join(lines, ",\n") + "\n]}"
}

func TestBytesDependOnNeitherCoresNorMemory(t *testing.T) {
	t.Parallel()
	// These sizes make several chunks of each input, and several runs of the sorter.
	const events, lookalikes = 25_000, 6000
	paths := map[string]string{
		"pytorch ranks": trainingIn(t, "pytorch", synth.Training{Events: events, Layers: 3, Ranks: 5}),
		"lookalikes":    chromeOf(t, lookalikeRecords(lookalikes)),
		"chrome":        t.TempDir() + "/ours.json",
		"perfetto":      t.TempDir() + "/ours.pftrace",
	}
	for seed, format := range []string{"nvprof", "nsys", "rocpd", "rocprof-json", "rocprof-csv", "pytorch", "att"} {
		paths[format] = trainingIn(t, format, synth.Training{Events: events, Layers: 8, Seed: uint64(seed)})
	}
	succeeds(t, paths["nvprof"], "-o", paths["chrome"], "-o", paths["perfetto"])
	assert.Equal(t, []string{fmt.Sprint(`real },{ \ `, lookalikes)}, cells(report(t, "other", paths["lookalikes"]), "name", "count"))

	cases := map[string][]string{
		"merged databases":     {paths["nvprof"], paths["rocpd"], paths["nsys"]},
		"merged texts":         {paths["rocprof-json"], paths["pytorch"], paths["rocprof-csv"], paths["perfetto"], "--align", "start"},
		"merged thread traces": {paths["att"], trainingIn(t, "att", synth.Training{Events: 2000})},
	}
	for name, path := range paths {
		cases[name] = []string{path}
	}
	for _, name := range []string{"nvprof", "rocprof-json", "rocprof-csv", "pytorch", "pytorch ranks", "lookalikes", "perfetto"} {
		cases["gzipped "+name] = []string{gzippedCopy(t, paths[name])}
	}
	for name, inputs := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			want := machines[0].digests(t, inputs)
			for _, m := range machines[1:] {
				assert.Equal(t, want, m.digests(t, inputs), "%+v", m)
			}
		})
	}
}
