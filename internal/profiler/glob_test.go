package profiler

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnEscapedPathMatchesOnlyItself(t *testing.T) {
	for path, other := range map[string]string{"a*": "ab", "a?": "ab", "a[b]": "ab", `a\b`: "ab", "a/[b": "a/b"} {
		path = filepath.FromSlash(path)
		isMatch, err := filepath.Match(escapeGlob(path), path)
		require.NoError(t, err)
		assert.True(t, isMatch, path)
		isMatch, err = filepath.Match(escapeGlob(path), filepath.FromSlash(other))
		require.NoError(t, err)
		assert.False(t, isMatch, path)
	}
}
