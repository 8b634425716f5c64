package table

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestStack(t *testing.T) {
	name, size, label := Column{Key: "name", Unit: Name}, Column{Key: "size", Unit: Count}, Column{Key: "file", Unit: Name}
	first := fromValues([]Column{name}, [][]Value{{String("x")}, {String("y")}, {String("cut")}})
	first.Limit(2)
	second := fromValues([]Column{name, size}, [][]Value{{String("x"), Int(5)}})
	parts := []Part{{Label: "a", Table: first.Copy()}, {Label: "b", Table: second}}
	for grouped, want := range map[bool]string{false: "x,,a\ny,,a\nx,5,b\n", true: "x,,a\nx,5,b\ny,,a\n"} {
		stacked := Stack(parts, label, grouped)
		assert.Equal(t, 4, stacked.Rows)
		var out strings.Builder
		require.NoError(t, (&Document{Tables: []*Table{stacked}}).Print(&out, CSV))
		assert.Equal(t, "name,size,file\n"+want, out.String())
	}
}
