package table

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type fruit struct {
	name  string
	count int64
	share float64
}

var (
	fruitName  = Column{Key: "name", Title: "Name", Unit: Name}
	fruitCount = Column{Key: "count", Title: "Count", Unit: Count}
	fruitShare = Column{Key: "percent", Title: "Share", Unit: Share, Optional: true}
	fruitID    = Column{Key: "id", Title: "ID", Unit: Number, DataOnly: true}
)

func fruitTable(key string, rows ...fruit) *Table {
	b := NewBuilder(rows)
	b.AddString(fruitName, func(f fruit) string { return f.name })
	b.AddInt(fruitCount, func(f fruit) int64 { return f.count })
	b.AddFloat(fruitShare, func(f fruit) float64 { return f.share })
	b.AddInt(fruitID, func(f fruit) int64 { return int64(len(f.name)) })
	t := b.Table()
	t.Key = key
	t.Title = "Fruit"
	return t
}

// twoFruits has a full row, and one with an empty cell.
func twoFruits() *Table {
	return fruitTable("fruit", fruit{name: "apple", count: 1200, share: 56.25}, fruit{name: "fig", count: 3, share: math.NaN()})
}

func printed(t *testing.T, d Document, format string) string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, d.Print(&out, format))
	return out.String()
}

func TestGet(t *testing.T) {
	fruits := twoFruits()
	assert.Equal(t, Int(3), fruits.Get(1, fruitCount))
	assert.True(t, fruits.Get(1, fruitShare).IsEmpty())
	assert.True(t, fruits.Get(0, Column{Key: "weight"}).IsEmpty())
}

func TestLimit(t *testing.T) {
	for top, want := range map[int]int{-1: 2, 0: 2, 1: 1, 5: 2} {
		fruits := twoFruits()
		fruits.Limit(top)
		assert.Equal(t, want, fruits.Shown, "top %d", top)
	}
}

func TestRowsThatAreNotShownCostNothing(t *testing.T) {
	for _, format := range Formats() {
		b := NewBuilder([]int64{1, 2, 3})
		var asked []int64
		b.AddInt(fruitCount, func(n int64) int64 {
			asked = append(asked, n)
			return n
		})
		b.Table().Limit(2)
		printed(t, Document{Tables: []*Table{b.Table()}, Width: 80}, format)
		assert.Equal(t, []int64{1, 2}, asked, format)
	}
}

func TestValuesByUnit(t *testing.T) {
	for _, c := range []struct {
		unit            Unit
		value           Value
		inCycles        bool
		exact, readable string
	}{
		{unit: Name, value: String("a\nb"), exact: "a\nb", readable: `a\nb`},
		{unit: Flag, value: Bool(true), exact: "true", readable: "true"},
		{unit: Number, value: Int(12345), exact: "12345", readable: "12345"},
		{unit: Count, value: Int(12345), exact: "12345", readable: "12,345"},
		{unit: Time, value: Int(math.MaxInt64), exact: "9223372036854775807", readable: "9223372037 s"},
		{unit: Time, value: Int(12345), inCycles: true, exact: "12345", readable: "12,345"},
		{unit: MeanTime, value: Float(1234.56), exact: "1234.6", readable: "1.23 µs"},
		{unit: MeanTime, value: Float(1234.56), inCycles: true, exact: "1234.6", readable: "1,235"},
		{unit: Percent, value: Ratio(1, 3), exact: "33.333", readable: "33.3%"},
		{unit: Change, value: Float(2), exact: "2.000", readable: "+2.0%"},
		{unit: Change, value: Float(-2), exact: "-2.000", readable: "-2.0%"},
		{unit: Bytes, value: Int(2500), exact: "2500", readable: "2.50 kB"},
		{unit: Rate, value: Float(0.25), exact: "0.250", readable: "250 MB/s"},
	} {
		assert.Equal(t, c.exact, c.value.exact(c.unit))
		assert.Equal(t, c.readable, c.value.readable(c.unit, c.inCycles))
	}
	assert.True(t, Ratio(1, 0).IsEmpty())
}

type fullDisk struct{}

var errFull = errors.New("no space")

func (fullDisk) Write([]byte) (int, error) { return 0, errFull }

func TestPrintFails(t *testing.T) {
	d := Document{Tables: []*Table{twoFruits()}}
	for _, format := range Formats() {
		require.ErrorIs(t, d.Print(fullDisk{}, format), errFull, format)
	}
	require.ErrorContains(t, d.Print(&strings.Builder{}, "xml"), "xml")
}
