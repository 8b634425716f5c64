package nsys

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/sources/internal/input"
)

func TestAReportIsCopiedWhereItCannotBeLinked(t *testing.T) {
	const content = "NVIDIA Tegra Profiler Report "
	path, to := filepath.Join(t.TempDir(), "run"), filepath.Join(t.TempDir(), "report.nsys-rep")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	f, err := input.Open(&input.Env{Context: t.Context(), TempDir: t.TempDir()}, path)
	require.NoError(t, err)
	defer f.Close()

	require.NoError(t, placeReport(f, path, to, func(_, _ string) error { return os.ErrPermission }))
	copied, err := os.ReadFile(to)
	require.NoError(t, err)
	assert.Equal(t, content, string(copied))
}
