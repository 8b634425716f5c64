package golden

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestStatsSaysWhatLimitsItsAnswer(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		pattern string
		flags   []string
		want    string
	}{
		{pattern: "nsys/pytorch-train-nvtx.sqlite", flags: []string{"--start", "50s"}, want: "The capture is partial (GPU records stop 29 steps early)"},
		{pattern: "kineto/sglang-decode*", want: "may be work that the capture missed"},
		{pattern: "kineto/a100*", flags: []string{"--step", "Optimizer.step#SGD.step"}, want: "These steps own 1% of the GPU time."},
		{pattern: "nvprof/v22-nccl-mpi-rank?.nvvp", flags: []string{"--report", "steps"}, want: "The clocks of GPU and host disagree"},
	} {
		paths, err := filepath.Glob(filepath.Join(shared(t, "corpus"), c.pattern))
		require.NoError(t, err)
		stdout, stderr, code := command(t, slices.Concat([]string{"stats"}, paths, c.flags)...)
		require.Zero(t, code, stderr)
		assert.Contains(t, stdout, c.want)
	}
}
