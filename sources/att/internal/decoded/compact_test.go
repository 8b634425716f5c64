package decoded

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/sources/att/internal/capture"
	"github.com/traceconvert/trace-convert/sources/internal/jsonscan"
)

const compactWave = `{"duration":16,"name":"SE0","wave":{"begin":100,"cu":1,"end":116,"id":0,` +
	`"instructions":[[100,4,0,4,1],[104,9,12,12,2]],"timeline":[[2,4],[3,12]],"waitcnt":[[2,[[1,0],[7,0]]]]}}`

func TestWhatTheFastParserTakes(t *testing.T) {
	var w capture.Wave
	require.True(t, parseCompactWave([]byte(compactWave+"\n"), &w))
	assert.Equal(t, capture.Wave{
		CU: 1, Begin: 100, End: 116,
		Instructions: []capture.Instruction{{Time: 100, Class: 4, Duration: 4, Line: 1}, {Time: 104, Class: 9, Stall: 12, Duration: 12, Line: 2}},
		States:       []capture.State{{State: 2, Cycles: 4}, {State: 3, Cycles: 12}},
		Waits:        []capture.ListedWait{{Wait: 2, Memory: 1}, {Wait: 2, Memory: 7}},
	}, w)

	for text, want := range map[string]bool{
		`{"wave":{"instructions":null,"timeline":[]}}`: true,
		`{"name":"SE0"}`:                                  false,
		`{"wave":{"timeline":[[1, 2]]}}`:                  false,
		`{"wave":{"timeline":[[1,-2]]}}`:                  false,
		`{"wave":{"timeline":[[1,2,3]]}}`:                 false,
		`{"wave":{"begin":9223372036854775808}}`:          false,
		`{"wave":{"be\u0067in":1}}`:                       false,
		`{"wave":{"begin":1}}{"wave":{"instructions":1}}`: false,
	} {
		assert.Equal(t, want, parseCompactWave([]byte(text), new(capture.Wave)), text)
	}
}

// The fast parser either leaves a text alone, or reads it as the general one does.
func TestBothParsersAgreeOnDamagedWaves(t *testing.T) {
	var texts []string
	for i := range len(compactWave) {
		texts = append(texts, compactWave[:i], compactWave[:i]+compactWave[i+1:])
		for _, c := range "09[]{},:\"\\ -.en" {
			texts = append(texts, compactWave[:i]+string(c)+compactWave[i:], compactWave[:i]+string(c)+compactWave[i+1:])
		}
	}
	taken := 0
	for _, text := range texts {
		var fast, general capture.Wave
		if parseCompactWave([]byte(text), &fast) {
			taken++
			s := &jsonFile{Scanner: jsonscan.Of([]byte(text))}
			parseWaveFile(s, &general)
			require.NoError(t, s.End(), text)
		}
		require.Equal(t, general, fast, text)
	}
	assert.Greater(t, taken, 100)
}
