package dialect

import (
	"strconv"
	"strings"

	"github.com/traceconvert/trace-convert/internal/lazy"
)

// Perfetto sorts the rows of a process by name. These groups of a thread trace are named so
// that they come in this order, and before "Pipes", "SE" and "SQ".
const (
	UtilizationGroup = "All SIMDs"
	OccupancyGroup   = "Occupancy"
	// WavesGroup has the rows of the traced wave slots in a Perfetto file. They are threads
	// elsewhere, and their ranks in the group are their tids.
	WavesGroup = "Per wave"
)

// wavesPrefix starts the name of each row of the [WavesGroup].
const wavesPrefix = WavesGroup + ": "

// SlotRow returns the name in the [WavesGroup] of a row of a traced wave slot. The brackets
// sort a slot's waves, which hold its iterations, above its instructions.
func SlotRow(name string) string { return wavesPrefix + strings.Replace(name, " waves", " (waves)", 1) }

// ParseSlotRow is the inverse of [SlotRow].
func ParseSlotRow(row string) (name string, ok bool) {
	name, ok = strings.CutPrefix(row, wavesPrefix)
	return strings.Replace(name, " (waves)", " waves", 1), ok
}

var (
	slotRow   = lazy.Regexp(`^SE\d+ CU\d+ SIMD\d+ slot \d+ [a-z ]+$`)
	helperRow = lazy.Regexp(`(?s)^Thread (\d+): (.+)$`)
)

// IsSlotRow reports whether a thread's name is that of a row of a traced wave slot.
func IsSlotRow(name string) bool { return slotRow().MatchString(name) }

// HelperRow returns the name of the row of an idle helper thread. It sorts after "GPU".
func HelperRow(tid int64, name string) string {
	row := "Thread " + strconv.FormatInt(tid, 10)
	if name == "" {
		return row
	}
	return row + ": " + name
}

// ParseHelperRow is the inverse of [HelperRow] for a thread that has a name.
func ParseHelperRow(row string) (tid int64, name string, ok bool) {
	match := helperRow().FindStringSubmatch(row)
	if match == nil {
		return 0, "", false
	}
	tid, err := strconv.ParseInt(match[1], 10, 64)
	return tid, match[2], err == nil
}

// RangesRow is the name of a GPU's row of projected ranges.
const RangesRow = "Ranges"
