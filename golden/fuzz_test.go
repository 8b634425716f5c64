package golden

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/traceconvert/trace-convert/convert"
	"github.com/traceconvert/trace-convert/golden/internal/rawatt"
	"github.com/traceconvert/trace-convert/golden/internal/synth"
	"github.com/traceconvert/trace-convert/golden/internal/view"
	"github.com/traceconvert/trace-convert/sinks"
	"github.com/traceconvert/trace-convert/sinks/stats"
	"github.com/traceconvert/trace-convert/sources"
)

// survives converts anything to every format, and fails on a panic or on a timeline that a
// viewer could not read. It returns the number of events, or why the input was refused.
func survives(t require.TestingT, dir, input string, salvage bool) (events int64, refusal error) {
	source, err := sources.Open(context.Background(), input, sources.Options{Salvage: salvage, TempDir: dir})
	if err != nil {
		return 0, err
	}
	defer source.Close()
	job := convert.Job{Sources: []convert.Source{source}, Memory: 128 << 10, TempDir: dir}
	for _, ending := range []string{".json", ".pftrace", ".pprof", ".rcv", ".stats"} {
		sink, err := sinks.Create(dir+"/out"+ending, sinks.Options{})
		if ending == ".stats" {
			sink, err = stats.Create(dir+"/out.stats", stats.Options{Format: "json"})
		}
		require.NoError(t, err)
		defer sink.Close()
		job.Sinks = append(job.Sinks, sink)
	}
	report, err := convert.Run(context.Background(), job)
	if err != nil {
		return 0, err
	}
	for _, ending := range []string{".json", ".pftrace"} {
		timeline, err := view.Read(dir + "/out" + ending)
		require.NoError(t, err)
		a, _ := timeline.Crossing()
		require.Nil(t, a, "slices cross on a lane")
	}
	files, _ := filepath.Glob(dir + "/out.rcv/*.json")
	for _, path := range append(files, dir+"/out.stats") {
		require.True(t, json.Valid(contents(t, path)), path)
	}
	return report.Total(), nil
}

// mustConvert is survives for an input that is known to be valid.
func mustConvert(t require.TestingT, dir, input string, salvage bool) {
	events, refusal := survives(t, dir, input, salvage)
	require.NoError(t, refusal, "a valid input is refused")
	require.Positive(t, events, "a valid input gives no events")
}

// fuzzOnce converts an input that may be refused, unless it is one of the valid seeds.
func fuzzOnce(t *testing.T, input string, salvage, isSeed bool) {
	t.Helper()
	if isSeed {
		mustConvert(t, t.TempDir(), input, salvage)
	} else {
		_, _ = survives(t, t.TempDir(), input, salvage)
	}
}

// fuzzFile fuzzes from valid files, and from the first half of each.
func fuzzFile(f *testing.F, seeds ...[]byte) {
	for _, seed := range seeds {
		f.Add(seed, false)
		f.Add(seed[:len(seed)/2], true)
	}
	f.Fuzz(func(t *testing.T, data []byte, salvage bool) {
		isSeed := slices.ContainsFunc(seeds, func(seed []byte) bool { return bytes.Equal(seed, data) })
		fuzzOnce(t, writeFile(t, t.TempDir()+"/in", string(data)), salvage, isSeed)
	})
}

// seed writes a few records of every type.
func seed(f *testing.F, format string) string {
	k, path := kernel("k", 2, 20, 30), f.TempDir()+"/seed"
	k.Waves = 2
	require.NoError(f, synth.Write(format, path, synth.Of(userRange("r", 0, 15), launch(1, 1, 10), call("hsa_x", 2, 2, 3), k, allocation(4, 8, 16),
		synth.Record{Type: synth.Copy, Direction: synth.HostToDevice, Bytes: 4, Correlation: 1, Start: synth.Epoch + 11, End: synth.Epoch + 25})))
	return path
}

