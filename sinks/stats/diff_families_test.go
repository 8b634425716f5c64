package stats

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// numberedRanges returns a baseline with one range for each length. It has no column of families
// if family is empty.
func numberedRanges(t *testing.T, prefix, family string, first int, lengths ...int) *Baseline {
	t.Helper()
	if family != "" {
		family = fmt.Sprintf(`,"family":%q`, family)
	}
	var rows []string
	for i, length := range lengths {
		rows = append(rows, fmt.Sprintf(`{"name":"%s%d","count":1,"total_ns":%d,"min_ns":%[3]d,"median_ns":%[3]d,"p95_ns":%[3]d%s}`, prefix, first+i, length, family))
	}
	b, err := loadText(t, `{"version":1,"reports":{"ranges":[`+strings.Join(rows, ",")+`]}}`)
	require.NoError(t, err)
	return b
}

func TestTheGateJudgesFamilies(t *testing.T) {
	laps := numberedRanges(t, "lap ", "lap", 1, 990, 1000, 1010)
	slower := []string{"range lap (+50.0%)"}
	for name, c := range map[string]struct {
		before, after *Baseline
		want          []string
	}{
		"other numbers":     {before: laps, after: numberedRanges(t, "lap ", "lap", 7, 1490, 1510), want: slower},
		"a lone one":        {before: laps, after: numberedRanges(t, "lap ", "lap 9", 9, 1500), want: slower},
		"released baseline": {before: numberedRanges(t, "lap ", "", 4, 600, 700, 700), after: laps, want: slower},
		"within the spread": {before: laps, after: numberedRanges(t, "lap ", "lap", 1, 1300, 950, 960)},
		"a warm-up": {
			before: numberedRanges(t, "lap ", "lap", 1, 9000, 100), after: numberedRanges(t, "lap ", "lap", 1, 13500, 150), want: slower,
		},
		"two released baselines": {
			before: numberedRanges(t, "ProfilerStep#", "", 6, 100), after: numberedRanges(t, "ProfilerStep#", "", 7, 150),
			want: []string{"range ProfilerStep (+50.0%)"},
		},
		"two models": {
			before: numberedRanges(t, "resnet", "", 50, 100), after: numberedRanges(t, "resnet", "", 101, 200),
			want: []string{"the inputs have nothing that can be compared"},
		},
	} {
		assert.Equal(t, c.want, Compare(c.before, c.after, 5).Failures(), name)
	}
}

func TestProgramsGetTheRowsOfAFamily(t *testing.T) {
	diff := Compare(numberedRanges(t, "step ", "step", 6, 100), numberedRanges(t, "step ", "step", 7, 150), 5)
	var csv, screen strings.Builder
	require.NoError(t, diff.Print(&csv, Options{Format: "csv"}))
	assert.Regexp(t, `,family,part\nranges,step 7,,new,FAIL,.*,step,\nranges,step 6,,vanished,FAIL,.*,step,\n$`, csv.String())
	require.NoError(t, diff.Print(&screen, Options{}))
	assert.Regexp(t, `FAIL .*\+50.0% .* step\n$`, screen.String())
}
