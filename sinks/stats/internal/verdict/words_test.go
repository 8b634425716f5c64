package verdict

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/traceconvert/trace-convert/internal/collective"
)

const ms = 1_000_000

func evenSteps(family string, count int, parts Parts) Steps {
	step := Step{Name: family, Nth: 1, Parts: parts}
	return Steps{Family: family, Count: count, GPUs: 1, Processes: 1, Median: step, Longest: step, Shortest: step}
}

// hostBound is a verdict with nothing to qualify.
func hostBound() *Verdict {
	return &Verdict{
		Steps: []Steps{evenSteps("step", 3, Parts{Compute: 17 * ms, Communication: 4 * ms, Host: 78 * ms, Queued: ms})},
		Work: Work{Total: 1000, ByOperators: 1000, HasOperators: true, Largest: []Consumer{
			{Name: "collectives", Time: 280}, {Name: "aten::mm", Time: 240}, {Name: "aten::add", Time: 9},
		}},
		Capture: Capture{Operations: 50, StepTime: 500, TrailingSteps: 1},
	}
}

func TestAPlainVerdictHasTwoLines(t *testing.T) {
	assert.Equal(t, []string{
		"3 steps of 100 ms. The GPU computes for 17% of a step, and waits for the host for 78%.",
		"Most GPU time: collectives 28%, aten::mm 24%.",
	}, hostBound().Lines())
}

