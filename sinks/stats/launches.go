package stats

import (
	"cmp"
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sinks/internal/table"
)

// launches has, for each kernel, the time of its calls and the wait until it ran.
type launches struct {
	rows  []*launchRow
	byKey map[rowKey]*launchRow
}

type launchRow struct {
	rowKey
	// A delay counts from the call's start. A queue time counts from its end, as
	// NVIDIA's does, and a kernel that starts sooner has none.
	call, delay, queue samples
}

func newLaunches() *launches { return &launches{byKey: map[rowKey]*launchRow{}} }

func (l *launches) add(kernel *event.Event, call *event.Arrow, site uint32) {
	if call == nil || call.Kind != event.API {
		return
	}
	key := rowKey{name: kernel.Name, site: site}
	r := l.byKey[key]
	if r == nil {
		r = &launchRow{rowKey: key}
		l.byKey[key], l.rows = r, append(l.rows, r)
	}
	r.call.add(call.End - call.Start)
	if r.delay.add(kernel.Start - call.Start); kernel.Start >= call.End {
		r.queue.add(kernel.Start - call.End)
	}
}

func (t *tally) launchesTable(bool) *table.Table {
	rows := t.launches.rows
	slices.SortStableFunc(rows, func(a, b *launchRow) int { return cmp.Compare(b.call.total, a.call.total) })
	columns := []table.Column[*launchRow]{
		table.Col("name", "Kernel", table.Name, func(r *launchRow) table.Value { return table.String(t.trace.Strings[r.name]) }),
		table.Col("count", "Count", table.Count, func(r *launchRow) table.Value { return table.Int(r.call.count) }),
		table.Col("call_total_ns", "Calls", table.Time, func(r *launchRow) table.Value { return table.Int(r.call.total) }),
	}
	figures := func(prefix string, titles [5]string, of func(*launchRow) *samples) {
		for i, figure := range []func(*samples) table.Value{(*samples).mean, (*samples).median, (*samples).least, (*samples).most, (*samples).p95} {
			key, unit := [5]string{"mean", "median", "min", "max", "p95"}[i], [5]table.Unit{table.MeanTime, table.MeanTime, table.Time, table.Time, table.Time}[i]
			columns = append(columns, table.Col(prefix+"_"+key+"_ns", titles[i], unit, func(r *launchRow) table.Value { return figure(of(r)) }))
		}
	}
	figures("call", [5]string{"Mean call"}, func(r *launchRow) *samples { return &r.call })
	figures("delay", [5]string{"Mean delay", "Median?", "Min?", "Max?", "P95?"}, func(r *launchRow) *samples { return &r.delay })
	columns = append(columns, table.Col("queue_count", "", table.Count, func(r *launchRow) table.Value { return table.Int(r.queue.count) }))
	figures("queue", [5]string{}, func(r *launchRow) *samples { return &r.queue })
	return table.New("", "Launches", rows, append(columns, siteColumns(t.sites, func(r *launchRow) uint32 { return r.site })...)...)
}
