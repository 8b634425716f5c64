package golden

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/golden/internal/synth"
)

// A source that sorts must do so within --memory, and not within a smaller budget of its own.
func TestAmpleMemoryNeedsNoTemporaryFolder(t *testing.T) {
	t.Parallel()
	// With these sizes, release 671fa9f spilled whatever --memory said.
	for format, events := range map[string]int{"pytorch": 200_000, "rocpd": 200_000} {
		t.Run(format, func(t *testing.T) {
			t.Parallel()
			input, dir := trainingIn(t, format, synth.Training{Events: events, Layers: 24}), t.TempDir()
			noFolder := []string{"TMPDIR=" + dir + "/missing"}
			_, stderr, code := commandIn(t, dir, noFolder, input, "-o", "out.pftrace", "--memory", "8GiB")
			require.Zero(t, code, stderr)

			_, stderr, code = commandIn(t, dir, noFolder, input, "-o", "out.pftrace", "--memory", "1MiB")
			assert.Equal(t, 1, code, "with little memory, the same input needs the folder")
			assert.Contains(t, stderr, "temporary file")
		})
	}
}
