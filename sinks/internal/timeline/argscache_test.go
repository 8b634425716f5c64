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
			args.Triple(1, 1<<40, 1<<40, i%distinct)
			want = hex.AppendEncode(want, args)
			got = cache.Append(got, event.Kernel, args, func(b []byte, args event.Args) []byte {
				encoded++
				return hex.AppendEncode(b, args)
			})
		}
		require.Equal(t, string(want), string(got))
		require.LessOrEqual(t, encoded, mostEncoded)
	}
}

func TestArgsCacheServesOneKindWhileItRestsForAnother(t *testing.T) {
	var cache ArgsCache
	encoded := map[event.Kind]int{}
	add := func(kind event.Kind, value int64) {
		var args event.Args
		args.Triple(1, 1<<40, 1<<40, value)
		cache.Append(nil, kind, args, func(b []byte, _ event.Args) []byte {
			encoded[kind]++
			return b
		})
	}
	for i := range int64(5000) {
		add(event.API, 2*i+1)
		add(event.API, 2*i+2)
		add(event.Kernel, 0)
	}
	require.Equal(t, 10_000, encoded[event.API])
	require.Less(t, encoded[event.Kernel], 50) // a call's list may take its place before the rest begins
}
