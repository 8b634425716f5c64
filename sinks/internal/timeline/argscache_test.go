package timeline

import (
	"encoding/hex"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/convert/event"
)

func TestArgsCacheGivesWhatEncodingWould(t *testing.T) {
	const lists = 20_000
	for distinct, mostEncoded := range map[int64]int{1: 1, 700: lists, lists: lists} {
		var cache ArgsCache
		var got, want []byte
		encoded := 0
		for i := range int64(lists) {
			var args event.Args
			args.Int(1, i%distinct)
			want = hex.AppendEncode(want, args)
			got = cache.Append(got, args, func(b []byte, args event.Args) []byte {
				encoded++
				return hex.AppendEncode(b, args)
			})
		}
		require.Equal(t, string(want), string(got))
		require.LessOrEqual(t, encoded, mostEncoded)
	}
}