func ownSeed(f *testing.F, format string) []byte {
	out, err := exec.Command(program, seed(f, "rocpd"), "-o", "-", "--format", format).Output()
	require.NoError(f, err)
	return out
}

func FuzzRocprofJSON(f *testing.F) { fuzzFile(f, contents(f, seed(f, "rocprof-json"))) }
func FuzzChrome(f *testing.F) {
	fuzzFile(f, ownSeed(f, "chrome"), []byte(pyTorchRank(1, 5)), []byte(anyChromeTrace))
}
func FuzzPerfetto(f *testing.F) { fuzzFile(f, ownSeed(f, "perfetto")) }
func FuzzVisual(f *testing.F)   { fuzzFile(f, packers["visual"](contents(f, seed(f, "nvprof")))) }

func FuzzCSV(f *testing.F) {
	paths, _ := filepath.Glob(seed(f, "rocprof-csv") + "/*")
	seeds := [][]byte{[]byte("Sample_Timestamp,Exec_Mask,Dispatch_Id,Instruction,Instruction_Comment,Correlation_Id\n5,1,1,s_nop 0,a.c:1,1\n")}
	for _, path := range paths {
		if strings.HasSuffix(path, "_agent_info.csv") {
			f.Add(contents(f, path), false) // it holds no events, so alone it is no valid input
		} else {
			seeds = append(seeds, contents(f, path))
		}
	}
	fuzzFile(f, seeds...)
}

// FuzzThreadTrace takes a directory's files one after another, a line each.
func FuzzThreadTrace(f *testing.F) {
	names := strings.Fields("filenames w code occupancy se0_perfcounter o s realtime snapshots")
	const valid = `{"gfxip":12,"counter_names":["SQ_BUSY_CU_CYCLES","SQ_ACTIVE_INST_VALU"],"wave_filenames":{"0":{"0":{"0":{"0":["w.json",8,90]}}}},` +
		`"other_simd_filenames":{"0":[["o.json",1,2]]},"shaderdata_filenames":{"0":[["s.json",1,2]]}}
		{"wave":{"cu":1,"begin":8,"end":90,"instructions":[[10,5,2,8,1],[14,9,40,44,2],[60,6,0,4,3]],"timeline":[[1,2],[2,80]],"waitcnt":[[2,[[1,0]]]]}}
		{"code":[["; k",0,0,"",1,0],["ds_load_b32",0,1,"a:1 -> b:2",1,0],["s_wait_dscnt 0x0",0,2,"",1,4],["v_wmma",0,3,"",1,8,0,0,0,0,1,2,[1,1]]],"sqtt_funcmap":[[1,1,"U","m",""]]}
		{"0":[[8,1,0,0,1,1,2,3],[90,1,0,0,0,1],8650753],"dispatches":{"1":"k"},"events":{"0":[{"time":3,"type":4}]}}
		{"data":[[0,64,8,0,0,1,0],[64,64,9,0,0,1,0],[999,1,1,1,1,1,1]]}
		{"wgp":1,"instructions":[[12,2,3]]}
		{"records":[[9,6,1,0,0,0],[20,1,1,0,0,0]]}
		{"SE0":[[1,5],[99,9]],"SE1":[[3,5],[99,9]]}
		{"/":{"a":"w.json"}}`
	f.Add(valid, true)
	f.Fuzz(func(t *testing.T, files string, salvage bool) {
		dir := t.TempDir()
		for i, text := range strings.SplitN(files, "\n", len(names)) {
			writeFile(t, dir+"/"+names[i]+".json", text)
		}
		fuzzOnce(t, dir, salvage, files == valid)
	})
}

