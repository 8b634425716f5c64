package sqlite

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/convert/event"
)

// create returns the path of a new database that a script has filled.
func create(t testing.TB, script string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "test.db")
	require.NoError(t, os.WriteFile(path, nil, 0o600))
	uri, err := fileURI(path)
	require.NoError(t, err)
	c, err := connect(uri, true)
	require.NoError(t, err)
	defer c.close()
	require.NoError(t, c.exec("PRAGMA synchronous = OFF; "+script))
	return path
}

func openScript(t *testing.T, script string) *DB {
	t.Helper()
	db, err := Open(create(t, script))
	require.NoError(t, err)
	t.Cleanup(db.Close)
	return db
}

// numbers returns a script for a table t with the ids 1 to n, each in its column v.
func numbers(n int) string {
	return fmt.Sprintf(`CREATE TABLE t (v, padding);
		WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d)
		INSERT INTO t SELECT i, 'row ' || i FROM n;`, n)
}

type numberRow struct{ V int64 }

func scanNumbers(db *DB) (values []int64, err error) {
	err = Scan(db, "t", func(r *numberRow) { values = append(values, r.V) })
	return values, err
}

func upTo(n int) (values []int64) {
	for i := range n {
		values = append(values, int64(i+1))
	}
	return values
}

type innerColumns struct {
	Text []byte
	Real float64
}

type everyType struct {
	Int int64 `sql:"int|old_int"`
	innerColumns
	MaybeInt  NullInt
	MaybeReal NullFloat
}

func (r *everyType) String() string {
	maybeInt := "null"
	if r.MaybeInt != Null {
		maybeInt = fmt.Sprint(int64(r.MaybeInt))
	}
	return fmt.Sprintf("%d %q %v %s %v", r.Int, r.Text, r.Real, maybeInt, r.MaybeReal)
}

func TestColumnsAreReadByName(t *testing.T) {
	const all, nulls = "int, text, real, maybeInt, maybeReal", `0 "" 0 null NaN`
	for _, c := range []struct{ name, columns, values, want string }{
		{name: "in order", columns: all, values: "1, 'a', 2.5, 3, 4.5", want: `1 "a" 2.5 3 4.5`},
		{name: "in any order and case", columns: "MAYBEREAL, x, Text, maybeint, INT, real", values: "4.5, 9, 'a', 3, 1, 2.5", want: `1 "a" 2.5 3 4.5`},
		{name: "by a second name", columns: "old_int", values: "7", want: `7 "" 0 null NaN`},
		{name: "the first name wins", columns: "old_int, int", values: "7, 8", want: `8 "" 0 null NaN`},
		{name: "NULL", columns: all, values: "NULL, NULL, NULL, NULL, NULL", want: nulls},
		{name: "all absent", columns: "other", values: "5", want: nulls},
		{name: "zero is not NULL", columns: all, values: "0, '', 0, 0, 0", want: `0 "" 0 0 0`},
		{name: "other types", columns: all, values: "'12', x'00ff', 2, 'text', 4", want: `12 "\x00\xff" 2 null 4`},
		{name: "the extremes", columns: "int, maybeInt", values: "-9223372036854775808, 9223372036854775807",
			want: `-9223372036854775808 "" 0 9223372036854775807 NaN`},
		{name: "an alias of the row id", columns: "int INTEGER PRIMARY KEY, text", values: "42, 'a'", want: `42 "a" 0 null NaN`},
		{name: "a computed column is not run", columns: "real, int AS (real * 2)", values: "3", want: `0 "" 3 null NaN`},
	} {
		t.Run(c.name, func(t *testing.T) {
			db := openScript(t, fmt.Sprintf("CREATE TABLE t (%s); INSERT INTO t VALUES (%s)", c.columns, c.values))
			var got []string
			require.NoError(t, Scan(db, "T", func(r *everyType) { got = append(got, r.String()) }))
			require.Equal(t, []string{c.want}, got)
		})
	}
}

func TestTheSameColumnsIntoAnotherStruct(t *testing.T) {
	db := openScript(t, "CREATE TABLE t (a, b); INSERT INTO t VALUES (1, 2)")
	c, err := db.take()
	require.NoError(t, err)
	defer db.give(c)
	type forward struct{ A, B int64 }
	type backward struct{ B, A int64 }

	q, err := rowQuery[forward](db, "t", filter{})
	require.NoError(t, err)
	forwards, err := read[forward](c, q, 1, 1, 1)
	require.NoError(t, err)
	require.Equal(t, []forward{{A: 1, B: 2}}, forwards)

	q, err = rowQuery[backward](db, "t", filter{})
	require.NoError(t, err)
	backwards, err := read[backward](c, q, 1, 1, 1)
	require.NoError(t, err)
	require.Equal(t, []backward{{A: 1, B: 2}}, backwards)
}

