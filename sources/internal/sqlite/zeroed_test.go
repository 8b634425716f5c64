package sqlite

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/convert/event"
)

// A zeroed sector is either harmless or noticed, and salvaging makes up no row.
func TestZeroedSectors(t *testing.T) {
	const rows, pageSize, sector = chunkRows + 500, 4096, 512
	whole, err := os.ReadFile(create(t, "PRAGMA page_size = 4096;"+numbers(rows)))
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "damaged.db")
	scan := func(open func(string) (*DB, error)) (values []int64, in event.Input, err error) {
		db, err := open(path)
		require.NoError(t, err)
		defer db.Close()
		err = db.ScanAll(&in, Rows("t", func(r *numberRow) { values = append(values, r.V) }))
		if err == nil {
			err = db.AccountForRest(&in, nil)
		}
		db.Account(&in)
		return values, in, err
	}
	// These are the table's root, its first leaf, and the last three, in which a second chunk begins.
	pages := len(whole) / pageSize
	for _, page := range []int{1, 2, pages - 3, pages - 2, pages - 1} {
		for at := page * pageSize; at < (page+1)*pageSize; at += sector {
			content := slices.Clone(whole)
			clear(content[at : at+sector])
			require.NoError(t, os.WriteFile(path, content, 0o600))
			values, _, err := scan(Open)
			if err == nil {
				require.Len(t, values, rows, "at %d", at)
				require.NotContains(t, values, int64(0), "at %d", at)
				continue
			}
			require.ErrorContains(t, err, "--salvage", "at %d", at)

			values, in, err := scan(Salvage)
			require.NoError(t, err, "at %d", at)
			require.NotEmpty(t, in.Losses, "at %d", at)
			require.NotContains(t, values, int64(0), "at %d", at)
			require.IsIncreasing(t, values, "at %d", at)
			if page > 1 {
				const mostInALeaf = 300
				require.GreaterOrEqual(t, len(values), rows-mostInALeaf, "at %d", at)
			}
		}
	}
}

func TestWhichColumnsAreTimes(t *testing.T) {
	for _, name := range []string{"start", "end", "startedat", "start_ns", "starttime", "ts", "timestamp", "rawtimestamp"} {
		require.True(t, timeColumn().MatchString(name), name)
	}
	for _, name := range []string{"rangestart", "vendorid", "timesourceid", "timestamptype", "counts"} {
		require.False(t, timeColumn().MatchString(name), name)
	}
}
