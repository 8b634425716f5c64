package analysis

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/collective"
)

// Collectives sums up the selected communication kernels, by rank and by operation. They were
// matched in the whole trace, so a selection does not change who came last.
type Collectives struct {
	trace    *event.Trace
	matching *collective.Matching
	finder   *collective.Finder

	ranks      map[collective.GPU]*RankRow
	operations map[CollectiveKey]*CollectiveRow
	rowOf      []*CollectiveRow // by collective, once one of its kernels has counted
}

// A RankRow is the part that one GPU of one process had in the collectives.
type RankRow struct {
	collective.GPU
	// Name is "rank 3" or "GPU 1", with the process if that is needed to tell rows apart.
	Name string
	// Collectives and Unmatched count its kernels whose peers were found, and were not.
	Collectives, Unmatched int64
	CameLast               int64
	// Wait is how long it waited for others, and Total the time of all its communication kernels.
	Wait, Total int64
	// WaitedFor sums what the others waited when it came last.
	WaitedFor int64
}

// A CollectiveKey is what the collectives of one row share.
type CollectiveKey struct {
	Operation string
	// Group and GroupRanks are the recorded name and members of the process group.
	Group, GroupRanks string
	// Ranks is the recorded size of the group, or else the number of kernels that were matched.
	// Bytes is the size of one collective. Each is 0 if unknown.
	Ranks int
	Bytes int64
	// Matched is false for kernels whose peers were not found. Their waiting is unknown, and counts as transfer.
	Matched bool
}

// A CollectiveRow sums up collectives of one operation, group and size.
type CollectiveRow struct {
	CollectiveKey
	Count int64
	// Total and Wait are sums over kernels, and Transfer a sum over collectives.
	Total, Wait, Transfer int64
}

// BusBandwidth returns the bus bandwidth of nccl-tests in GB/s, or NaN if it is unknown.
func (r *CollectiveRow) BusBandwidth() float64 {
	factor := collective.BusFactor(r.Operation, r.Ranks)
	if factor == 0 || r.Bytes == 0 || r.Transfer == 0 {
		return math.NaN()
	}
	return factor * float64(r.Bytes) * float64(r.Count) / float64(r.Transfer)
}

// NewCollectives returns the collector.
func NewCollectives(p *Pass) *Collectives {
	matching := cmp.Or(p.Matching, &collective.Matching{})
	return &Collectives{
		trace: p.Trace, matching: matching, finder: matching.NewFinder(),
		ranks: map[collective.GPU]*RankRow{}, operations: map[CollectiveKey]*CollectiveRow{},
		rowOf: make([]*CollectiveRow, len(matching.Collectives)),
	}
}

// Add implements [Collector].
func (c *Collectives) Add(b *event.Batch) {
	for i := range b.Events {
		if e := &b.Events[i]; e.Class == event.Communication && isSelected(e) {
			c.add(e, c.finder.Find(e))
		}
	}
}

// add counts an event. k is nil if it has no record.
func (c *Collectives) add(e *event.Event, k *collective.Kernel) {
	rank := c.rankOf(e.Track)
	rank.Total += e.Duration()
	if k == nil || k.Collective == collective.Unmatched {
		key := CollectiveKey{Operation: c.trace.Strings[e.Name]}
		if k != nil {
			key = c.keyOf(k)
		}
		rank.Unmatched++
		row := c.operation(key)
		row.Count++
		row.Total += e.Duration()
		row.Transfer += e.Duration()
		return
	}

	whole := &c.matching.Collectives[k.Collective]
	rank.Collectives++
	rank.Wait += c.matching.Wait(k)
	if whole.Last() == k {
		rank.CameLast++
		for _, other := range whole.Kernels {
			rank.WaitedFor += c.matching.Wait(other)
		}
	}
	if c.rowOf[k.Collective] == nil {
		c.rowOf[k.Collective] = c.addCollective(whole)
	}
	row := c.rowOf[k.Collective]
	row.Total += e.Duration()
	row.Wait += c.matching.Wait(k)
}

func (c *Collectives) addCollective(whole *collective.Collective) *CollectiveRow {
	key := c.keyOf(whole.Last())
	key.Matched = true
	key.Ranks = cmp.Or(key.Ranks, len(whole.Kernels))
	for _, k := range whole.Kernels {
		key.Bytes = max(key.Bytes, k.Bytes)
		key.Operation = max(key.Operation, c.matching.Call(k).Operation) // "send", whichever of it and "recv" came last
	}
	row := c.operation(key)
	row.Count++
	row.Transfer += whole.Transfer()
	return row
}

func (c *Collectives) keyOf(k *collective.Kernel) CollectiveKey {
	call := c.matching.Call(k)
	return CollectiveKey{Operation: call.Operation, Group: call.Group, GroupRanks: call.Ranks, Ranks: call.GroupSize, Bytes: k.Bytes}
}

func (c *Collectives) operation(key CollectiveKey) *CollectiveRow {
	if c.operations[key] == nil {
		c.operations[key] = &CollectiveRow{CollectiveKey: key}
	}
	return c.operations[key]
}

func (c *Collectives) rankOf(track event.TrackID) *RankRow {
	gpu := collective.GPU{Process: c.trace.Tracks[track].Process, Group: c.trace.Tracks[track].Group}
	if c.ranks[gpu] == nil {
		c.ranks[gpu] = &RankRow{GPU: gpu}
	}
	return c.ranks[gpu]
}

// Finish implements [Collector].
func (c *Collectives) Finish() {
	gpus := slices.Collect(maps.Keys(c.ranks))
	for i, name := range collective.Names(c.trace, gpus) {
		c.ranks[gpus[i]].Name = name
	}
}

// Ranks returns a row for each GPU that communicates, by rank, device and process.
func (c *Collectives) Ranks() []*RankRow {
	t := c.trace
	return slices.SortedFunc(maps.Values(c.ranks), func(a, b *RankRow) int {
		return cmp.Or(cmp.Compare(t.Processes[a.Process].Rank, t.Processes[b.Process].Rank),
			cmp.Compare(t.Groups[a.Group].Device, t.Groups[b.Group].Device), cmp.Compare(a.Process, b.Process), cmp.Compare(a.Group, b.Group))
	})
}

// Rows returns the rows by operation, group and size, the largest total first.
func (c *Collectives) Rows() []*CollectiveRow {
	return slices.SortedFunc(maps.Values(c.operations), func(a, b *CollectiveRow) int {
		order := cmp.Or(cmp.Compare(b.Total, a.Total), cmp.Compare(a.Operation, b.Operation), cmp.Compare(a.Group, b.Group),
			cmp.Compare(a.GroupRanks, b.GroupRanks), cmp.Compare(a.Ranks, b.Ranks), cmp.Compare(a.Bytes, b.Bytes))
		switch {
		case order != 0 || a.Matched == b.Matched:
			return order
		case a.Matched:
			return -1
		}
		return 1
	})
}

// Straggler says whether one rank is the one that the others wait for, or why that cannot be
// told. name is that of the finding's GPU, as in [Collectives.Ranks], or empty if it has none.
func (c *Collectives) Straggler() (finding collective.Finding, name string) {
	if len(c.ranks) == 0 {
		return collective.Finding{WorldSize: collective.WorldSize(c.trace)}, ""
	}
	finding = c.finder.Straggler()
	if finding.Caused > 0 && c.ranks[finding.GPU] != nil {
		name = c.ranks[finding.GPU].Name
	}
	return finding, name
}