func TestRowsComeInOrderAcrossChunks(t *testing.T) {
	for _, n := range []int{1, chunkRows - 1, chunkRows, chunkRows + 1, 9*chunkRows + 7} {
		t.Run(fmt.Sprint(n), func(t *testing.T) {
			db := openScript(t, numbers(n))
			var done, total int64
			db.Expect("t", "absent")
			db.Progress = func(d, t int64) error {
				done, total = d, t
				return nil
			}
			var got []int64
			wrongTexts := 0
			require.NoError(t, Scan(db, "t", func(r *struct {
				Padding []byte
				V       int64
			}) {
				got = append(got, r.V)
				if string(r.Padding) != fmt.Sprint("row ", r.V) {
					wrongTexts++
				}
			}))
			require.Equal(t, upTo(n), got)
			require.Zero(t, wrongTexts)
			require.EqualValues(t, n, done)
			require.EqualValues(t, n, total)
			require.LessOrEqual(t, len(db.idle), maxIdle)
		})
	}
}

func TestGapsInRowIDs(t *testing.T) {
	for name, ids := range map[string][]int64{
		"no rows":          nil,
		"negative":         {-5000, -1, 0, 1},
		"at chunk borders": {1, chunkRows, chunkRows + 1, 3 * chunkRows},
		"vast":             {1, 1 << 40, 1 << 60},
		"the extremes":     {math.MinInt64, 0, math.MaxInt64 - 1, math.MaxInt64},
	} {
		script := "CREATE TABLE t (v INTEGER PRIMARY KEY);"
		for _, id := range ids {
			script += fmt.Sprintf("INSERT INTO t VALUES (%d);", id)
		}
		for mode, open := range map[string]func(string) (*DB, error){"plain": Open, "salvage": Salvage} {
			t.Run(name+"/"+mode, func(t *testing.T) {
				db, err := open(create(t, script))
				require.NoError(t, err)
				defer db.Close()
				got, err := scanNumbers(db)
				require.NoError(t, err)
				require.Equal(t, ids, got)
			})
		}
	}
}

func TestProgressEndsAScan(t *testing.T) {
	db := openScript(t, numbers(5*chunkRows))
	errStop := errors.New("stop")
	db.Progress = func(_, _ int64) error { return errStop }
	got, err := scanNumbers(db)
	require.ErrorIs(t, err, errStop)
	require.Equal(t, upTo(chunkRows), got)
}

func TestAPanicInARowReachesTheCaller(t *testing.T) {
	for _, n := range []int{1, 5 * chunkRows} {
		db := openScript(t, numbers(n))
		require.Panics(t, func() { _ = Scan(db, "t", func(*numberRow) { panic("planted") }) })
		require.NotEmpty(t, db.idle, "the connections are given back")
	}
}

func TestWhere(t *testing.T) {
	db := openScript(t, numbers(2*chunkRows))
	var got []int64
	rows := Rows("t", func(r *numberRow) { got = append(got, r.V) })
	require.NoError(t, db.ScanAll(&event.Input{}, rows.Where("V", "IN (2, 5000)"), rows.Where("absent", "= 1")))
	require.Equal(t, []int64{2, 5000}, got)
}

func TestEveryRowIsAccountedFor(t *testing.T) {
	db := openScript(t, `
		CREATE TABLE no_end (start); INSERT INTO no_end VALUES (1), (2);
		CREATE TABLE timed (start); INSERT INTO timed VALUES (1), (2), (3);
		CREATE TABLE known (timestamp); INSERT INTO known VALUES (1);
		CREATE TABLE untimed (name); INSERT INTO untimed VALUES ('a');
		CREATE TABLE blank (start);
		CREATE VIEW derived AS SELECT * FROM timed`)
	unexpected := func(*Span) { t.Error("a row was read") }
	var got, want event.Input
	require.NoError(t, db.ScanAll(&got, Rows("no_end", unexpected), Rows("absent", unexpected), Rows("derived", unexpected)))
	require.NoError(t, db.AccountForRest(&got, func(table string) bool { return table == "known" }))

	want.Lose("rows of table no_end, which has no column End", 2)
	want.Skip("known", 1)
	want.Lose("rows of the unknown table timed", 3)
	want.Skip("untimed", 1)
	require.Equal(t, want, got)
}
