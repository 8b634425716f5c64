package rocm

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestVersionsAreOrderedByTheirNumbers(t *testing.T) {
	dir := t.TempDir()
	var want []string
	for _, version := range []string{"10.0.0", "7.13.0", "7.2.1", "7.2.0", "6.4.3"} {
		path := filepath.Join(dir, "rocm-"+version)
		require.NoError(t, os.Mkdir(path, 0o700))
		want = append(want, path)
	}
	assert.Equal(t, want, newestFirst(filepath.Join(dir, "rocm-*")))
}
