package main

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestGarbagePercent(t *testing.T) {
	const mebibyte = 1 << 20
	for name, c := range map[string]struct {
		live, withPointers uint64
		want               int
	}{
		"an empty heap":         {want: 50},
		"a small heap":          {live: 64 * mebibyte, withPointers: 2 * mebibyte, want: 25},
		"a full budget":         {live: 160 * mebibyte, withPointers: 4 * mebibyte, want: 10},
		"a large budget":        {live: 8192 * mebibyte, withPointers: 4 * mebibyte, want: 10},
		"a heap of many tables": {live: 400 * mebibyte, withPointers: 200 * mebibyte, want: 25},
	} {
		require.Equal(t, c.want, garbagePercent(c.live, c.withPointers), name)
	}
}
