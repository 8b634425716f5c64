package sqlite

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// compareWithSQLite reads a chunk of table t from its pages, and reports whether that is
// possible. If so, the rows must be those that SQLite gives.
func compareWithSQLite(t *testing.T, db *DB, first int64) (isPlain bool) {
	t.Helper()
	tree := openTree[everyType](db, "t", filter{})
	defer tree.close()
	var pages treeReader[everyType]
	if tree == nil || !pages.read(tree, rowIDRange{First: first, Last: chunkEnd(first)}) {
		return false
	}
	var want, got []string
	require.NoError(t, ScanIDs(db, "t", first, chunkEnd(first), func(r *everyType) { want = append(want, r.String()) }))
	for i := range pages.rows {
		got = append(got, pages.rows[i].String())
	}
	require.True(t, slices.Equal(want, got), "from SQLite: %.200q\nfrom the pages: %.200q", want[:min(len(want), 20)], got[:min(len(got), 20)])
	return true
}

func TestPagesGiveTheValuesThatSQLiteGives(t *testing.T) {
	values := []string{"NULL", "0", "1", "2.5", "3.0", "-0.0", "1e300", "''", "'12'", "x'00ff'", "'" + strings.Repeat("long", 30) + "'"}
	for bits := 7; bits < 64; bits += 8 {
		values = append(values, fmt.Sprint(int64(1)<<bits-1), fmt.Sprint(int64(-1)<<bits))
	}
	var plain, all int
	for _, declared := range []string{"", "INTEGER", "REAL", "TEXT"} {
		for _, column := range []string{"int", "text", "real", "maybeInt", "maybeReal"} {
			script := fmt.Sprintf("CREATE TABLE t (before, %s %s, behind);", column, declared)
			for i, v := range values {
				script += fmt.Sprintf("INSERT INTO t (_rowid_, before, %s, behind) VALUES (%d, 'x', %s, -1);", column, i*chunkRows, v)
			}
			db := openScript(t, script)
			for i := range values {
				all++
				if compareWithSQLite(t, db, int64(i*chunkRows)) {
					plain++
				}
			}
		}
	}
	require.Greater(t, plain, all/2)
}

func TestWhichTablesAreReadFromTheirPages(t *testing.T) {
	const row = "INSERT INTO t (int, text) VALUES (7, 'a');"
	for _, c := range []struct {
		name, script string
		isPlain      bool
	}{
		{name: "an alias of the row id", script: "CREATE TABLE t (text, int INTEGER PRIMARY KEY);" + row, isPlain: true},
		{name: "a descending key is no alias", script: "CREATE TABLE t (text, int INTEGER PRIMARY KEY DESC);" + row, isPlain: true},
		{name: "nor is a key of another type", script: "CREATE TABLE t (text, int INT PRIMARY KEY);" + row, isPlain: true},
		{name: "nor a key of two columns", script: "CREATE TABLE t (text, int INTEGER, PRIMARY KEY (int, text));" + row, isPlain: true},
		{name: "the largest pages", script: "PRAGMA page_size = 65536; CREATE TABLE t (text, int);" + row, isPlain: true},
		{name: "a column added later", script: "CREATE TABLE t (text, int);" + row + "ALTER TABLE t ADD real DEFAULT 5"},
		{name: "a computed column", script: "CREATE TABLE t (twice AS (2 * int), text, int);" + row},
		{name: "a column that hides the row id", script: "CREATE TABLE t (text, int, _rowid_);" + row},
		{name: "no row id", script: "CREATE TABLE t (text, int PRIMARY KEY) WITHOUT ROWID;" + row},
		{name: "UTF-16", script: "PRAGMA encoding = 'UTF-16'; CREATE TABLE t (text, int);" + row},
		{name: "the longest whole row", script: "PRAGMA page_size = 512; CREATE TABLE t (text); INSERT INTO t VALUES (zeroblob(474))", isPlain: true},
		{name: "an overflowing row", script: "PRAGMA page_size = 512; CREATE TABLE t (text); INSERT INTO t VALUES (zeroblob(475))"},
	} {
		t.Run(c.name, func(t *testing.T) { require.Equal(t, c.isPlain, compareWithSQLite(t, openScript(t, c.script), 1)) })
	}
}

// deepTree is a script for a table of three levels, whose pages are not in order in the file.
const deepTree = `PRAGMA page_size = 512; CREATE TABLE t (int INTEGER PRIMARY KEY, text, maybeInt, real REAL);
	WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 6000)
	INSERT INTO t SELECT i * 7919 % 9001 - 100, 'row ' || i, nullif(i * i, 9), i / 4.0 FROM n;
	DELETE FROM t WHERE int % 5 = 0`

func TestChunksOfADeepTree(t *testing.T) {
	db := openScript(t, deepTree)
	for _, first := range []int64{math.MinInt64, -100, 1, 777, chunkRows + 1, 8900, math.MaxInt64} {
		require.True(t, compareWithSQLite(t, db, first), first)
	}
}

// Whatever is taken from damaged pages, SQLite would have given too.
func TestDamagedPagesAreLeftToSQLite(t *testing.T) {
	const trials, schemaBytes = 200, 512
	whole, err := os.ReadFile(create(t, deepTree+" OR int > 400; VACUUM"))
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "damaged.db")
	random := rand.New(rand.NewPCG(1, 2))
	plain := 0
	for range trials {
		content := slices.Clone(whole)
		content[schemaBytes+random.IntN(len(content)-schemaBytes)] = byte(random.Uint32())
		require.NoError(t, os.WriteFile(path, content, 0o600))
		db, err := Open(path)
		require.NoError(t, err)
		if compareWithSQLite(t, db, -100) {
			plain++
		}
		db.Close()
	}
	require.Greater(t, plain, trials/10)
	require.Less(t, plain, trials*9/10)
}

// FuzzPages overwrites a part of a table. Only tables of thousands of rows are read from their
// pages in a conversion, so the fuzzers of whole files do not come here.
func FuzzPages(f *testing.F) {
	whole, err := os.ReadFile(create(f, deepTree+" OR int > 400; VACUUM"))
	require.NoError(f, err)
	f.Add(uint16(0), []byte{})
	f.Add(uint16(1000), []byte{0x81, 0})
	f.Fuzz(func(t *testing.T, offset uint16, patch []byte) {
		const schemaBytes = 512
		content := slices.Clone(whole)
		copy(content[schemaBytes+int(offset)%(len(content)-schemaBytes):], patch)
		path := filepath.Join(t.TempDir(), "patched.db")
		require.NoError(t, os.WriteFile(path, content, 0o600))
		db, err := Open(path)
		require.NoError(t, err)
		defer db.Close()
		isPlain := compareWithSQLite(t, db, -100)
		require.True(t, isPlain || len(patch) > 0, "a sound table is read from its pages")
	})
}
