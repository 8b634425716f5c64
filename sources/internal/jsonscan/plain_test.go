package jsonscan

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// padding gives the fast paths the room that they need.
var padding = strings.Repeat(" ", 100)

func TestPlainNumbers(t *testing.T) {
	cases := []struct {
		text     string
		digits   uint64
		decimals int
		plain    bool
	}{
		{text: "0", plain: true},
		{text: "12345678", digits: 12345678, plain: true},
		{text: "9999999999999999999", digits: 9999999999999999999, plain: true},
		{text: "0.530", digits: 530, decimals: 3, plain: true},
		{text: "1695835542514261.123", digits: 1695835542514261123, decimals: 3, plain: true},
		{text: "10000000000000000000"}, {text: "1695835542514261.1234"}, {text: strings.Repeat("1", 30) + "." + strings.Repeat("1", 30)},
		{text: "-1"}, {text: "1e3"}, {text: "1."}, {text: ".5"}, {text: "01.5"}, {text: "1.2.3"}, {text: `"1"`}, {text: "0x1f"},
	}
	for _, c := range cases {
		s := Of([]byte(c.text + padding))
		digits, decimals, ok := s.PlainDecimal()
		require.Equal(t, c.plain, ok, c.text)
		require.Equal(t, c.digits, digits, c.text)
		require.Equal(t, c.decimals, decimals, c.text)
		require.Equal(t, c.plain, s.AtEnd(), c.text)

		v, ok := Of([]byte(c.text + padding)).PlainInt()
		require.Equal(t, c.plain && c.decimals == 0, ok, c.text)
		if ok {
			require.Equal(t, c.digits, uint64(v))
		}
	}
}

func TestArraysAreMadeCompact(t *testing.T) {
	for text, want := range map[string]string{
		"[[10, 64],\n [], [0]]": `[[10,64],[],[0]]`,
		`["", "[1, 1]"]`:        `["","[1, 1]"]`,
		`[007, -1, 2.5]`:        `["007",-1,2.5]`,
		"[\"\xff\", \"\\n\"]":   "[\"\uFFFD\",\"\\u000a\"]",
		`[1 2]`:                 "", `[1,]`: "", `[,1]`: "", `[[1]`: "", `["a""b"]`: "", `[1[2]]`: "",
	} {
		s := Of([]byte(text))
		got := s.AppendValue(nil)
		require.Equal(t, want != "", s.End() == nil, text)
		if want != "" {
			require.Equal(t, want, string(got))
		}
	}
}

func TestLayoutAgreesWithObject(t *testing.T) {
	objects := []string{
		"{\n  \"ph\": \"X\", \"ts\": 1,\n  \"a long key, with A in the middle of it\": 2\n }",
		"{\n  \"ph\": \"X\", \"ts\": 1,\n  \"a long key, with B in the middle of it\": 2\n }",
		"{\n  \"ph\":   \"X\", \"tt\": [1]}", `{"p\u0068":1}`, `{}`, `{ }`, `null`, `{"` + padding + `":1}`,
	}
	many := strings.Repeat(strings.Join(objects, ",")+",", 20)
	for i := range maxMembers + 10 {
		many += fmt.Sprintf(`{"key %d":1},`, i)
	}
	for _, ending := range []string{"{}]", `{"ph" 1}]`, "{\n  \"ph\": \"X\" \"ts\": 1}]" + padding, "{\n  \"ph\": ", "1]"} {
		text := "[" + many + ending
		var want, got []string
		plain, s := Of([]byte(text)), NewSized(strings.NewReader(text), 0)
		for ok := plain.Array(); ok; ok = plain.NextItem() {
			for ok := plain.Object(); ok; ok = plain.NextKey() {
				key := string(plain.Key())
				want = append(want, key+"="+plain.String())
			}
		}
		var layout Layout
		for ok := s.Array(); ok; ok = s.NextItem() {
			for m := layout.First(s); m != nil; m = layout.Next(s, m) {
				got = append(got, m.Key+"="+s.String())
			}
		}
		require.Equal(t, want, got)
		require.Equal(t, plain.End(), s.End())
	}
}
