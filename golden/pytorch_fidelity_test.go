package golden

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// A jsonTrace is a Chrome trace with every field as it is written.
type jsonTrace struct {
	members map[string]json.RawMessage
	records []*jsonRecord
	base    int64
}

type jsonRecord struct {
	Ph, Cat, Name, BP, S string
	PID, TID, ID         json.RawMessage
	TS, Dur              json.Number
	Args                 map[string]json.RawMessage
}

func readJSONTrace(t *testing.T, path string) *jsonTrace {
	t.Helper()
	text := contents(t, path)
	if r, err := gzip.NewReader(bytes.NewReader(text)); err == nil {
		text, err = io.ReadAll(r)
		require.NoError(t, err)
	}
	trace := &jsonTrace{}
	require.NoError(t, json.Unmarshal(text, &trace.members))
	records := json.NewDecoder(bytes.NewReader(trace.members["traceEvents"]))
	records.DisallowUnknownFields() // so that no field escapes the comparison
	require.NoError(t, records.Decode(&trace.records))
	trace.base, _ = strconv.ParseInt(string(trace.members["baseTimeNanoseconds"]), 10, 64)
	return trace
}

func microsAsNanos(n json.Number) int64 {
	whole, fraction, _ := strings.Cut(string(n), ".")
	ns, _ := strconv.ParseInt(whole+(fraction + "000")[:3], 10, 64)
	return ns
}

// plainValue spells a JSON value in one way, whatever its white space, escapes and trailing zeros.
func plainValue(raw json.RawMessage) string {
	if !bytes.ContainsAny(raw, `[{\`) {
		if v, err := strconv.ParseFloat(string(raw), 64); err == nil && bytes.ContainsAny(raw, ".eE") {
			return strconv.FormatFloat(v, 'f', -1, 64)
		}
		return string(raw)
	}
	var value any
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		return string(raw)
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return string(raw)
	}
	return strings.TrimSpace(text.String())
}

// recordLines describes each slice and instant by all its fields. place says where a record is.
func (j *jsonTrace) recordLines(place func(*jsonRecord) string) (lines []string) {
	for _, r := range j.records {
		if r.Ph == "M" || r.Ph == "s" || r.Ph == "f" {
			continue
		}
		var line strings.Builder
		fmt.Fprintf(&line, "%d+%d %s %s %s %q at %s", j.base+microsAsNanos(r.TS), microsAsNanos(r.Dur), r.Ph, r.S, r.Cat, r.Name, place(r))
		for _, key := range slices.Sorted(maps.Keys(r.Args)) {
			line.WriteString(" | " + key + "=" + plainValue(r.Args[key]))
		}
		lines = append(lines, line.String())
	}
	slices.Sort(lines)
	return lines
}

func (r *jsonRecord) isOperation() bool {
	return r.Cat == "kernel" || r.Cat == "gpu_memcpy" || r.Cat == "gpu_memset"
}

// placeInInput and placeInOutput name a record's GPU and stream, or its thread.
func placeInInput(r *jsonRecord) string {
	switch {
	case r.isOperation():
		return fmt.Sprintf("GPU %s Stream %s", r.PID, r.TID)
	case r.Cat == "gpu_user_annotation":
		return fmt.Sprintf("GPU %s Ranges", r.PID)
	case r.Cat == "cuda_sync":
		return fmt.Sprintf("GPU %s Synchronization", r.PID)
	case r.TID[0] == '"':
		return cmp.Or(strings.Trim(string(r.TID), `"`), "Events")
	}
	return string(r.TID)
}

func (j *jsonTrace) placeInOutput() func(*jsonRecord) string {
	places := map[string]string{}
	for _, r := range j.records {
		if r.Ph != "M" || r.Name != "thread_name" {
			continue
		}
		place, name := string(r.TID), strings.Trim(string(r.Args["name"]), `"`)
		if _, tid, ok := strings.Cut(name, " (thread "); ok {
			place = strings.TrimSuffix(tid, ")")
		} else if tid, ok := strings.CutPrefix(name, "Thread "); ok {
			place = tid
		}
		if r.Args["thread"] != nil {
			place = name
		}
		if first := r.Args["laneOf"]; first != nil {
			place = places[string(r.PID)+"/"+string(first)]
		}
		places[string(r.PID)+"/"+string(r.TID)] = place
	}
	return func(r *jsonRecord) string { return places[string(r.PID)+"/"+string(r.TID)] }
}

