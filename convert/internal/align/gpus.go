package align

import (
	"fmt"
	"time"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/convert/internal/store"
	"github.com/traceconvert/trace-convert/internal/dialect"
)

// eachLaunchedGPU calls do for each GPU on which something was launched.
func eachLaunchedGPU(s *store.Store, do func(gpu event.GroupID, in *event.Input, smallestDelay time.Duration)) {
	t := s.Trace
	for gpu, delay := range s.Summary.SmallestDelay {
		if gpu != 0 && delay != store.NoDelay {
			do(event.GroupID(gpu), t.Processes[t.Groups[gpu].Process].Input, time.Duration(delay))
		}
	}
}

// warnOfGPUClocks warns of each GPU whose clock disagrees with its host's.
func warnOfGPUClocks(s *store.Store) (warned bool) {
	eachLaunchedGPU(s, func(gpu event.GroupID, in *event.Input, delay time.Duration) {
		if delay.Abs() <= dialect.PlausibleDelay {
			return
		}
		finding := "no operation starts sooner than %s after its launch"
		if delay < 0 {
			finding = "an operation starts %s before its launch"
		}
		in.Warn("the clocks of %s and the host disagree: "+finding+"; times are kept as recorded, and --align-gpu moves them",
			s.Trace.GroupName(gpu), delay.Abs().Round(time.Second))
		warned = true
	})
	return warned
}

// gpuCorrections returns, by group, what to add to the times of a GPU with a wrong
// clock so that its promptest operation starts with its call.
func gpuCorrections(s *store.Store) []int64 {
	t := s.Trace
	moves := make([]int64, len(t.Groups))
	eachLaunchedGPU(s, func(gpu event.GroupID, in *event.Input, delay time.Duration) {
		if delay < 0 || delay > dialect.PlausibleDelay {
			moves[gpu] = -int64(delay)
			t.Notes = append(t.Notes, fmt.Sprintf("%s: moved %s by %s, to its launches", in.Path, t.GroupName(gpu), -delay))
		}
	})
	return moves
}
