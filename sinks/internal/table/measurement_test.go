package table

import (
	"math/big"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMeasurement(t *testing.T) {
	for _, c := range []struct{ number, exact, readable string }{
		{number: "-0", exact: "0", readable: "0"},
		{number: "-123456", exact: "-123456", readable: "-123,456"},
		{number: "36893488147419103229", exact: "36893488147419103229", readable: "36,893,488,147,419,103,229"},
		{number: "9007199254740993.5", exact: "9007199254740993.500", readable: "9,007,199,254,740,994"},
		{number: "12345.75", exact: "12345.75", readable: "12,346"},
		{number: "10.736119", exact: "10.736119", readable: "10.74"},
		{number: "0.000000125", exact: "1.25e-07", readable: "1.25e-07"},
	} {
		x, _, err := big.ParseFloat(c.number, 10, 128, big.ToNearestEven)
		require.NoError(t, err)
		assert.Equal(t, c.exact, Measurement(x).exact(Measured))
		assert.Equal(t, c.readable, Measurement(x).readable(Measured, false))
	}
	assert.True(t, Measurement(nil).IsEmpty())
}
