package table

import (
	"strings"
	"testing"

	"github.com/mattn/go-runewidth"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestShortenedNamesShowHowTheyDiffer(t *testing.T) {
	for name, c := range map[string]struct {
		column      Column
		width       int
		names, want []string
	}{
		"template arguments": {
			width: 30,
			names: []string{"void each<4, Binary<float, Mul<float>>>(int, char*)", "void each<4, Binary<float, Div<float>>>(int, char*)"},
			want:  []string{"each<4, Binary<…>>(…) …Mul", "each<4, Binary<…>>(…) …Div"},
		},
		"overloads": {
			width: 20,
			names: []string{"scale(float*, float*, int)", "scale(float*, float*, long)", "scale(float*, float*, int)"},
			want:  []string{"scale(…) …int", "scale(…) …long", "scale(…) …int"},
		},
		"the same words in another order": {
			width: 12,
			names: []string{"scale(float*, int)", "scale(int, float*)"},
			want:  []string{"scale(…)", "scale(…)~2"},
		},
		"a range's numbers": {
			column: Column{KeepsNumbers: true},
			width:  30,
			names:  []string{"execute_context_0(0)_generation_32(32)", "a very long name of a range, bs=128"},
			want:   []string{"execute_…_0(0)_genera…_32(32)", "a very long name of a ran…=128"},
		},
	} {
		assert.Equal(t, c.want, c.column.Shorten(c.names, c.width), name)
	}
}

func TestShortenedNamesFitAndStayDistinct(t *testing.T) {
	part := rapid.SampledFrom([]string{"kernel", "at::", "<", ">", "(", ")", "1", "32", "_", " ", "/", "…", "~2", "é", "è", "层"})
	name := rapid.Map(rapid.SliceOfN(part, 0, 12), func(parts []string) string { return strings.Join(parts, "") })
	rapid.Check(t, func(t *rapid.T) {
		prefix := name.Draw(t, "prefix")
		names := rapid.SliceOfN(rapid.Map(name, func(s string) string { return prefix + s }), 1, 20).Draw(t, "names")
		width := rapid.IntRange(leastNameWidth, 40).Draw(t, "width")
		short := Column{KeepsNumbers: rapid.Bool().Draw(t, "keeps numbers")}.Shorten(names, width)
		for i := range names {
			require.LessOrEqual(t, runewidth.StringWidth(short[i]), width, short[i])
			if runewidth.StringWidth(names[i]) <= width {
				require.Equal(t, names[i], short[i])
			}
			for j := range i {
				require.Equal(t, names[i] == names[j], short[i] == short[j], "%q and %q", short[i], short[j])
			}
		}
	})
}
