package rocprof

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/spill"
	"github.com/traceconvert/trace-convert/sources/internal/input"
)

func TestJSONSectionsInAnyOrder(t *testing.T) {
	const (
		tables = `"agents":[{"id":{"handle":5},"type":2,"gpu_index":3}],"counters":[{"id":{"handle":7},"name":"cycles"}],` +
			`"strings":{"pc_sample_instructions":["s_nop"]},"kernel_symbols":[{"size":1,"kernel_id":1,"formatted_kernel_name":"brew"}]`
		codeObjects = `"code_objects":[{"code_object_id":2,"agent_id":{"handle":5}}]`
		kernel      = `{"start_timestamp":10,"end_timestamp":20,"dispatch_info":{"agent_id":{"handle":5},"kernel_id":1,"dispatch_id":1}}`
		counters    = `"callback_records":{"counter_collection":[{"dispatch_data":` + kernel + `,"records":[{"counter_id":{"handle":7},"value":4}]}]}`
		noCounters  = `"callback_records":{"counter_collection":[]}`
		samples     = `"buffer_records":{"kernel_dispatch":[` + kernel + `],` +
			`"pc_sample_host_trap":[{"record":{"pc":{"code_object_id":2},"timestamp":15},"inst_index":0}]}`
		noSamples = `"buffer_records":{"kernel_dispatch":[` + kernel + `],"pc_sample_host_trap":[]}`
	)
	all := []string{"brew at 10 cycles=4", "s_nop at 15"}
	cases := []struct {
		name     string
		sections []string
		passes   int
		want     []string
	}{
		{name: "as written", sections: []string{tables, codeObjects, counters, samples}, passes: 1, want: all},
		{name: "no code objects and no samples", sections: []string{tables, noCounters, noSamples}, passes: 1, want: []string{"brew at 10"}},
		{name: "code objects last", sections: []string{tables, counters, samples, codeObjects}, passes: 2, want: all},
		{name: "records first", sections: []string{noSamples, noCounters, codeObjects, tables}, passes: 2, want: []string{"brew at 10"}},
		{name: "records and counters first", sections: []string{samples, counters, codeObjects, tables}, passes: 3, want: all},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "results.json")
			require.NoError(t, os.WriteFile(path, []byte(`{"rocprofiler-sdk-tool":[{`+strings.Join(c.sections, ",")+`}]}`), 0o600))
			f, err := input.Open(&input.Env{Context: t.Context(), Budget: spill.NewBudget(1<<20, t.TempDir())}, path)
			require.NoError(t, err)
			defer f.Close()
			log := &eventLog{trace: event.NewTrace()}
			file := jsonFile{File: f, rec: event.NewRecorder(log.trace, log)}
			defer file.close()
			file.rec.BeginInput(event.Input{})

			require.NoError(t, file.readSections())
			require.NoError(t, file.processes[0].finish())
			slices.Sort(log.lines)
			assert.Equal(t, c.want, log.lines)
			assert.Equal(t, c.passes, file.passes)
			require.NotEmpty(t, log.trace.Tracks)
			for _, track := range log.trace.Tracks {
				assert.Equal(t, 3, log.trace.Groups[track.Group].Device)
			}
		})
	}
}
