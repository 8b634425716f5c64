package lazy

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAPatternIsCompiledOnce(t *testing.T) {
	digits := Regexp(`\d+`)
	require.Equal(t, "12", digits().FindString("a12"))
	require.Same(t, digits(), digits())
}

func TestAWrongPatternFailsTheTestsThatNeverUseIt(t *testing.T) {
	require.Panics(t, func() { Regexp(`(`) })
}
