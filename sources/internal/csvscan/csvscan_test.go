package csvscan

import (
	"errors"
	"fmt"
	"io"
	"math"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/internal/fault"
)

var testDialect = &Dialect{Writer: "kettle", HeaderWithin: 3, FreeText: []string{"name"}, IsHeader: func(h *Header) bool { return h.Has("name", "start_time") }}

// A testRow is a row of the columns Name and Start Time.
type testRow struct {
	name  string
	start int64
}

// readOneByOne returns a table's rows and its fault by way of Next.
func readOneByOne(table *Table) (rows []testRow, err error) {
	for table.Next() {
		row := testRow{name: string(table.Text(table.Column("name"))), start: table.Int(table.Column("start_time"))}
		if table.Err() == nil {
			rows = append(rows, row)
		}
	}
	return rows, table.Err()
}

// readInChunks does the same by way of ReadRows. It keeps the cells until they are used.
func readInChunks(table *Table) (rows []testRow, err error) {
	type parsed struct {
		name  []byte
		start int64
	}
	name, start := table.Column("name"), table.Column("start_time")
	err = ReadRows(table, func(r *Row, p *parsed) { *p = parsed{name: r.Text(name), start: r.Int(start)} }, func(batch []parsed) error {
		for _, p := range batch {
			rows = append(rows, testRow{name: string(p.name), start: p.start})
		}
		return nil
	})
	return rows, err
}

const header = "\"Name\",\"Start Time\"\n"

var rowCases = []struct {
	name, text string
	rows       []testRow
	err        string
}{
	{name: "plain", text: header + "\"a\",1\nb,22", rows: []testRow{{"a", 1}, {"b", 22}}},
	{name: "title, semicolons and CRLF", text: "A title\r\n\r\nname;start time;\r\n\"a;b\"; 1 ;\r\n", rows: []testRow{{"a;b", 1}}},
	{name: "CR alone", text: "name\tstart_time\ra\t1\rb\t2\r", rows: []testRow{{"a", 1}, {"b", 2}}},
	{name: "empty rows and a second header", text: header + "a,1\n\n , \n" + header + "b,\n", rows: []testRow{{"a", 1}, {"b", Absent}}},
	{name: "doubled quotes", text: header + `"say ""hi"", twice",1` + "\n" + `"x""y",2`, rows: []testRow{{`say "hi", twice`, 1}, {`x"y`, 2}}},
	{name: "bare quotes", text: header + `"say "hi"",1` + "\n" + `"a"b",2`, rows: []testRow{{`say "hi"`, 1}, {`a"b`, 2}}},
	{
		name: "lines in a cell that look like records",
		text: header + "a,1\n\"one\nfake,7\nfake,8\nbad,x\nend\",2\n\"two\r\n\"\"fake\"\" 1,9\r\nend\",3\nb,4\n",
		rows: []testRow{{"a", 1}, {"one\nfake,7\nfake,8\nbad,x\nend", 2}, {"two\n\"fake\" 1,9\nend", 3}, {"b", 4}},
	},
	{
		name: "a cell's last line that seems to open a quote",
		text: header + "\"one\n\",1\nb,2\n\"c\",3\n",
		rows: []testRow{{"one\n", 1}, {"b", 2}, {"c", 3}},
	},
	{
		name: "a short row", text: header + "\"a\nb\",1\n\nc\nd,2\n", rows: []testRow{{"a\nb", 1}},
		err: "line 5 has 1 cell where the header has 2; is the file cut short or edited?",
	},
	{
		name: "a long row", text: header + "a,1,\nb,2,3\n", rows: []testRow{{"a", 1}},
		err: "line 3 has 3 cells where the header has 2; is the file cut short or edited?",
	},
	{
		name: "no number", text: header + "a,1\nb,soon\nc,later\n", rows: []testRow{{"a", 1}},
		err: `line 3 has "soon" where a whole number belongs`,
	},
	{
		name: "cut in a quote", text: header + "a,1\n\"b\nc,2\n", rows: []testRow{{"a", 1}},
		err: "line 3 has a quote that never closes, as if the file is cut short",
	},
	{
		name: "a quote that closes too late", text: header + "\"a" + strings.Repeat("\n", maxRecordLines+2) + "b\",1\n",
		err: "line 2 has a quote that never closes, as if the file is cut short",
	},
	{name: "a separator between quotes", text: header + `"pair ("x","y")",1` + "\n" + `"a",b",2`, rows: []testRow{{`pair ("x","y")`, 1}, {`a",b`, 2}}},
	{name: "blank lines in a cell", text: header + "\"a\n\n\nb\",1\n", rows: []testRow{{"a\n\n\nb", 1}}},
	{
		name: "inner lines that seem to close the cell", text: header + "\"say \"hi\"\nx\",y,z\nend\",1\n\"b\",2\n",
		rows: []testRow{{"say \"hi\"\nx\",y,z\nend", 1}, {"b", 2}},
	},
	{
		name: "many lines with quotes", text: header + `"` + strings.Repeat("a \"b\" c\n", 2*maxTries) + "\",1\n",
		rows: []testRow{{strings.Repeat("a \"b\" c\n", 2*maxTries), 1}},
	},
	{
		name: "a short row does not swallow the next", text: header + "\"a\"\n\"b\",2\n",
		err: "line 2 has 1 cell where the header has 2; is the file cut short or edited?",
	},
	{
		name: "an open quote does not swallow the next row", text: header + "\"a\n\"b\",2\n",
		err: "line 2 has a quote that never closes, as if the file is cut short",
	},
	{name: "NULs in a name", text: header + "a,1\n\"b\x00\x00c\",2\n", rows: []testRow{{"a", 1}}, err: "line 3 " + nulFault},
	{name: "a lone NUL", text: header + "a\x00,1\n", rows: []testRow{{"a\x00", 1}}},
	{name: "NULs at the end", text: header + "a,1\n\x00\x00", rows: []testRow{{"a", 1}}, err: "line 3 " + nulFault},
	{name: "NULs above the header", text: "\x00\x00\n" + header + "a,1\n", err: "line 1 " + nulFault},
	{name: "cut at the header", text: strings.TrimSpace(header), err: "line 1 is the header and has no end, as if the file is cut short"},
	{name: "a header that comes too late", text: "\n\n\n" + header + "a,1\n"},
}

