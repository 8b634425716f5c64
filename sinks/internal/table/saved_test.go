package table

import (
	"encoding/json"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSnapshotEqualsWhatIsReadBack(t *testing.T) {
	fruits := fruitTable("fruit",
		fruit{name: "a\"\n\u202e", count: math.MaxInt64, share: 100.0 / 3},
		fruit{name: "just under a half", count: -1, share: 1.0005},
		fruit{share: math.Inf(1)})
	var file struct{ Reports map[string]json.RawMessage }
	require.NoError(t, json.Unmarshal([]byte(printed(t, Document{Tables: []*Table{fruits}}, JSON)), &file))

	columns := []Column{fruitShare, fruitName, fruitCount, {Key: "weight", Unit: Count}}
	read, err := ReadJSON(file.Reports["fruit"], columns)
	require.NoError(t, err)
	snapshot := fruits.Snapshot(columns)
	require.Equal(t, 3, read.Rows)
	for row := range read.Rows {
		for column := range columns {
			assert.Equal(t, read.Cell(row, column), snapshot.Cell(row, column), "row %d, column %d", row, column)
		}
	}
	assert.Equal(t, 33.333, snapshot.Get(0, fruitShare).Float())
	assert.Equal(t, int64(math.MaxInt64), read.Get(0, fruitCount).Int())
}

func TestReadJSONRefusesWrongTypes(t *testing.T) {
	columns := []Column{fruitName, fruitCount, fruitShare, {Key: "ripe", Unit: Flag}}
	for text, want := range map[string]string{
		`{}`:                   "not a list of rows",
		`[1]`:                  "not a list of rows",
		`[{}, {"name": 1}]`:    "row 2 has a wrong type of value for name",
		`[{"count": 1.5}]`:     "count",
		`[{"count": "1"}]`:     "count",
		`[{"percent": 1e999}]`: "percent",
		`[{"ripe": 1}]`:        "ripe",
	} {
		_, err := ReadJSON([]byte(text), columns)
		require.ErrorContains(t, err, want, text)
	}
}
