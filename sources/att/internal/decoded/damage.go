package decoded

import (
	"maps"
	"slices"
	"sync"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sources/internal/jsonscan"
)

// A damageList gathers what was repaired in a directory's files and what was left out of
// them. A file may be read several times and on any goroutine, and must count once.
type damageList struct {
	mutex  sync.Mutex
	texts  map[string]jsonscan.Damage // by file
	losses map[fileLoss]int64
}

// A fileLoss is a kind of thing that was left out of one file.
type fileLoss struct{ file, what string }

// add takes what one pass over a file has met.
func (l *damageList) add(name string, f *jsonFile) {
	damage := f.Damage()
	if damage.IsZero() && len(f.losses) == 0 {
		return
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.texts == nil {
		l.texts, l.losses = map[string]jsonscan.Damage{}, map[fileLoss]int64{}
	}
	damage.Merge(l.texts[name])
	l.texts[name] = damage
	for what, n := range f.losses {
		loss := fileLoss{file: name, what: what}
		l.losses[loss] = max(l.losses[loss], n)
	}
}

// account reports it all, in an order that does not depend on the goroutines.
func (l *damageList) account(in *event.Input) {
	var all jsonscan.Damage
	for _, name := range slices.Sorted(maps.Keys(l.texts)) {
		all.Add(name, l.texts[name])
	}
	all.Account(in)
	totals := map[string]int64{}
	for loss, n := range l.losses {
		totals[loss.what] += n
	}
	for _, what := range slices.Sorted(maps.Keys(totals)) {
		in.Lose(what, totals[what])
	}
	l.texts, l.losses = nil, nil
}