func TestWording(t *testing.T) {
	ranks := func(f collective.Finding) func(*Verdict) {
		return func(v *Verdict) { v.Ranks = Ranks{Finding: f, Name: "rank 7"} }
	}
	for want, change := range map[string]func(*Verdict){
		"1 step of 100 ms. The GPU computes for 17% of it,": func(v *Verdict) { v.Steps[0].Count = 1 },
		"Too few steps to tell what is usual.":              func(v *Verdict) { v.Steps[0].Count = 2 },
		"of 100 ms on 4 GPUs. The average GPU computes":     func(v *Verdict) { v.Steps[0].GPUs = 4 },
		"of 100 ms in 4 processes.":                         func(v *Verdict) { v.Steps[0].GPUs, v.Steps[0].Processes = 4, 4 },
		"3 steps of 100 ms to 300 ms. The GPU computes for 17% of the median step (100 ms)": func(v *Verdict) {
			v.Steps[0].Longest.Host += 200 * ms
		},
		"No steps found. GPU work spans 100 ms. The GPU computes for 17% of that span": func(v *Verdict) { v.Steps[0].IsWholeTrace = true },
		"No steps found. GPU work starts after 2.00 s and spans 100 ms.": func(v *Verdict) {
			v.Steps[0].IsWholeTrace, v.Steps[0].Lead = true, 2000*ms
		},
		"No steps found. In the whole trace, whatever is selected, GPU work spans 100 ms.": func(v *Verdict) {
			v.Steps[0].IsWholeTrace, v.Steps[0].IsPartlySelected = true, true
		},
		"decode: 9 steps of 1.00 ms. The GPU computes for over 99% of a step.": func(v *Verdict) {
			v.Steps = append(v.Steps, evenSteps("decode", 9, Parts{Compute: ms - 1, Copy: 1}))
		},
		"Most GPU time, by class: collectives 28%, aten::mm 24%. Operators launched under 1% of the GPU time.": func(v *Verdict) {
			v.Work.Grouping, v.Work.ByOperators = ByClass, 1
		},
		`Most GPU time: \x1b[2J\n 28%`:                        func(v *Verdict) { v.Work.Largest[0].Name = "\x1b[2J\n" },
		"30% of the GPU time has no launch in the capture.":   func(v *Verdict) { v.Capture.Unlaunched, v.Capture.UnlaunchedTime = 5, 300 },
		"These steps own 1% of the GPU time.":                 func(v *Verdict) { v.Capture.StepTime = 10 },
		"is partial (records were lost), so idle time may be": func(v *Verdict) { v.Capture.HasLosses = true },
		"may be partial (its profiler says so)":               func(v *Verdict) { v.Capture.MayHaveLosses = true },
		"may be partial (GPU records stop 2 steps early)":     func(v *Verdict) { v.Capture.TrailingSteps = 2 },
		"is partial (GPU records stop 9 steps early)":         func(v *Verdict) { v.Capture.TrailingSteps, v.Capture.MayHaveLosses = 9, true },
		"The idle time may be work that the capture missed":   func(v *Verdict) { v.Steps[0].Median.Queued = 40 * ms },
		"and idles with no known cause for 29%":               func(v *Verdict) { v.Capture.Unlaunched, v.Steps[0].Median.Queued = 1, 40*ms },
		"No launches are recorded":                            func(v *Verdict) { v.Capture.Unlaunched = 50 },
		"The clocks of GPU and host disagree":                 func(v *Verdict) { v.Capture.ClocksDisagree = true },
		"The trace has only 2 of the job's 128 ranks.":        func(v *Verdict) { v.Capture.Ranks, v.Capture.JobRanks = 2, 128 },
		"Left out for having no GPU work: 29 of 96 steps.":    func(v *Verdict) { v.Capture.EmptySteps, v.Capture.AllSteps = 29, 96 },
		"Steps include the work that is not selected.":        func(v *Verdict) { v.Steps[0].IsPartlySelected = true },
		"There is no GPU work to sum up.":                     func(v *Verdict) { *v = Verdict{} },
		"use --align collectives.": func(v *Verdict) {
			v.Ranks = Ranks{Finding: collective.Finding{Answer: collective.TooPartial, Unmatched: 9}, HasSeveralClocks: true}
		},
		"No rank stands out": ranks(collective.Finding{Answer: collective.NoneStandsOut}),
		"12 of 20 communication kernels have no matching peer": ranks(collective.Finding{Answer: collective.TooPartial, Kernels: 20, Unmatched: 12}),
		"Too few collectives to tell a slow rank from chance; rank 7 came last to 5 of its 8 collectives.": ranks(
			collective.Finding{Answer: collective.TooShort, GPUs: 8, CameLast: 5, Joined: 8}),
		"Too few collectives to tell a slow rank from chance.": ranks(
			collective.Finding{Answer: collective.TooShort, GPUs: 2, CameLast: 5, Joined: 8}),
		"The others wait for rank 7: it came last to 30 of its 40 collectives, and they waited 95.0 ms for it.": ranks(
			collective.Finding{Answer: collective.StandsOut, Wait: 100 * ms, Caused: 90 * ms, WaitedFor: 95 * ms, CameLast: 30, Joined: 40}),
		"The ranks that it delays then delay others.": ranks(collective.Finding{Answer: collective.StandsOut, Wait: 100, Caused: 90, WaitedFor: 20}),
		"The others waited 18.0 ms for rank 7, which came last to 15 of its 31 collectives, but these are too few to rule out chance.": ranks(
			collective.Finding{Answer: collective.TooShort, Doubt: collective.MayBeChance, WaitedFor: 18 * ms, CameLast: 15, Joined: 31}),
		"rank 7 starts late but also ends late": ranks(collective.Finding{Answer: collective.TooPartial, Doubt: collective.MayBeClock, Unmatched: 1}),
		"that were captured do not tell":        ranks(collective.Finding{Answer: collective.TooPartial, Doubt: collective.MayBeOthers, Unmatched: 1}),
	} {
		v := hostBound()
		change(v)
		assert.Contains(t, strings.Join(v.Lines(), "\n"), want)
	}
}

func TestAVerdictHasAtMostFiveLines(t *testing.T) {
	v := hostBound()
	for _, family := range []string{"prefill", "decode", "verify"} {
		v.Steps = append(v.Steps, evenSteps(family, 1, Parts{Compute: ms}))
	}
	v.Ranks.Answer = collective.TooShort
	lines := v.Lines()
	assert.Len(t, lines, 5)
	assert.Equal(t, "There are 4 families of steps.", lines[4])
}
