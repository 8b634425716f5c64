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
		var list List[record]
		viaList := rapid.Bool().Draw(t, "via a list")
		for i := range rapid.IntRange(0, 400).Draw(t, "count") {
			r := record{Key{hi.Draw(t, "hi"), rapid.Uint64Range(0, 2).Draw(t, "lo")}, i}
			want, tails = append(want, r), append(tails, bytes.Repeat([]byte{byte(i)}, tailLen.Draw(t, "tail")))
			add := s.Add
			if viaList {
				add = list.Add
			}
			slot, tail := add(len(tails[i]))
			*slot = r
			copy(tail, tails[i])
		}
		s.AddAll(&list)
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

func TestMergesShiftedPartsAnyNumberOfTimes(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		memory := rapid.SampledFrom([]int64{1, 8 << 10, 1 << 20}).Draw(t, "budget")
		budget := NewBudget(memory, dir)
		type placed struct {
			record
			part int
		}
		var parts []Part[record]
		var want []placed
		for part := range rapid.IntRange(1, 5).Draw(t, "parts") {
			s := New(budget, recordKey)
			parts = append(parts, Part[record]{Sorter: s, Shift: rapid.Int64Range(-20, 20).Draw(t, "shift")})
			for i := range rapid.IntRange(0, 200).Draw(t, "count") {
				r := record{key: Key{Hi: Signed(rapid.Int64Range(-30, 30).Draw(t, "time"))}, nth: i}
				slot, tail := s.Add(40)
				*slot, tail[0] = r, byte(i)
				s.Trim(tail, 1)
				want = append(want, placed{record: r, part: part})
			}
		}
		shifted := func(p placed) int64 { return Unsigned(p.key.Hi) + parts[p.part].Shift }
		slices.SortStableFunc(want, func(a, b placed) int { return int(shifted(a) - shifted(b)) })
		for range 2 {
			var got []placed
			pass := Merge(parts...)
			for r, tail, part := pass.Next(); r != nil; r, tail, part = pass.Next() {
				require.Equal(t, []byte{byte(r.nth)}, tail)
				got = append(got, placed{record: *r, part: part})
			}
			require.NoError(t, pass.Err())
			require.Equal(t, want, got)
		}
		for _, part := range parts {
			require.NoError(t, part.Sorter.Close())
		}
		require.Equal(t, memory, budget.room, "closing gives all room back")
		require.Nil(t, budget.file.file)
	})
}

func TestARunThatWasReadMakesRoomInTheFile(t *testing.T) {
	budget := NewBudget(1, t.TempDir())
	first, second := New(budget, recordKey), New(budget, recordKey)
	defer first.Close()
	defer second.Close()
	for i := range 10_000 {
		first.Put(record{nth: i})
	}
	first.Flush()
	size := budget.file.end
	for r, _ := first.Next(); r != nil; r, _ = first.Next() {
		second.Put(*r)
	}
	second.Flush()
	require.LessOrEqual(t, budget.file.end, size+2*budget.file.slotSize)
}

func TestKeepsALongRecordInMemoryIfThereIsRoom(t *testing.T) {
	s := New(NewBudget(64<<20, filepath.Join(t.TempDir(), "missing")), recordKey)
	s.Add(3 * runSize)
	_, tail := s.Next()
	require.Len(t, tail, 3*runSize)
	require.NoError(t, s.Close())
}

func TestRefusesATypeWithPointers(t *testing.T) {
	type named struct {
		time  int64
		inner [1]struct{ name string }
	}
	require.PanicsWithValue(t, "spill: cannot sort values of type spill.named, which holds pointers", func() {
		New(NewBudget(1, ""), func(n *named) Key { return Key{Hi: uint64(n.time), Lo: uint64(len(n.inner[0].name))} })
	})
}

func TestAPanicOfTheKeyReachesTheCaller(t *testing.T) {
	s := New(NewBudget(1, t.TempDir()), func(*record) Key { panic("planted") })
	s.Put(record{})
	require.Panics(t, s.Flush)
	require.NoError(t, s.Close())
}
