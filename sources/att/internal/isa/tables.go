package isa

import (
	"embed"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/traceconvert/trace-convert/sources/att/internal/isa/internal/encoding"
)

//go:generate go run ./internal/generate

// tables has a file for each generation. Its first lines describe its format.
//
//go:embed tables/*.txt
var tables embed.FS

// An instructionSet has the opcodes of a chip, and of the others that have the same.
type instructionSet struct {
	name       string // as in the table
	generation int

	once      sync.Once
	encodings []encoding.Encoding
	opcodes   [][]opcode // by the index of the encoding, then by number
}

// An opcode is an entry of a table. The mnemonic of an unassigned one is empty.
type opcode struct {
	mnemonic string
	kind     Kind
	operands operandStyle
	// hasNoSource means that no literal follows, whatever the source field holds.
	hasNoSource bool
}

// sourceless lists the opcodes that leave the source field unused, or keep a message's number there.
var sourceless = []string{"v_nop", "v_clrexcp", "v_pipeflush", "s_getpc_b64", "s_sendmsg_rtn_b32", "s_sendmsg_rtn_b64"}

var (
	gfx908  = instructionSet{name: "gfx908", generation: 9}
	gfx90a  = instructionSet{name: "gfx90a", generation: 9}
	gfx942  = instructionSet{name: "gfx942", generation: 9}
	gfx950  = instructionSet{name: "gfx950", generation: 9}
	gfx1100 = instructionSet{name: "gfx1100", generation: 11}
	gfx1150 = instructionSet{name: "gfx1150", generation: 11}
	gfx1200 = instructionSet{name: "gfx1200", generation: 12}
)

// load parses the set's table. That is part of the program, so a fault in it is a panic.
func (s *instructionSet) load() {
	table, err := tables.ReadFile(fmt.Sprintf("tables/gfx%d.txt", s.generation))
	if err != nil {
		panic(err)
	}
	s.encodings = encoding.Of(s.generation)
	byHeading := map[string][]opcode{}
	for _, e := range s.encodings {
		if byHeading[e.Name] == nil {
			byHeading[e.Name] = make([]opcode, 1<<e.Opcode.Width)
		}
		s.opcodes = append(s.opcodes, byHeading[e.Name])
	}
	var section []opcode
	for line := range strings.Lines(string(table)) {
		line = strings.TrimSpace(line)
		switch {
		case line == "" || line[0] == '#':
		case line[0] == '[':
			section = byHeading[strings.Trim(line, "[]")]
		default:
			s.addOpcode(section, line)
		}
	}
}

// addOpcode enters a line of the table, unless it is for other chips.
func (s *instructionSet) addOpcode(section []opcode, line string) {
	entry, chips, isRestricted := strings.Cut(line, "\t")
	if isRestricted && !slices.Contains(strings.Fields(chips), s.name) {
		return
	}
	digits, mnemonic, _ := strings.Cut(entry, " ")
	number, err := strconv.Atoi(digits)
	if err != nil {
		panic(err)
	}
	section[number] = opcode{
		mnemonic:    mnemonic,
		kind:        kindOf(s.generation, mnemonic),
		operands:    operandStyleOf(s.generation, mnemonic),
		hasNoSource: slices.Contains(sourceless, mnemonic),
	}
}
