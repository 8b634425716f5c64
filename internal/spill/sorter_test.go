package spill

import (
	"bytes"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

type record struct {
	key Key
	nth int
}

func recordKey(r *record) Key { return r.key }

func TestSortsStablyAtAnyBudget(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		s := New(NewBudget(rapid.SampledFrom([]int64{1, 4 << 10, 1 << 20}).Draw(t, "budget"), dir), recordKey)
		hi := rapid.OneOf(rapid.Uint64Range(0, 5), rapid.Uint64Range(1<<40, 1<<40+5000), rapid.Uint64())
		tailLen := rapid.OneOf(rapid.IntRange(0, 20), rapid.IntRange(0, 5000))
		var want []record
		var tails [][]byte
		for i := range rapid.IntRange(0, 400).Draw(t, "count") {
			r := record{Key{hi.Draw(t, "hi"), rapid.Uint64Range(0, 2).Draw(t, "lo")}, i}
			want, tails = append(want, r), append(tails, bytes.Repeat([]byte{byte(i)}, tailLen.Draw(t, "tail")))
			slot, tail := s.Add(len(tails[i]))
			*slot = r
			copy(tail, tails[i])
		}
		slices.SortStableFunc(want, func(a, b record) int { return a.key.compare(b.key) })
		for _, r := range want {
			got, tail := s.Next()
			require.Equal(t, &r, got)
			require.Equal(t, tails[r.nth], tail)
		}
		last, _ := s.Next()
		require.Nil(t, last)
		require.NoError(t, s.Close())
	})
}

func TestReportsAFolderThatItCannotUse(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "missing")
	s := New(NewBudget(1, dir), recordKey)
	for i := range 1000 {
		s.Put(record{nth: i})
	}
	first, _ := s.Next()
	require.Nil(t, first)
	require.ErrorContains(t, s.Close(), dir+": cannot keep a temporary file here: no such file or directory")
}
