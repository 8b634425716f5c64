package analysis

import (
	"cmp"
	"math"
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
)

// A Usage is the union of the operations at one site, which is usually a device.
type Usage struct {
	Site       SiteID
	Operations int64
	// Busy is the time in which an activity went on. Hidden is the part of that
	// during which a kernel computed.
	Busy, Hidden [activityCount]int64
	// Gaps are the longest times in which nothing ran, the longest first.
	Gaps []Gap

	// Operations come by start, so all that began before now are described by the
	// latest end of each activity.
	start, now int64
	until      [activityCount]int64
}

// Span returns the time from the first operation's start to the last end.
func (u *Usage) Span() int64 { return u.idleFrom() - u.start }

// idleFrom returns the latest end of the operations so far.
func (u *Usage) idleFrom() int64 { return u.until[AnyActivity] }

func (u *Usage) addOperation(e *event.Event, activity Activity) {
	u.advance(e.Start)
	u.Operations++
	u.until[AnyActivity] = max(u.until[AnyActivity], e.End)
	u.until[activity] = max(u.until[activity], e.End)
}

// advance counts the time up to an instant, before which no other operation starts.
func (u *Usage) advance(to int64) {
	for activity := range activityCount {
		end := min(u.until[activity], to)
		if end > u.now {
			u.Busy[activity] += end - u.now
			u.Hidden[activity] += max(min(end, u.until[Computing]), u.now) - u.now
		}
	}
	u.now = to
}

// GPUs collects how busy each GPU was, and its longest gaps.
type GPUs struct {
	// Sites are those of the pass or, if it does not split by process, the devices.
	Sites *Sites

	trace   *event.Trace
	usages  []*Usage
	bySite  []*Usage
	hosts   []host        // by process
	threads []*hostThread // by track; nil unless it is a host's thread
}

// NewGPUs returns the collector of GPU usage and gaps.
func NewGPUs(p *Pass) *GPUs {
	t := p.Trace
	sites := p.Sites
	if !sites.Split.Process {
		sites = NewSites(t, Split{Process: true, Device: true, Rank: sites.Split.Rank})
	}
	g := &GPUs{
		Sites:   sites,
		trace:   t,
		bySite:  make([]*Usage, len(sites.list)),
		hosts:   make([]host, len(t.Processes)),
		threads: make([]*hostThread, len(t.Tracks)),
	}
	for id := range t.Tracks {
		if track := &t.Tracks[id]; track.Role == event.ThreadTrack && track.Unit == nil {
			host := &g.hosts[track.Process]
			g.threads[id] = &hostThread{host: host, track: event.TrackID(id)}
			host.threads = append(host.threads, g.threads[id])
		}
	}
	return g
}

// Add implements [Collector].
func (g *GPUs) Add(b *event.Batch) {
	for i := range b.Events {
		e := &b.Events[i]
		if thread := g.threads[e.Track]; thread != nil {
			if !thread.hasArrows && len(b.Arrows(i)) > 0 {
				thread.noteArrows()
			}
			thread.add(e)
		}
		if e.Kind.IsOperation() && isSelected(e) {
			g.addOperation(e, b.Arrows(i))
		}
	}
}

func (g *GPUs) addOperation(e *event.Event, arrows []event.Arrow) {
	track := &g.trace.Tracks[e.Track]
	if track.Group == 0 {
		return
	}
	host := &g.hosts[track.Process]
	site := g.Sites.ofTrack(e.Track)
	u := g.bySite[site]
	if u == nil {
		u = &Usage{Site: site, start: e.Start, now: e.Start}
		g.bySite[site] = u
		g.usages = append(g.usages, u)
		host.usages = append(host.usages, u)
	} else if e.Start > u.idleFrom() {
		u.endGap(e.Start, host, g.launchingThread(arrows, host))
	}
	u.addOperation(e, activityOf(e))
}

// launchingThread returns the thread of a host that launched an operation, or nil.
func (g *GPUs) launchingThread(arrows []event.Arrow, h *host) *hostThread {
	if call := event.Launcher(arrows); call != nil {
		if thread := g.threads[call.Track]; thread != nil && thread.host == h {
			return thread
		}
	}
	return nil
}

// Finish implements [Collector].
func (g *GPUs) Finish() {
	for _, u := range g.usages {
		u.advance(math.MaxInt64)
	}
	slices.SortFunc(g.usages, func(a, b *Usage) int {
		x, y := g.Sites.Get(a.Site), g.Sites.Get(b.Site)
		return cmp.Or(
			cmp.Compare(x.Process, y.Process),
			cmp.Compare(g.trace.Groups[x.Group].Device, g.trace.Groups[y.Group].Device),
			cmp.Compare(a.Site, b.Site),
		)
	})
}

// Usages returns the sites that ran something, by process and device.
func (g *GPUs) Usages() []*Usage { return g.usages }

// Gaps returns the longest gaps of every site, the longest first.
func (g *GPUs) Gaps() []Gap {
	var gaps []Gap
	for _, u := range g.usages {
		gaps = append(gaps, u.Gaps...)
	}
	slices.SortStableFunc(gaps, longestFirst)
	return gaps
}