func TestRowsDependOnNeitherChunksNorThreads(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	const firstSize = 20 // holds the first line's break
	for _, c := range rowCases {
		t.Run(c.name, func(t *testing.T) {
			check := func(rows []testRow, err error) {
				t.Helper()
				require.Equal(t, c.rows, rows)
				if c.err == "" {
					require.NoError(t, err)
					return
				}
				require.EqualError(t, err, c.err)
				require.True(t, fault.IsBroken(err))
			}
			for _, threads := range []int{1, 2, 16} {
				runtime.GOMAXPROCS(threads)
				for _, size := range []int{1, 2, 3, 5, 8, 13, 21, 34, chunkSize} {
					check(readOneByOne(open(strings.NewReader(c.text), testDialect, firstSize, size)))
					check(readInChunks(open(strings.NewReader(c.text), testDialect, firstSize, size)))
				}
			}
		})
	}
}

func TestSalvageResumesAtTheNextRecord(t *testing.T) {
	const text = header + "\"a\",1\n\"short\"\n\"b\",2\n\"c\",soon\n\"open\n\"d\",3\n\"e\x00\x00\",9\n\"f\",\"g\",4\nh,5,6\n\"i\nj\",7\n\"cut"
	for _, size := range []int{1, 3, 8, 21, chunkSize} {
		for _, read := range []func(*Table) ([]testRow, error){readOneByOne, readInChunks} {
			table := open(strings.NewReader(text), testDialect, len(header), size)
			table.Salvage()
			rows, err := read(table)
			require.NoError(t, err)
			assert.Equal(t, []testRow{{"a", 1}, {"b", 2}, {"d", 3}, {`f","g`, 4}, {"i\nj", 7}}, rows)
			assert.Equal(t, Damage{Repaired: 1, Dropped: 6, FirstFault: fault.Broken("line 3 " + table.widthFault(1))}, table.Damage())
		}
	}
}

