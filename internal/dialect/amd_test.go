package dialect

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/convert/event"
)

func TestExtraColumnsSurviveAsAnArgument(t *testing.T) {
	const key, absent, wrong = 1, 2, 3
	var args event.Args
	ExtraColumns{0, -1, 1<<62 + 1}.AppendTo(&args, key)
	ExtraColumns{}.AppendTo(&args, absent)
	args.JSON(wrong, []byte(`["a"]`))

	var arg event.Arg
	require.True(t, args.Find(key, &arg))
	assert.Equal(t, "[0,-1,4611686018427387905]", string(arg.Text))
	var got ExtraColumns
	require.NoError(t, got.Read(args, key))
	assert.Equal(t, ExtraColumns{0, -1, 1<<62 + 1}, got)
	require.NoError(t, got.Read(args, absent))
	assert.Empty(t, got)
	assert.ErrorContains(t, got.Read(args, wrong), "not a list of integers")
}

func TestALabelLosesItsLineToAnInstruction(t *testing.T) {
	code := []event.CodeRow{
		{Line: 0, IsLabel: true}, {Line: 0, IsLabel: true},
		{Line: 1, IsLabel: true}, {Line: 1},
		{Line: 2}, {Line: 2}, {Line: 2, IsLabel: true},
	}
	assert.Equal(t, map[int64]int{0: 0, 1: 3, 2: 5}, RowsByLine(code))
}
