package table

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCSV(t *testing.T) {
	const header = "name,count,percent,id\n"
	const rows = "apple,1200,56.250,5\nfig,3,,3\n"
	assert.Equal(t, header+rows, printed(t, Document{Summary: "for people", Tables: []*Table{twoFruits()}}, CSV))
	assert.Equal(t, "# fruit\n"+header+rows+"\n# none\n"+header, printed(t, Document{Tables: []*Table{twoFruits(), fruitTable("none")}}, CSV))
}

func TestCSVKeepsTextAsText(t *testing.T) {
	for text, want := range map[string]string{
		"plain":   "plain",
		"f(a, b)": `"f(a, b)"`,
		`say "x"`: `"say ""x"""`,
		"# name":  `"# name"`,
		"padded ": `"padded "`,
		"=1+1":    "'=1+1",
		" @cmd":   "' @cmd",
		"a\x1bb":  "a\x1bb",
	} {
		assert.Equal(t, want, csvCell(String(text), Name, false))
	}
	assert.Equal(t, `a\x1bb`, csvCell(String("a\x1bb"), Name, true))
	assert.Equal(t, "-5", csvCell(Int(-5), Time, false))
}
