package sqlite

import (
	"encoding/binary"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/convert/event"
)

func TestSalvage(t *testing.T) {
	const rows, page = 3 * chunkRows, 4096
	whole, err := os.ReadFile(create(t, "PRAGMA page_size = 4096;"+numbers(rows)))
	require.NoError(t, err)
	// The schema and the table's root come first. The leaves follow in the order of their rows.
	const firstLeaf = 2
	pages := len(whole) / page
	rowsBefore := func(leaf int) (n int) {
		for i := firstLeaf; i < leaf; i++ {
			n += int(binary.BigEndian.Uint16(whole[i*page+3:]))
		}
		return n
	}
	require.Equal(t, rows, rowsBefore(pages))

	for _, c := range []struct {
		name     string
		from, to int // the pages that are lost
		isCut    bool
		refusal  string
	}{
		{name: "one page", from: 10, to: 11, refusal: "the database is damaged"},
		{name: "the first rows", from: firstLeaf, to: 5, refusal: "the database is damaged"},
		{name: "more than a chunk", from: 5, to: pages - 5, refusal: "the database is damaged"},
		{name: "the end", from: pages / 2, to: pages, isCut: true, refusal: "the database is cut short"},
	} {
		t.Run(c.name, func(t *testing.T) {
			content := slices.Clone(whole)
			clear(content[c.from*page : c.to*page])
			if c.isCut {
				content = content[:c.from*page]
			}
			path := t.TempDir() + "/damaged.db"
			require.NoError(t, os.WriteFile(path, content, 0o600))

			db, err := Open(path)
			if err == nil {
				_, err = scanNumbers(db)
				db.Close()
			}
			require.ErrorContains(t, err, c.refusal)
			require.ErrorContains(t, err, "--salvage")

			db, err = Salvage(path)
			require.NoError(t, err)
			defer db.Close()
			got, err := scanNumbers(db)
			require.NoError(t, err)
			require.Equal(t, slices.Delete(upTo(rows), rowsBefore(c.from), rowsBefore(c.to)), got)
			var in event.Input
			db.Account(&in)
			require.Len(t, in.Warnings, 1)
			require.Contains(t, in.Warnings[0], "rows are lost from t,")
		})
	}
}

func TestSalvageOfAWholeDatabaseLosesNothing(t *testing.T) {
	db, err := Salvage(create(t, numbers(2*chunkRows)))
	require.NoError(t, err)
	defer db.Close()
	got, err := scanNumbers(db)
	require.NoError(t, err)
	require.Equal(t, upTo(2*chunkRows), got)
	var in event.Input
	db.Account(&in)
	require.Zero(t, in)
}
