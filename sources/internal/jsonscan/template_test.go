package jsonscan

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// A pointParser reads {"x": N, "id": N or {"handle": N}, "name": any}.
type pointParser struct {
	template Template[pointParser]
	x, id    int64
	name     string
	parses   int
}

func (p *pointParser) reset() { p.x, p.id, p.name = -1, -1, "" }

func (p *pointParser) parse(s *Scanner) {
	p.parses++
	for ok := s.Object(); ok; ok = s.NextKey() {
		switch key := string(s.Key()); {
		case key == "x":
			p.template.Int(s, &p.x)
		case key == "id" && s.Peek() == '{':
			p.parses--
			p.parse(s)
		case key == "id" || key == "handle":
			p.template.Int(s, &p.id)
		case key == "name":
			p.template.Value(s, p, func(p *pointParser, s *Scanner) { p.name += s.String() })
		case key == "odd":
			p.template.Discard()
			p.x = 2 * s.Int()
		default:
			p.template.Skip(s)
		}
	}
}

// readPoints returns an array's points, the scanner's state behind each, and its fault.
func readPoints(text string, read func(*pointParser, *Scanner)) (lines []string, parses int) {
	var p pointParser
	s := Of([]byte(text))
	for ok := s.Array(); ok; ok = s.NextItem() {
		read(&p, s)
		if s.Err() == nil {
			lines = append(lines, fmt.Sprint(p.x, p.id, p.name, s.pos, s.lines, s.depth))
		}
	}
	return append(lines, fmt.Sprint(s.End())), p.parses
}

func throughTemplate(p *pointParser, s *Scanner) {
	p.template.Read(s, p, (*pointParser).reset, (*pointParser).parse)
}

func withoutTemplate(p *pointParser, s *Scanner) {
	p.reset()
	p.parse(s)
}

func TestTemplateAgreesWithItsParser(t *testing.T) {
	long := strings.Repeat("k", 2*maxGap)
	objects := []string{
		`{"x":1,"id":{"handle":2},"name":"a","size":3}`, `{"x":1234567890123456789,"id":{"handle":0},"name":"b\n","size":[{}]}`,
		`{"x":-1,"id":{"handle":"0x10"},"name":7,"size":{"x":9}}`, `{"x":18446744073709551615,"id":{"handle":null},"name":{},"size":1.5}`,
		`{"x":1,"id":{"handle":2},"name":"a","sizf":3}`, `{"x":1,"id":5,"name":"a"}`, `{"x": 1,"id": {"x":6},"name":"a"}`,
		"{\n \"x\": 1,\n \"id\": {\n }\n}", "{\n \"x\": \n2\n,\n \"id\": {\n }\n}", `{"` + long + `a":1,"x":2}`, `{"` + long + `b":1,"x":3}`,
		`{"odd":1}`, `{"odd":2}`, `{}`, `null`,
		`{"x":1x,"id":5}`, `{"x":,"id":5}`, `{"x":{},"id":5}`, `{"x":1 "id":5}`, `{"x":1,"id":{"handle":2},"name":"a`,
	}
	for _, first := range objects {
		for _, second := range objects {
			for _, room := range []string{"", padding} {
				text := "[" + strings.Join([]string{first, first, second, second, first}, ",") + "]" + room
				want, _ := readPoints(text, withoutTemplate)
				got, _ := readPoints(text, throughTemplate)
				require.Equal(t, want, got, text)
			}
		}
	}
}

func TestObjectsWrittenAlikeAreParsedOnce(t *testing.T) {
	var objects []string
	for i := range 100 {
		objects = append(objects, fmt.Sprintf(`{"x":%d,"a key that is longer than one step's gap":"%d","id":{"handle":%d},"name":"n%d"}`, i*i*i, i, -i, i))
	}
	lines, parses := readPoints("["+strings.Join(objects, ",")+"]"+padding, throughTemplate)
	require.Len(t, lines, 101)
	require.Equal(t, 1, parses)
}
