package nsys

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sources/internal/cuda"
)

func TestDiagnostics(t *testing.T) {
	const info, warning, failure = 1, 2, 3
	for _, c := range []struct {
		severity   int64
		text, want string
		isLoss     bool
	}{
		{severity: info, text: "Profiling has started."},
		{severity: info, text: "Number of events dropped: 0."},
		{severity: info, text: "Loaded CUPTI library: /lost+found/libcupti.so"},
		{severity: warning, text: "Not all NVTX events might have been collected.", want: " that not all events might have been collected"},
		{severity: warning, text: "Number of CUPTI events dropped: \t10.", want: ": Number of CUPTI events dropped: 10.", isLoss: true},
		{severity: warning, text: "Some events (12) were lost.", want: ": Some events (12) were lost.", isLoss: true},
		{severity: failure, text: "Failed to launch ./pot SECRET", want: ": Failed to launch ..."},
		{severity: failure, text: "Failed to launch: pot SECRET", want: ": Failed to launch: ..."},
	} {
		var in event.Input
		r := reader{Emitter: &cuda.Emitter{Recorder: &event.Recorder{Input: &in}}}
		r.diagnostic(&diagnosticRow{Severity: c.severity, Text: []byte(c.text)})
		var want []string
		if c.want != "" {
			want = []string{"Nsight Systems noted" + c.want}
		}
		assert.Equal(t, want, in.Warnings, c.text)
		assert.Equal(t, c.isLoss, len(in.Losses) > 0, c.text)
	}
}
