package lazy

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAPatternIsCompiledOnce(t *testing.T) {
	digits := Regexp(`\d+`)
	first := digits()
	require.Equal(t, "12", first.FindString("a12"))
	require.Same(t, first, digits())
}

func TestAWrongPatternFailsTheTestsThatNeverUseIt(t *testing.T) {
	require.Panics(t, func() { Regexp(`(`) })
}
