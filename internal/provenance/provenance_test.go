package provenance

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/pprof/profile"
	"github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Our own outputs of every format are tested through the command, in golden.
func TestFilesOfOthersInOurFormatsAreNotOurs(t *testing.T) {
	var table, flameGraph bytes.Buffer
	require.NoError(t, parquet.Write(&table, []struct{ Name string }{{Name: "origin_ns launch_delay_ns"}}))
	sampled := profile.Profile{
		SampleType: []*profile.ValueType{{Type: "samples", Unit: "count"}}, DefaultSampleType: "samples",
		Mapping: []*profile.Mapping{{ID: 1, File: "app"}},
	}
	require.NoError(t, sampled.Write(&flameGraph))
	for name, content := range map[string]string{
		"empty": "", "cut parquet": "PAR1", "cut gzip": "\x1f\x8b", "parquet": table.String(), "pprof": flameGraph.String(),
		"PyTorch": `{"schemaVersion":1,"traceEvents":[{"generator":"trace-convert"}]}`,
		"notes":   "\ngpu_range and wave_state are kinds",
	} {
		path := filepath.Join(t.TempDir(), "file")
		require.NoError(t, os.WriteFile(path, []byte(content), 0o666))
		assert.False(t, IsOurs(path), name)
	}
}