func FuzzChunksGiveTheSameRows(f *testing.F) {
	for _, c := range rowCases {
		f.Add(strings.TrimPrefix(c.text, header), uint8(3))
	}
	f.Fuzz(func(t *testing.T, body string, size uint8) {
		whole, chunked := Open(strings.NewReader(header+body), testDialect), open(strings.NewReader(header+body), testDialect, len(header), int(size)+1)
		if size%2 == 0 {
			whole.Salvage()
			chunked.Salvage()
		}
		want, wantErr := readOneByOne(whole)
		got, err := readInChunks(chunked)
		require.Equal(t, want, got)
		require.Equal(t, wantErr, err)
		require.Equal(t, whole.Damage(), chunked.Damage())
	})
}

func TestAFailedReadKeepsTheWholeLinesBeforeIt(t *testing.T) {
	failure := errors.New("the disk is gone")
	for _, size := range []int{4, chunkSize} {
		source := io.MultiReader(strings.NewReader(header+"a,1\nb,2\nc,3"), iotest.ErrReader(failure))
		rows, err := readInChunks(open(source, testDialect, size, size))
		assert.Equal(t, []testRow{{"a", 1}, {"b", 2}}, rows)
		require.ErrorIs(t, err, failure)
	}
}

func TestAnErrorOfUseEndsTheReading(t *testing.T) {
	stop := errors.New("enough")
	table := open(strings.NewReader(header+strings.Repeat("a,1\n", 1000)), testDialect, len(header), 8)
	batches := 0
	err := ReadRows(table, func(*Row, *int) {}, func([]int) error {
		batches++
		if batches == 3 {
			return stop
		}
		return nil
	})
	require.ErrorIs(t, err, stop)
	assert.Equal(t, 3, batches)
}

// secondCell returns a table that stands at a row whose second cell is text.
func secondCell(t *testing.T, text string) *Table {
	t.Helper()
	table := Open(strings.NewReader("name;start time\na;"+text), testDialect)
	require.True(t, table.Next())
	return table
}

func TestInt(t *testing.T) {
	cases := map[string]int64{
		"0": 0, "007": 7, `"42"`: 42, `" 42 "`: 42, "-5": -5, "0x1f": 31, "": Absent,
		"18446744073709551614": -2, "1,234,567": 1234567, "1.234": 1234, "1'234": 1234, "12,00": 12,
	}
	const digits = "1234567890987654321"
	for n := 1; n <= len(digits); n++ {
		cases[digits[:n]], _ = strconv.ParseInt(digits[:n], 10, 64)
	}
	for text, want := range cases {
		table := secondCell(t, text)
		assert.Equal(t, want, table.Int(1), text)
		require.NoError(t, table.Err(), text)
	}
	for _, text := range []string{"1.5", "1234567:", "1234/5678", "123456é78", "99999999999999999999"} {
		table := secondCell(t, text)
		table.Int(1)
		require.EqualError(t, table.Err(), fmt.Sprintf("line 2 has %q where a whole number belongs", text))
	}
}

func TestARoundedNumberCannotBeSalvaged(t *testing.T) {
	table := secondCell(t, "1.75E+18")
	table.Int(1)
	require.EqualError(t, table.Err(), "line 2 has the number 1.75E+18, which a spreadsheet has rounded; convert the file that kettle wrote")
	assert.False(t, fault.IsBroken(table.Err()))
}

func TestFloat(t *testing.T) {
	for text, want := range map[string]float64{"16384": 16384, "2.5e+01": 25, "2,5": 2.5, "1.234,5": 1234.5} {
		table := secondCell(t, text)
		assert.Equal(t, want, table.Float(1), text)
		require.NoError(t, table.Err(), text)
	}
	assert.True(t, math.IsNaN(secondCell(t, "-nan").Float(1)))
}

func TestMayBeCut(t *testing.T) {
	assert.True(t, secondCell(t, "12").MayBeCut(1))
	assert.False(t, secondCell(t, "12").MayBeCut(0))
	assert.False(t, secondCell(t, "12\n").MayBeCut(1))
}

func TestRowsCostNoAllocation(t *testing.T) {
	table := Open(strings.NewReader(header+strings.Repeat("\"a \"\"b\"\"\nc\",1750000000000001736\n", 10_000)), testDialect)
	allocations := testing.AllocsPerRun(9_000, func() {
		table.Next()
		table.Int(1)
	})
	assert.Equal(t, "a \"b\"\nc", string(table.Text(0)))
	assert.Zero(t, allocations)
}
