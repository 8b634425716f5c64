package table

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestJSON(t *testing.T) {
	d := Document{
		Fields: []Field{{Key: "format", Unit: Text, Value: String("menu")}, {Key: "ripe", Unit: Flag, Value: Bool(false)}},
		Tables: []*Table{twoFruits(), fruitTable("none")},
	}
	const want = `{"format":"menu","ripe":false,"reports":{
"fruit":[
{"name":"apple","count":1200,"percent":56.250,"id":5},
{"name":"fig","count":3,"percent":null,"id":3}
],
"none":[
]
}}
`
	assert.Equal(t, want, printed(t, d, JSON)) //nolint:testifylint // The layout is part of the format.
	assert.JSONEq(t, `{"reports":{}}`, printed(t, Document{}, JSON))
}

func TestJSONEscapesControlCharacters(t *testing.T) {
	for text, want := range map[string]string{
		`a"b\`:         `"a\"b\\"`,
		"\x1b\n":       `"\u001b\n"`,
		"\u009b\u202e": `"\u009b\u202e"`,
		"é":            `"é"`,
	} {
		assert.Equal(t, want, jsonCell(String(text), Name))
	}
}
