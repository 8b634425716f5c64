package symbol

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestKnownNamesWorksOnceWhileThereIsRoom(t *testing.T) {
	var known knownNames
	calls := 0
	upper := func(name string) string {
		calls++
		return strings.ToUpper(name)
	}
	require.Equal(t, "A", known.get("a", upper))
	require.Equal(t, "A", known.get("a", upper))
	require.Equal(t, 1, calls)

	tooLong := strings.Repeat("b", maxKnownBytes)
	require.Equal(t, strings.ToUpper(tooLong), known.get(tooLong, upper))
	require.Equal(t, strings.ToUpper(tooLong), known.get(tooLong, upper))
	require.Equal(t, 3, calls)
}
