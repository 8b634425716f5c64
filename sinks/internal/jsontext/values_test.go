package jsontext

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestNumbersAreThoseOfStrconv(t *testing.T) {
	var got, want []byte
	for half := range uint64(10_000) { // the two halves of eight digits are worked out apart
		for _, v := range []uint64{half, half * 10_000, half*10_000 + 9_999, 1e8 + half, 1e16 + half*10_001} {
			got, want = AppendUint(append(got, ' '), v), strconv.AppendUint(append(want, ' '), v, 10)
		}
	}
	require.Equal(t, string(want), string(got))
	rapid.Check(t, func(t *rapid.T) {
		signed, unsigned := rapid.Int64().Draw(t, "signed"), rapid.Uint64().Draw(t, "unsigned")
		require.Equal(t, strconv.FormatInt(signed, 10), string(AppendInt(nil, signed)))
		require.Equal(t, strconv.FormatUint(unsigned, 10), string(AppendUint(nil, unsigned)))
	})
}
