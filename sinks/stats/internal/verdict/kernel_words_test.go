package verdict

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/traceconvert/trace-convert/internal/cycles"
)

func exampleKernel() *Kernel {
	wait := Instruction{Line: 9, Text: "s_waitcnt  vmcnt(0)", Part: 1600, WaitsFor: []Operation{{Line: 5, Text: "global_load_dword v1"}, {Line: 6, Text: "global_load_dword v2"}}}
	return &Kernel{
		Name: "gemm", Dispatches: 1, Waves: 4, WaveCycles: 1000, Cycles: 4000, HasCode: true,
		MainLoop:   &Loop{FirstLine: 5, LastLine: 20, Waves: 4, Iterations: 32, Cycles: 3200, MedianCycles: 100},
		MatrixHeld: 1, MatrixSpan: 4,
		Residency: Residency{Seen: 2, Limit: 4, LimitedBy: []string{"vgprs", "lds"}},
		Causes: []Cause{
			{Cause: cycles.WaitVMEM, Places: Places{Total: 2000, Count: 2, Instructions: []Instruction{wait}, Source: &SourceLine{Place: "/src/a.hip:7", Text: "\tx = a[i];", Part: 2000}}},
			{Cause: cycles.Idle, Places: Places{Total: 800, Count: 9, Instructions: []Instruction{{Line: 1, Text: "s_nop 0", Part: 200}}}},
			{Cause: cycles.Other, Places: Places{Total: 400, Count: 30}},
		},
	}
}

func TestAKernelsAnswer(t *testing.T) {
	assert.Equal(t, []string{
		"Kernel gemm: 1,000 cycles per wave, the median of 4 traced waves.",
		"Main loop: lines 5-20, 80% of the waves' time. 100 cycles per iteration (median), and 8 iterations per wave.",
		"The matrix cores are held for 25% of the time. Waves per SIMD: at most 2 seen, and a limit of 4 set by VGPRs and LDS.",
		"50% of the waves' time: " + cycles.WaitVMEM.Meaning() + " (wait_vmem).",
		"  40% at line 9, s_waitcnt vmcnt(0), for global_load_dword at 5, 6",
		"  50% from a.hip:7: x = a[i];",
		"20%: " + cycles.Idle.Meaning() + " (idle).",
		"   5% before line 1, s_nop 0",
		"10%: " + cycles.Other.Meaning() + " (other).",
		"  Spread over 30 instructions, each under 1%",
	}, exampleKernel().Lines())
}

func TestAKernelsAnswerSaysOnlyWhatIsKnown(t *testing.T) {
	for name, c := range map[string]struct {
		change     func(*Kernel)
		has, lacks string
	}{
		"a selection":      {change: func(k *Kernel) { k.IsPart = true }, has: "80% of the selected cycles. 100 cycles per iteration (median).", lacks: "waves' time"},
		"no code":          {change: func(k *Kernel) { k.HasCode = false }, has: "--att-code", lacks: "line 9"},
		"no loop":          {change: func(k *Kernel) { k.MainLoop, k.HasNoLoop = nil, true }, has: "No loop ran", lacks: "iteration"},
		"no loop selected": {change: func(k *Kernel) { k.MainLoop = nil }, has: "gemm", lacks: "loop"},
		"a small loop":     {change: func(k *Kernel) { k.MainLoop.Cycles = 80 }, has: "Largest loop", lacks: "Main loop"},
		"some waves loop":  {change: func(k *Kernel) { k.MainLoop.Waves = 3 }, has: "10.7 iterations per wave in 3 of the waves", lacks: "8 iterations"},
		"no matrix":        {change: func(k *Kernel) { k.MatrixHeld = 0 }, has: "Waves per SIMD", lacks: "matrix"},
		"no limit":         {change: func(k *Kernel) { k.Residency.Limit = 0 }, has: "at most 2 seen.", lacks: "limit"},
		"mixed waits":      {change: func(k *Kernel) { k.MixedWaits = 720 }, has: "wait_vmem is an upper bound: 18%", lacks: "s_endpgm or after"},
		"short waves":      {change: func(k *Kernel) { k.AtEnd = 320 }, has: "8% of the waves' time is at s_endpgm", lacks: "upper bound"},
		"dispatches":       {change: func(k *Kernel) { k.Dispatch, k.Dispatches, k.IsLongest = "d\x1b2", 3, true }, has: "the longest of 3", lacks: "\x1b"},
		"not the longest":  {change: func(k *Kernel) { k.Dispatches = 2 }, has: "one of 2 dispatches", lacks: "the longest"},
		"hidden stalls":    {change: func(k *Kernel) { k.Hidden, k.NotIssuing = 9, 10 }, has: "other work during 90%", lacks: "upper bound"},
		"cut short":        {change: func(k *Kernel) { k.Unfinished = 3 }, has: "The trace ends before 3 of these waves do", lacks: "--att-code"},
		"only waves":       {change: func(k *Kernel) { *k = Kernel{Waves: 2, WaveCycles: 9} }, has: "No cycle has a known cause", lacks: "--att-code"},
		"no waves":         {change: func(k *Kernel) { *k = Kernel{Name: "gemm"} }, has: "gemm: no traced wave", lacks: "%"},
	} {
		k := exampleKernel()
		c.change(k)
		text := strings.Join(k.Lines(), "\n")
		assert.Contains(t, text, c.has, name)
		assert.NotContains(t, text, c.lacks, name)
	}
}

func TestALongListOfOperationsIsCounted(t *testing.T) {
	var operations []Operation
	for i, opcode := range strings.Fields("a a a a b c") {
		operations = append(operations, Operation{Line: int64(i + 1), Text: opcode + " v0"})
	}
	assert.Equal(t, ", for a at 1, 2, 3; b at 5 and 2 more", waitClause(operations).String())
}

func TestSamplesWithoutReasonsClaimNoIssue(t *testing.T) {
	assert.Equal(t, []string{"7 PC samples. None tells of a stall, so they show where waves were and not why."}, (&Samples{Total: 7}).Lines())
}
