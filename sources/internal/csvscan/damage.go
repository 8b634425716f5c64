package csvscan

import (
	"path/filepath"

	"github.com/traceconvert/trace-convert/convert/event"
)

// Damage counts the rows that were not well formed.
type Damage struct {
	// Repaired rows had quotes in their free text that seemed to end it.
	Repaired int64
	// Dropped rows were passed over in salvaging. FirstFault is that of the first.
	Dropped    int64
	FirstFault error
}

func (d *Damage) add(later Damage) {
	d.Repaired += later.Repaired
	d.Dropped += later.Dropped
	if d.FirstFault == nil {
		d.FirstFault = later.FirstFault
	}
}

// Account notes the damage of the file at a path in its input.
func (d Damage) Account(in *event.Input, path string) {
	for range d.Repaired {
		in.Flaw("rows with unescaped quotes in a name")
	}
	if d.Dropped > 0 {
		in.Warn("%s: %v; reading resumed at the next record", filepath.Base(path), d.FirstFault)
		in.Lose("damaged lines of CSV, of one record or more", d.Dropped)
	}
}
