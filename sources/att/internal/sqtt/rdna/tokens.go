package rdna

import "slices"

// A token is one packet of the trace, at the cycle at which it takes effect.
type token struct {
	// bits begins with the token's lowest bit, and may go on past its highest. A token of
	// more than 64 bits has lost its lowest byte.
	bits uint64
	time int64
	kind kind
}

// A field is a range of a token's bits.
type field struct{ shift, width uint8 }

// bits returns the field that reaches from bit low to bit high, both included.
func bits(low, high uint8) field { return field{shift: low, width: high - low + 1} }

func (f field) of(word uint64) uint64 { return word >> (f.shift & 63) & (1<<(f.width&63) - 1) }
func (f field) intOf(word uint64) int { return int(f.of(word)) }

func hasBit(word uint64, bit uint8) bool { return word>>bit&1 != 0 }

type kind uint8

const (
	unknownToken kind = iota
	paddingToken
	timeToken
	// A stepToken has nothing that we need but its step.
	stepToken
	stampToken
	headerToken
	instructionToken
	vectorToken
	immediateToken
	immediateMaskToken
	readyToken
	startToken
	longStartToken
	endToken
	newPCToken
	registerToken
	setUpToken
	miscToken
	eventToken
	shaderDataToken
	shortShaderDataToken
)

// A shape says how to read the tokens that begin with some bits.
type shape struct {
	kind kind
	// nibbles is the length, in groups of 4 bits.
	nibbles uint8
	// step is the number of cycles since the token before.
	step field
}

// An encoding is a row of a generation's table of tokens.
type encoding struct {
	// pattern is the token's lowest bits, from high to low.
	pattern string
	kind    kind
	length  uint8
	step    field
}

var commonEncodings = []encoding{
	{pattern: "0000", kind: paddingToken, length: 4},
	{pattern: "1000", kind: timeToken, length: 8, step: bits(4, 7)},
	{pattern: "0010001", kind: headerToken, length: 64},
	{pattern: "011", kind: vectorToken, length: 12, step: bits(3, 5)},
	{pattern: "1101", kind: immediateToken, length: 12, step: bits(4, 6)},
	{pattern: "00100", kind: immediateMaskToken, length: 24, step: bits(5, 7)},
	{pattern: "10100", kind: readyToken, length: 24, step: bits(5, 7)},
	{pattern: "01100", kind: startToken, length: 32, step: bits(5, 6)},
	{pattern: "10101", kind: endToken, length: 20, step: bits(5, 7)},
	{pattern: "1001", kind: registerToken, length: 64, step: bits(4, 6)},
	{pattern: "1110001", kind: setUpToken, length: 64, step: bits(7, 9)},
	{pattern: "1010001", kind: miscToken, length: 24, step: bits(7, 15)},
	{pattern: "01100001", kind: eventToken, length: 24, step: bits(8, 10)},
	{pattern: "11100001", kind: stepToken, length: 32, step: bits(8, 10)}, // long event
	{pattern: "1110", kind: stepToken, length: 8, step: bits(4, 5)},       // ALU executed
	{pattern: "1111", kind: stepToken, length: 8, step: bits(4, 5)},       // memory executed
	{pattern: "0110001", kind: stepToken, length: 48, step: bits(7, 8)},   // utilization
}

var gfx11Encodings = []encoding{
	{pattern: "0000001", kind: stampToken, length: 48},
	{pattern: "010", kind: instructionToken, length: 20, step: bits(4, 6)},
	{pattern: "11100", kind: longStartToken, length: 48, step: bits(5, 6)},
	{pattern: "0100001", kind: newPCToken, length: 64, step: bits(8, 10)},
	{pattern: "00110", kind: shaderDataToken, length: 52, step: bits(5, 7)},
	{pattern: "10110", kind: shortShaderDataToken, length: 28, step: bits(5, 7)},
	{pattern: "00101", kind: stepToken, length: 20, step: bits(5, 7)}, // allocation
}

