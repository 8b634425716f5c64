package collective

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/traceconvert/trace-convert/convert/event"
)

// A testJob has one input, process and stream for each rank. Its times are in microseconds.
type testJob struct {
	trace  *event.Trace
	log    Log
	events []event.Event
}

func newTestJob(ranks int) *testJob {
	t := event.NewTrace()
	for rank := range ranks {
		t.Inputs = append(t.Inputs, &event.Input{})
		t.Processes = append(t.Processes, event.Process{Input: t.Inputs[rank], Rank: rank})
		t.Stream(t.GPU(event.ProcessID(rank), 0), 7)
	}
	return &testJob{trace: t}
}

// add adds a kernel, which has no recorded group if group is empty.
func (j *testJob) add(rank int, group string, start, end int64) {
	var args event.Args
	args.Text(j.trace.Intern("Process Group Name"), []byte(group))
	e := event.Event{Start: 1000 * start, End: 1000 * end, Track: event.TrackID(rank), Name: j.trace.Intern("nccl"), Class: event.Communication}
	j.log.Add(j.trace, &e, args, nil)
	j.events = append(j.events, e)
}

// arrivals returns the ranks of each collective, in the order in which they came.
func (j *testJob) arrivals() (all [][]int) {
	for _, c := range Match(j.trace, &j.log).Collectives {
		var ranks []int
		for _, k := range c.Kernels {
			ranks = append(ranks, int(k.Track))
		}
		all = append(all, ranks)
	}
	return all
}

func (j *testJob) finding() Finding {
	finder := Match(j.trace, &j.log).NewFinder()
	for i := range j.events {
		finder.Find(&j.events[i])
	}
	return finder.Straggler()
}

func TestARecordedGroupIsMatchedInOrder(t *testing.T) {
	j := newTestJob(2)
	j.add(0, "g", 0, 100) // before the other's capture
	j.add(0, "g", 1000, 1900)
	j.add(1, "g", 1050, 1100)
	j.add(0, "g", 2000, 2100) // paired, but they do not overlap
	j.add(1, "g", 2100, 2200)
	j.add(0, "g", 3050, 3100)
	j.add(1, "g", 3000, 3100)
	j.add(0, "g", 4000, 4100) // of different groups
	j.add(1, "h", 4000, 4100)
	assert.Equal(t, [][]int{{0, 1}, {1, 0}}, j.arrivals())
}

func TestGroupsSideBySideStayApart(t *testing.T) {
	j := newTestJob(4)
	var want [][]int
	for i := range int64(10) {
		apart := 200 * min(i%3, 1) // some end together by chance
		j.add(0, "", 1000*i, 1000*i+500)
		j.add(1, "", 1000*i+10, 1000*i+501)
		j.add(2, "", 1000*i+20, 1000*i+500+apart)
		j.add(3, "", 1000*i+30, 1000*i+502+apart)
		want = append(want, []int{0, 1}, []int{2, 3})
	}
	assert.Equal(t, want, j.arrivals())
}

func TestPipelineStagesTalkInPairs(t *testing.T) {
	j := newTestJob(4)
	var want [][]int
	for i := range 30 {
		stage, at := i%3, 1000*int64(i)
		j.add(stage+1, "", at, at+500)
		j.add(stage, "", at+300, at+505)
		want = append(want, []int{stage + 1, stage})
	}
	assert.Equal(t, want, j.arrivals())
}

func TestStrangersAreNotMatched(t *testing.T) {
	for ranks := 2; ranks < 6; ranks++ {
		j, random := newTestJob(ranks), rand.New(rand.NewPCG(1, 1))
		for i := range int64(200) {
			for rank := range ranks {
				j.add(rank, "", 5000*i, 5000*i+1000+random.Int64N(3000))
			}
		}
		assert.Len(t, Offsets(j.trace, &j.log, j.trace.Inputs).Unlinked, ranks-1)
		finding := j.finding()
		assert.Equal(t, TooPartial, finding.Answer)
		assert.Zero(t, finding.Collectives)
	}
}