// FuzzRawThreadTrace takes one shader engine's file and the code object beside it.
func FuzzRawThreadTrace(f *testing.F) {
	const features = rawatt.Traps | rawatt.ContextSaves | rawatt.Replays | rawatt.Counters | rawatt.OmittedBarrierWaits
	seeds := map[[2]string]bool{}
	for _, generation := range []int{9, 11, 12} {
		dir := f.TempDir()
		require.NoError(f, rawatt.Trace{Generation: generation, Engines: 1, Features: features}.Write(dir))
		trace, code := string(contents(f, filepath.Join(dir, rawatt.FileName(0)))), string(rawatt.CodeObject(generation))
		seeds[[2]string{trace, code}] = true
		f.Add(trace, code, false)
		f.Add(trace[:len(trace)/2], code, true)
	}
	f.Fuzz(func(t *testing.T, trace, code string, salvage bool) {
		dir := t.TempDir()
		writeFile(t, filepath.Join(dir, rawatt.CodeObjectName(9)), code)
		fuzzOnce(t, writeFile(t, filepath.Join(dir, rawatt.FileName(0)), trace), salvage, seeds[[2]string{trace, code}])
	})
}

func FuzzBaseline(f *testing.F) {
	saved, err := exec.Command(program, "stats", seed(f, "nsys"), "--format", "json").Output()
	require.NoError(f, err)
	f.Add(string(saved))
	f.Fuzz(func(t *testing.T, text string) {
		var before, after stats.Baseline
		require.NoError(t, before.Load(writeFile(t, t.TempDir()+"/a", string(saved))), "a valid baseline is refused")
		if after.Load(writeFile(t, t.TempDir()+"/b", text)) == nil {
			var out bytes.Buffer
			require.NoError(t, stats.Compare(&before, &after, 5).Print(&out, stats.Options{Format: "json"}))
			require.True(t, json.Valid(out.Bytes()))
			require.NoError(t, stats.Compare(&after, &before, 5).Print(&out, stats.Options{}))
		}
	})
}

func TestMutatedDatabases(t *testing.T) {
	t.Parallel()
	values := []string{"null", "'text'", "x'ff00'", "x''", "1.5", "9e999", "-1", "0", "1", "77777", "9223372036854775807", "-9223372036854775808", "4611686018427387903", "-4611686018427387903"}
	for _, format := range []string{"nvprof", "nsys", "rocpd"} {
		t.Run(format, func(t *testing.T) {
			t.Parallel()
			path, dir := generated(t, format, synth.Training{Steps: 2, Layers: 1}.Run()), t.TempDir()
			require.NoError(t, synth.Exec(path, "pragma writable_schema = on; update sqlite_master set sql = replace(sql, ' NOT NULL', '')"))
			columns := slices.DeleteFunc(query(t, path, `select m.name || ' "' || c.name || '"' from sqlite_master m, pragma_table_info(m.name) c where m.type = 'table' and not c.pk`),
				func(column string) bool {
					return query(t, path, "select count(*) from "+strings.Fields(column)[0])[0] == "0"
				})
			times := slices.DeleteFunc(slices.Clone(columns), func(c string) bool { return !regexp.MustCompile(`"(start|end|timestamp|utc.*)"`).MatchString(c) })
			mustConvert(t, dir, path, false)
			original := contents(t, path)
			rapid.Check(t, func(t *rapid.T) {
				require.NoError(t, os.WriteFile(path, original, 0o666))
				for range rapid.IntRange(1, 12).Draw(t, "changes") {
					table, column, _ := strings.Cut(rapid.OneOf(rapid.SampledFrom(columns), rapid.SampledFrom(times)).Draw(t, "column"), " ")
					value := rapid.SampledFrom(append(values, column+" - 99999")).Draw(t, "value")
					require.NoError(t, synth.Exec(path, fmt.Sprintf("update or ignore %s set %s = %s where _rowid_ %% %d = 0", table, column, value, rapid.IntRange(1, 3).Draw(t, "every"))))
				}
				data := contents(t, path)
				for range rapid.IntRange(0, 2).Draw(t, "flips") {
					data[rapid.IntRange(0, len(data)-1).Draw(t, "at")] = rapid.Byte().Draw(t, "byte")
				}
				require.NoError(t, os.WriteFile(path, data, 0o666))
				_, _ = survives(t, dir, path, rapid.Bool().Draw(t, "salvage"))
			})
		})
	}
}
