package family

import "github.com/traceconvert/trace-convert/convert/event"

// A Tally is a name of ranges, and their number.
type Tally struct {
	Name  string
	Count int64
}

// Guess returns the family of each name, where only their counts are known, as in statistics
// that were saved without families. It takes a number to rise unless one of its names recurs.
func Guess(tallies []Tally) []string {
	t := event.NewTrace()
	var f Finder
	for _, tally := range tallies {
		for range min(tally.Count, 2) {
			f.Add(t, &event.Event{Kind: event.Range, Name: t.Intern(tally.Name)})
		}
	}
	f.Apply(t)
	families := make([]string, len(tallies))
	for i, tally := range tallies {
		families[i] = t.Strings[t.Family(t.Intern(tally.Name))]
	}
	return families
}
