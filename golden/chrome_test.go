package golden

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/traceconvert/trace-convert/golden/internal/synth"
	"github.com/traceconvert/trace-convert/golden/internal/view"
	pb "github.com/traceconvert/trace-convert/proto"
)

// survivesReading converts each of our outputs again.
func survivesReading(t *testing.T, c *conversion) {
	t.Helper()
	for i, timeline := range c.both() {
		again := converted(t, c.paths[i])
		sameLines(t, timeline.SliceLines(), again.SliceLines(), "slices of "+c.paths[i])
		sameLines(t, timeline.ArrowLines(), again.both()[i].ArrowLines(), "arrows of "+c.paths[i])
		require.Len(t, again.Counters, len(timeline.Counters))
		require.Equal(t, timeline.Origin, again.Origin)
	}
}

func chromeOf(t *testing.T, text string) string {
	t.Helper()
	return writeFile(t, t.TempDir()+"/in.json", text)
}

func TestOurOwnOutputReadsBack(t *testing.T) {
	t.Parallel()
	c := converted(t, nvprofFile(t, synth.Training{Steps: 2, Layers: 2}.Run()))
	survivesReading(t, c)
	placed := func(s *view.Slice) string { return s.Process + " " + s.Row + " " + s.Detail() }
	for _, path := range c.paths {
		sameLines(t, view.Lines(c.Slices, placed), view.Lines(converted(t, path).Slices, placed), path)
	}
}

const anyChromeTrace = `[
	{"ph":"M","name":"process_name","pid":1,"args":{"name":"app"}},
	{"ph":"B","name":"outer","cat":"mine","pid":1,"tid":"io","ts":1,"args":{"n":1,"none":null,"deep":{"a":[1,"b"]}}},
	{"ph":"s","name":"f","cat":"f","id":"0x1","pid":1,"tid":"io","ts":2},
	{"ph":"E","pid":1,"tid":"io","ts":0.3001e1},
	{"ph":"X","name":"later","pid":"other","tid":2,"ts":"4","dur":1},
	{"ph":"f","bp":"e","name":"f","cat":"f","id":"0x1","pid":"other","tid":2,"ts":4.5},
	{"ph":"b","name":"async","cat":"a","id":7,"pid":1,"ts":2},{"ph":"e","name":"async","cat":"a","id":7,"pid":1,"ts":6},
	{"ph":"i","name":"tick","pid":1,"tid":3,"ts":5},
	{"ph":"C","name":"heap","pid":1,"ts":5,"args":{"used":3,"free":4}},`

func TestAnyChromeTrace(t *testing.T) {
	t.Parallel()
	c := converted(t, chromeOf(t, anyChromeTrace))
	assert.Equal(t, []string{"0+2001 other outer", "1000+4000 other async", "3000+1000 other later", "4000+0 other tick"}, c.SliceLines())
	assert.Equal(t, []string{"0+2001 other outer -> 3000+1000 other later"}, c.ArrowLines())
	assert.JSONEq(t, `{"a":[1,"b"]}`, c.Named("other", "outer").Args["deep"])
	assert.Equal(t, "app", c.Named("other", "outer").Process)
	assert.Len(t, c.Counters, 2)
	viewerAgrees(t, c)
}

func pyTorchRank(rank, base int64) string {
	return fmt.Sprintf(`{"distributedInfo":{"rank":%d},"traceEvents":[
		{"ph":"X","cat":"cuda_runtime","name":"cudaLaunchKernel","pid":9,"tid":9,"ts":0,"dur":1,"args":{"correlation":1}},
		{"ph":"s","cat":"ac2g","name":"ac2g","id":1,"pid":9,"tid":9,"ts":0},
		{"ph":"X","cat":"kernel","name":"k%[1]d","pid":0,"tid":7,"ts":2.001,"dur":0.003,"args":{"correlation":1,"device":0,"stream":7}},
		{"ph":"f","bp":"e","cat":"ac2g","name":"ac2g","id":1,"pid":0,"tid":7,"ts":2.001}],"baseTimeNanoseconds":%d}`, rank, base)
}

func TestPyTorchRanksMergeOnTheirClock(t *testing.T) {
	t.Parallel()
	c := converted(t, chromeOf(t, pyTorchRank(0, synth.Epoch)), chromeOf(t, pyTorchRank(1, synth.Epoch+3)))
	assert.Equal(t, []string{"0+1000 api cudaLaunchKernel -> 2001+3 kernel k0", "3+1000 api cudaLaunchKernel -> 2004+3 kernel k1"}, c.ArrowLines())
	assert.Contains(t, c.perfetto.Named("kernel", "k1").Process, "Rank 1")
	viewerAgrees(t, c)
}

// pyTorchCorpus matches the traces in the corpus's folder kineto, and those of single ranks.
var pyTorchCorpus = []string{"*.json*", "*/*.json*"}

func TestPyTorchCorpusKeepsItsSlices(t *testing.T) {
	t.Parallel()
	eachFile(t, "kineto", pyTorchCorpus, func(t *testing.T, path string) {
		text := contents(t, path)
		if r, err := gzip.NewReader(bytes.NewReader(text)); err == nil {
			text, _ = io.ReadAll(r)
		}
		var file struct {
			TraceEvents []struct {
				Ph, Cat, Name string
				Dur           float64
			}
		}
		require.NoError(t, json.Unmarshal(text, &file))
		var want []string
		for _, e := range file.TraceEvents {
			if kind := view.KindOf(e.Cat); slices.Contains([]string{"X", "i", "I"}, e.Ph) && kind != "gpu_range" {
				want = append(want, fmt.Sprint(kind, " ", e.Name, " ", int64(math.Round(e.Dur*1000))))
			}
		}
		slices.Sort(want)
		recorded := slices.DeleteFunc(converted(t, path).Slices, func(s *view.Slice) bool { return s.Kind == "gpu_range" })
		sameLines(t, want, view.Lines(recorded, func(s *view.Slice) string { return fmt.Sprint(s.Kind, " ", s.Name, " ", s.Duration) }), "slices")
	})
}

func TestPerfettoWithHalvesOfSlices(t *testing.T) {
	t.Parallel()
	trace := &pb.Trace{}
	for time, kind := range []pb.TrackEvent_Type{pb.TrackEvent_TYPE_SLICE_END, pb.TrackEvent_TYPE_SLICE_BEGIN, pb.TrackEvent_TYPE_SLICE_BEGIN, pb.TrackEvent_TYPE_SLICE_END} {
		trace.Packet = append(trace.Packet, &pb.TracePacket{
			Timestamp: new(uint64(10 * (time + 1))), TrustedPacketSequenceId: new(uint32(1)),
			TrackEvent: &pb.TrackEvent{Type: &kind, TrackUuid: new(uint64(1)), Name: new(fmt.Sprint("s", time))},
		})
	}
	data, err := proto.Marshal(trace)
	require.NoError(t, err)
	c := converted(t, writeFile(t, t.TempDir()+"/ring.proto", string(data)))
	assert.Equal(t, []string{"0+20 other s1", "10+10 other s2"}, c.SliceLines())
	assert.Equal(t, "true", c.Named("other", "s1").Args["never closed"])
	assert.Len(t, c.input().Losses, 1)
	viewerAgrees(t, c)
}