func TestAnswers(t *testing.T) {
	onlyRank1 := func(by int64) func(int, int) int64 {
		return func(_, rank int) int64 {
			if rank == 1 {
				return by
			}
			return 0
		}
	}
	for name, test := range map[string]struct {
		ranks, collectives int
		lateness           func(collective, rank int) int64
		world              string
		want               Answer
		doubt              Doubt
	}{
		"alone":              {ranks: 1, collectives: 50, lateness: onlyRank1(500), want: OneRank},
		"always late":        {ranks: 4, collectives: 50, lateness: onlyRank1(500), want: StandsOut},
		"one of two":         {ranks: 2, collectives: 20, lateness: onlyRank1(500), want: StandsOut},
		"eight collectives":  {ranks: 4, collectives: 8, lateness: onlyRank1(500), want: TooShort},
		"late by a trifle":   {ranks: 4, collectives: 50, lateness: onlyRank1(2), want: NoneStandsOut},
		"ranks are missing":  {ranks: 4, collectives: 50, lateness: onlyRank1(2), world: `{"world_size":8}`, want: TooPartial, doubt: MayBeOthers},
		"late in turn":       {ranks: 4, collectives: 50, lateness: func(i, rank int) int64 { return int64((i + rank) % 4 * 200) }, want: NoneStandsOut},
		"late once":          {ranks: 4, collectives: 50, lateness: func(i, rank int) int64 { return int64(i/49) * onlyRank1(800)(i, rank) }, want: TooShort, doubt: MayBeChance},
		"late once per step": {ranks: 4, collectives: 100, lateness: func(i, rank int) int64 { return int64(i%10/9)*onlyRank1(800)(i, rank) + int64((i+rank)%4) }, want: StandsOut},
	} {
		j := newTestJob(test.ranks)
		j.trace.Inputs[0].Members = []event.Member{{Key: "distributedInfo", Value: []byte(test.world)}}
		for i := range test.collectives {
			for rank := range test.ranks {
				j.add(rank, "g", 1000*int64(i)+test.lateness(i, rank), 1000*int64(i)+900)
			}
		}
		finding := j.finding()
		assert.Equal(t, test.want, finding.Answer, name)
		assert.Equal(t, test.doubt, finding.Doubt, name)
		if test.want == StandsOut {
			assert.EqualValues(t, 1, finding.GPU.Process, name)
		}
	}
}

func TestAClockThatRunsAheadIsNoStraggler(t *testing.T) {
	j := newTestJob(3)
	for i := range int64(50) {
		for rank, ahead := range []int64{0, 300, 0} {
			j.add(rank, "g", 1000*i+ahead, 1000*i+ahead+600)
		}
	}
	finding := j.finding()
	assert.Equal(t, TooPartial, finding.Answer)
	assert.Equal(t, MayBeClock, finding.Doubt)
}

func TestInputsWithoutACommonClockAreNotMatched(t *testing.T) {
	j := newTestJob(2)
	j.add(0, "g", 0, 100)
	j.add(1, "g", 50, 100)
	j.log.InputsApart = true
	assert.Empty(t, j.arrivals())
}

func TestTheOriginOfADelayIsBlamed(t *testing.T) {
	// Rank 0 holds up rank 1 alone, which then holds up six others.
	j := newTestJob(8)
	for i := range int64(30) {
		at := 2000 * i
		j.add(1, "pair", at, at+600)
		j.add(0, "pair", at+500, at+600)
		j.add(1, "rest", at+600, at+700)
		for rank := 2; rank < 8; rank++ {
			j.add(rank, "rest", at+100, at+700)
		}
	}
	finding := j.finding()
	assert.Equal(t, StandsOut, finding.Answer)
	assert.EqualValues(t, 0, finding.GPU.Process)
	assert.EqualValues(t, 29*7*500_000, finding.Caused)
	assert.EqualValues(t, 30*500_000, finding.WaitedFor, "as in the report, with the first meeting and without what is passed on")
}

func TestOffsetsChainThroughGroups(t *testing.T) {
	for _, jitter := range []int64{1, 300} {
		j, random := newTestJob(3), rand.New(rand.NewPCG(1, 1))
		for i := range int64(20) {
			end := 2000*i + 500 + random.Int64N(jitter)
			j.add(0, "a", end-200, end)
			if i >= 3 {
				j.add(1, "a", end+70_000-100, end+70_000)
				j.add(1, "b", end+70_000+100, end+70_000+500)
			}
			j.add(2, "b", end-5000+200, end-5000+500)
		}
		clocks := Offsets(j.trace, &j.log, j.trace.Inputs)
		if jitter == 1 {
			assert.Len(t, clocks.Unlinked, 2, "each turn of the loop looks like the next")
			continue
		}
		assert.EqualValues(t, -70_000_000, clocks.Shifts[j.trace.Inputs[1]])
		assert.EqualValues(t, 5_000_000, clocks.Shifts[j.trace.Inputs[2]])
	}
}

func TestBusFactor(t *testing.T) {
	for operation, want := range map[string]float64{
		"allreduce": 1.5, "allreduce_coalesced": 1.5, "_allgather_base": 0.75, "_reduce_scatter_base": 0.75, "all_to_allv": 0.75,
		"broadcast": 1, "reduce": 1, "send": 1, "barrier": 0,
	} {
		assert.InDelta(t, want, BusFactor(operation, 4), 0, operation)
	}
	assert.Zero(t, BusFactor("allreduce", 0))
}
