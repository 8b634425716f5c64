package nvprof

import (
	_ "embed"
	"strconv"
	"strings"
)

// nvprof stores numbers where it prints names. Each line of these lists is a
// number and what it stands for: the callback ids of CUPTI 13.2, and the metrics
// of --analysis-metrics from Kepler to Volta, with the type of their values.
var (
	//go:embed ids/runtime.txt
	runtimeCalls string
	//go:embed ids/driver.txt
	driverCalls string
	//go:embed ids/metrics.txt
	metricNames string
)

// lookUp returns the rest of the line that starts with id. A profile uses a few
// dozen ids, so searching costs less than building a table would.
func lookUp(list string, id int64) (entry string, ok bool) {
	start := strconv.FormatInt(id, 10) + " "
	entry, ok = strings.CutPrefix(list, start)
	if !ok {
		_, entry, ok = strings.Cut(list, "\n"+start)
	}
	entry, _, _ = strings.Cut(entry, "\n")
	return strings.TrimSpace(entry), ok
}