var gfx12Encodings = []encoding{
	{pattern: "0000001", kind: stampToken, length: 64},
	{pattern: "010", kind: instructionToken, length: 20, step: bits(3, 5)},
	{pattern: "11100", kind: longStartToken, length: 40, step: bits(5, 6)},
	{pattern: "0100001", kind: newPCToken, length: 72, step: bits(8, 10)},
	{pattern: "0000110", kind: shaderDataToken, length: 56, step: bits(7, 9)},
	{pattern: "1000110", kind: shortShaderDataToken, length: 32, step: bits(7, 9)},
	{pattern: "00101", kind: stepToken, length: 24, step: bits(5, 7)},   // allocation
	{pattern: "1100110", kind: stepToken, length: 24, step: bits(7, 9)}, // active lanes of one wave
	{pattern: "010110", kind: stepToken, length: 48, step: bits(6, 8)},  // active lanes of three waves
}

// shapesOf returns the shape for each value of a token's first byte.
func shapesOf(own []encoding) (shapes [256]shape) {
	for i := range shapes {
		shapes[i] = shape{kind: unknownToken, nibbles: 1}
	}
	for _, e := range slices.Concat(commonEncodings, own) {
		first := 0
		for _, digit := range e.pattern {
			first = first<<1 | int(digit-'0')
		}
		for i := first; i < len(shapes); i += 1 << len(e.pattern) {
			shapes[i] = shape{kind: e.kind, nibbles: e.length / 4, step: e.step}
		}
	}
	return shapes
}

// A position is the fields that say in which slot a wave runs.
type position struct{ array, wgp, simd, slot field }

// A layout is where one generation has the fields that the other has elsewhere.
type layout struct {
	generation int
	shapes     [256]shape

	stampValue       field
	stampRealtimeBit uint8

	start, end, shaderData     position
	startME, startPipe         field
	instructionSlot, operation field
	newPCSlot, newPCAddress    field
	// shaderValueShift is the lowest bit of the value in shader data.
	shaderValueShift uint8
}

var gfx11Layout = layout{
	generation:       11,
	shapes:           shapesOf(gfx11Encodings),
	stampValue:       bits(12, 47),
	stampRealtimeBit: 9,
	start:            position{array: bits(7, 7), simd: bits(8, 9), wgp: bits(10, 12), slot: bits(13, 17)},
	end:              position{array: bits(8, 8), simd: bits(9, 10), wgp: bits(11, 13), slot: bits(15, 19)},
	shaderData:       position{array: bits(8, 8), simd: bits(9, 10), wgp: bits(11, 13), slot: bits(15, 19)},
	startPipe:        bits(21, 22),
	startME:          bits(23, 23),
	instructionSlot:  bits(8, 12),
	operation:        bits(13, 19),
	newPCSlot:        bits(11, 15),
	newPCAddress:     bits(16, 61),
	shaderValueShift: 20,
}

var gfx12Layout = layout{
	generation:       12,
	shapes:           shapesOf(gfx12Encodings),
	stampValue:       bits(12, 63),
	stampRealtimeBit: 7,
	start:            position{array: bits(7, 7), simd: bits(8, 9), wgp: bits(10, 13), slot: bits(15, 19)},
	end:              position{array: bits(8, 8), simd: bits(9, 10), wgp: bits(11, 14), slot: bits(15, 19)},
	shaderData:       position{array: bits(10, 10), simd: bits(11, 12), wgp: bits(13, 16), slot: bits(17, 21)},
	startPipe:        bits(20, 21),
	startME:          bits(22, 22),
	instructionSlot:  bits(7, 11),
	operation:        bits(12, 19),
	newPCSlot:        bits(11-8, 15-8), // The token has lost its lowest byte.
	newPCAddress:     bits(16-8, 70-8),
	shaderValueShift: 22,
}
