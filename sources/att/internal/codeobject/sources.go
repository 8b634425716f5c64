package codeobject

import (
	"errors"
	"sort"
	"strconv"

	"github.com/traceconvert/trace-convert/sources/att/internal/isa"
)

// maxSourceText bounds the text of one function's inline stacks.
const maxSourceText = 128 << 20

// addSources fills in the Source of the row of each instruction.
func (d *debugInfo) addSources(instructions []isa.Instruction, rows []Row) error {
	type stack struct {
		position
		call *inlinedCall
	}
	texts, room := map[stack]string{}, maxSourceText
	first := sort.Search(len(d.calls), func(i int) bool { return d.calls[i].low >= instructions[0].Address })
	calls := callSweep{ahead: d.calls[first:]}
	for i, in := range instructions {
		s := stack{position: d.positionAt(in.Address), call: calls.innermostAt(in.Address)}
		if s.file == nil {
			continue
		}
		if texts[s] == "" {
			text := s.appendTo(nil)
			for call := s.call; call != nil && len(text) <= room; call = call.caller {
				text = call.appendTo(append(text, " -> "...))
			}
			if len(text) > room {
				return errors.New("the inline stacks of a function are too long")
			}
			room -= len(text)
			texts[s] = string(text)
		}
		rows[i].Source = texts[s]
	}
	return nil
}

func (d *debugInfo) positionAt(address uint64) position {
	after := sort.Search(len(d.lines), func(i int) bool { return d.lines[i].low > address })
	if after == 0 || address >= d.lines[after-1].high {
		return position{}
	}
	return d.lines[after-1].position
}

// appendTo appends "path:line". Line 0 stands for code that the compiler gives to no one line.
func (p position) appendTo(text []byte) []byte {
	path := "??"
	if p.file != nil {
		path = p.file.path()
	}
	return strconv.AppendUint(append(append(text, path...), ':'), p.line, 10)
}

// A callSweep finds the inlined calls at rising addresses.
type callSweep struct{ ahead, begun []callSpan }

// innermostAt relies on spans being nested: of those that hold an address, the innermost began last.
func (s *callSweep) innermostAt(address uint64) *inlinedCall {
	for len(s.ahead) > 0 && s.ahead[0].low <= address {
		s.begun = append(s.begun, s.ahead[0])
		s.ahead = s.ahead[1:]
	}
	for len(s.begun) > 0 {
		if last := s.begun[len(s.begun)-1]; address < last.high {
			return last.call
		}
		s.begun = s.begun[:len(s.begun)-1]
	}
	return nil
}
