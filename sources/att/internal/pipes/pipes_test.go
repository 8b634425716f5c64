package pipes

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/traceconvert/trace-convert/sources/att/internal/capture"
)

func TestPipeOfEachClass(t *testing.T) {
	for family, want := range map[string]string{ // for the classes from -1 to 14
		capture.Vega: "SCAL SCAL SCAL SCAL VMEM VMEM LDS VALU SCAL SCAL IMMED IMMED MSG VMEM MFMA SCAL",
		capture.Navi: "SCAL SCAL SCAL SCAL VMEM VMEM LDS VALU JUMP JUMP IMMED IMMED MSG RAY WMMA SCAL",
	} {
		var got []string
		for class := capture.Class(-1); class <= capture.Matrix+1; class++ {
			got = append(got, NewFamily(family).Pipe(class).String())
		}
		assert.Equal(t, want, strings.Join(got, " "), family)
	}
}

func TestSpan(t *testing.T) {
	for _, c := range []struct {
		name, family    string
		class           capture.Class
		stall, duration int64
		want            [2]int64 // for an instruction at cycle 100
	}{
		{name: "the stall is cut", family: capture.Vega, class: capture.VectorALU, stall: 8, duration: 24, want: [2]int64{108, 124}},
		{name: "four cycles stay", family: capture.Vega, class: capture.ScalarALU, stall: 8, duration: 8, want: [2]int64{104, 108}},
		{name: "one cycle stays", family: capture.Navi, class: capture.ScalarALU, stall: 8, duration: 8, want: [2]int64{107, 108}},
		{name: "a wait keeps its end", family: capture.Vega, class: capture.Immediate, duration: 40, want: [2]int64{136, 140}},
		{name: "a stall past the end", family: capture.Vega, class: capture.VectorALU, stall: 12, duration: 4, want: [2]int64{108, 112}},
		{name: "too short to cut", family: capture.Vega, class: capture.Message, duration: 2, want: [2]int64{100, 102}},
	} {
		start, end := NewFamily(c.family).Span(&capture.Instruction{Time: 100, Class: c.class, Stall: c.stall, Duration: c.duration})
		assert.Equal(t, c.want, [2]int64{start, end}, c.name)
	}
}

func TestWindow(t *testing.T) {
	for cycles, want := range map[int64]int64{-5: 64, 0: 64, 32_000: 64, 33_000: 128, 1_000_000: 2048} {
		assert.Equal(t, want, Window(cycles), cycles)
	}
}

func TestMeter(t *testing.T) {
	for _, c := range []struct {
		name  string
		spans [][2]int64
		want  string // "cycle:percent"
	}{
		{name: "unused"},
		{name: "it begins and ends with its spans", spans: [][2]int64{{8, 24}}, want: "8:25 24:0"},
		{name: "an overlap counts once", spans: [][2]int64{{0, 16}, {4, 8}, {8, 32}}, want: "0:50 32:0"},
		{name: "a long span", spans: [][2]int64{{48, 272}}, want: "48:25 64:100 256:25 272:0"},
		{name: "a gap", spans: [][2]int64{{0, 32}, {640, 672}}, want: "0:50 64:0 640:50 672:0"},
		{name: "an equal share is not repeated", spans: [][2]int64{{0, 32}, {64, 96}}, want: "0:50 96:0"},
	} {
		var got []string
		m := NewMeter(64, func(cycle int64, percent float64) { got = append(got, fmt.Sprint(cycle, ":", percent)) })
		for _, span := range c.spans {
			m.Add(span[0], span[1])
		}
		m.Finish()
		assert.Equal(t, c.want, strings.Join(got, " "), c.name)
	}
}