// flowLines describes each flow that has a slice at both ends and points forward. One to a GPU
// operation has its id too, unless it shares that with others, as in the launch of a graph.
func (j *jsonTrace) flowLines() (lines []string) {
	at := func(r *jsonRecord) string { return fmt.Sprintf("%s/%s@%d", r.PID, r.TID, microsAsNanos(r.TS)) }
	innermost, starts, operations := map[string]*jsonRecord{}, map[string]*jsonRecord{}, map[string]int{}
	for _, r := range j.records {
		switch other := innermost[at(r)]; {
		case r.Ph == "s":
			starts[r.Cat+string(r.ID)] = r
		case r.Ph == "X" && r.Cat != "gpu_user_annotation" && (other == nil || microsAsNanos(r.Dur) <= microsAsNanos(other.Dur)):
			innermost[at(r)] = r
		}
		if id := r.Args["correlation"]; id != nil {
			innermost[at(r)+" ac2g"+string(id)] = r // a launch's id says more than its time, which calls can share
		}
		if r.isOperation() {
			operations[string(r.Args["correlation"])]++
		}
	}
	for _, r := range j.records {
		start := starts[r.Cat+string(r.ID)]
		if r.Ph != "f" || start == nil {
			continue
		}
		sliceOf := func(point *jsonRecord) *jsonRecord {
			return cmp.Or(innermost[at(point)+" "+point.Cat+string(point.ID)], innermost[at(point)])
		}
		from, to := sliceOf(start), sliceOf(r)
		if from == nil || to == nil || from == to || microsAsNanos(r.TS) < microsAsNanos(start.TS) {
			continue
		}
		line := fmt.Sprint(r.Cat, " ", r.Name, " ", r.BP, ": ", j.base+microsAsNanos(from.TS), " ", from.Name, " -> ", j.base+microsAsNanos(to.TS), " ", to.Name)
		if to.isOperation() && operations[string(to.Args["correlation"])] == 1 {
			line += " id " + string(r.ID)
		}
		lines = append(lines, line)
	}
	slices.Sort(lines)
	return lines
}

// undoIntendedDifferences changes the two traces by all that may differ in records. Besides,
// pids, the order of rows and the ids of other flows than launches are ours to choose.
func undoIntendedDifferences(in, out *jsonTrace) {
	isProjected := func(r *jsonRecord) bool { return r.Cat == "gpu_user_annotation" }
	if !slices.ContainsFunc(in.records, isProjected) { // we derive these where they are missing
		out.records = slices.DeleteFunc(out.records, isProjected)
	}
	for _, r := range out.records {
		delete(r.Args, "launch delay (ns)")
		delete(r.Args, "class")
	}
	for _, r := range in.records {
		if r.Ph == "i" { // an instant is drawn on its own row, and has a category
			r.S, r.Cat = "t", cmp.Or(r.Cat, "other")
		}
	}
	const bandwidth = "memory bandwidth (GB/s)" // derived where it is missing
	stated := map[int64]bool{}
	for _, r := range in.records {
		if r.Args[bandwidth] != nil {
			stated[in.base+microsAsNanos(r.TS)] = true
		}
	}
	for _, r := range out.records {
		if !stated[out.base+microsAsNanos(r.TS)] {
			delete(r.Args, bandwidth)
		}
	}
}

// ownMembers are written anew. privateMembers hold paths, logs or a user's own text, and are left out.
var (
	ownMembers     = []string{"traceEvents", "displayTimeUnit", "baseTimeNanoseconds"}
	privateMembers = []string{"traceName", "INFO", "metadata"}
)

func TestPyTorchCorpusKeepsEveryField(t *testing.T) {
	t.Parallel()
	eachFile(t, "kineto", pyTorchCorpus, func(t *testing.T, path string) {
		once, twice := filepath.Join(t.TempDir(), "once.json"), filepath.Join(t.TempDir(), "twice.json")
		for _, step := range [][2]string{{path, once}, {once, twice}} {
			_, stderr, code := command(t, step[0], "--strict", "-o", step[1])
			require.Zero(t, code, stderr)
		}
		in := readJSONTrace(t, path)
		wantFlows := in.flowLines()
		for _, output := range []string{once, twice} {
			out := readJSONTrace(t, output)
			for key, value := range in.members {
				if slices.Contains(privateMembers, key) {
					require.NotContains(t, out.members, key)
				} else if !slices.Contains(ownMembers, key) {
					require.JSONEq(t, string(value), string(out.members[key]), key)
				}
			}
			undoIntendedDifferences(in, out)
			want := in.recordLines(placeInInput)
			require.NotEmpty(t, want)
			sameLines(t, want, out.recordLines(out.placeInOutput()), "records of "+output)

			// The output may also have launches that the input states by correlation ids alone.
			flows := slices.DeleteFunc(out.flowLines(), func(line string) bool {
				_, stated := slices.BinarySearch(wantFlows, line)
				return !stated && strings.HasPrefix(line, "ac2g ac2g ")
			})
			sameLines(t, wantFlows, flows, "flows of "+output)
			require.Equal(t, slices.ContainsFunc(in.records, func(r *jsonRecord) bool { return r.Ph == "s" }), len(flows) > 0)
		}
	})
}
