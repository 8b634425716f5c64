package rocprof

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/spill"
	"github.com/traceconvert/trace-convert/sources/internal/input"
)

// markerFiles returns a CSV and a JSON file of many chunks, and the lines of their events.
// Most of their bytes are in texts that look like further records.
func markerFiles() (csvText, jsonText string, want []string) {
	const markers = 3000
	var rows, messages, records []string
	for i := 1; i <= markers; i++ {
		name := fmt.Sprint("step ", i, strings.Repeat("\nMARKER_CORE_API,false,40,40,1,5,6", 10), "\nend")
		want = append(want, fmt.Sprintf("%s at %d", name, 10*i))
		rows = append(rows, fmt.Sprintf("\"MARKER_CORE_API\",\"%s\",40,40,%d,%d,%d\n", name, i, 10*i, 10*i+5))
		messages = append(messages, fmt.Sprintf(`{"key":%d,"value":%q}`, i, name))
		records = append(records, fmt.Sprintf(`{"kind":0,"operation":0,"thread_id":40,"correlation_id":{"internal":%d},"other":[0%s],"start_timestamp":%d,"end_timestamp":%d}`,
			i, strings.Repeat(`,{"kind":0,"start_timestamp":5,"end_timestamp":6}`, i%10), 10*i, 10*i+5))
	}
	csvText = "Domain,Function,Process_Id,Thread_Id,Correlation_Id,Start_Timestamp,End_Timestamp\n" + strings.Join(rows, "")
	// The records come before their tables, as in a file whose keys have been sorted.
	jsonText = `{"rocprofiler-sdk-tool":[{"buffer_records":{"marker_api":[` + strings.Join(records, ",") + `]},"callback_records":{"counter_collection":[]},` +
		`"strings":{"buffer_records":[{"kind":"MARKER_CORE_API","operations":["roctxRangePushA"]}],"marker_api":[` + strings.Join(messages, ",") + `]}}]}`
	return csvText, jsonText, want
}

func gzipped(t *testing.T, text string) []byte {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write([]byte(text))
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return packed.Bytes()
}

func TestLargeFilesReadAlikeOnAnyNumberOfThreads(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	csvText, jsonText, want := markerFiles()
	readCSV := func(f *input.File, rec *event.Recorder) error { return groupCSV([]*input.File{f})[0].Read(rec) }
	cases := []struct {
		name    string
		content []byte
		read    func(*input.File, *event.Recorder) error
	}{
		{name: "markers.csv", content: []byte(csvText), read: readCSV},
		{name: "markers.csv.gz", content: gzipped(t, csvText), read: readCSV},
		{name: "markers.json", content: []byte(jsonText), read: readJSON},
		{name: "markers.json.gz", content: gzipped(t, jsonText), read: readJSON},
	}
	for _, c := range cases {
		path := filepath.Join(t.TempDir(), c.name)
		require.NoError(t, os.WriteFile(path, c.content, 0o600))
		f, err := input.Open(&input.Env{Context: t.Context(), Budget: spill.NewBudget(1<<20, t.TempDir())}, path)
		require.NoError(t, err)
		for _, threads := range []int{1, 2, 16} {
			runtime.GOMAXPROCS(threads)
			log := &eventLog{trace: event.NewTrace()}
			require.NoError(t, c.read(f, event.NewRecorder(log.trace, log)))
			require.True(t, slices.Equal(want, log.lines), "%s on %d threads", c.name, threads)
		}
		f.Close()
	}
}
