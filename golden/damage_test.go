package golden

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	"github.com/traceconvert/trace-convert/convert"
	"github.com/traceconvert/trace-convert/golden/internal/synth"
	pb "github.com/traceconvert/trace-convert/proto"
	"github.com/traceconvert/trace-convert/sources"
)

// A damageSubject is a generated input, and a judge of its files that is not our reader.
type damageSubject struct {
	write        func(t *testing.T, path string)
	isWellFormed func(path string, content []byte) bool
	// manifest is the member that lists the others, if there is one.
	manifest string
}

func damageSubjects() map[string]damageSubject {
	generated := func(format string, ranks int) func(*testing.T, string) {
		return func(t *testing.T, path string) {
			require.NoError(t, synth.Training{Events: 600, Layers: 2, Ranks: ranks}.Generate(format, path))
		}
	}
	ours := func(name string) func(*testing.T, string) {
		return func(t *testing.T, path string) {
			generated("nvprof", 0)(t, path+".nvvp")
			_, stderr, code := command(t, path+".nvvp", "-o", path+name)
			require.Zero(t, code, stderr)
			require.NoError(t, os.Rename(path+name, path))
		}
	}
	databases := func(t *testing.T, path string) {
		require.NoError(t, os.Mkdir(path, 0o777))
		for seed, name := range []string{"rank0.nvvp", "rank1.nvvp", "rank2.nvvp"} {
			require.NoError(t, synth.Training{Events: 200, Layers: 2, Seed: uint64(seed)}.Generate("nvprof", filepath.Join(path, name)))
		}
	}
	never := func(string, []byte) bool { return false }
	return map[string]damageSubject{
		"nvprof":         {write: generated("nvprof", 0), isWellFormed: isSoundDatabase},
		"nsys":           {write: generated("nsys", 0), isWellFormed: isSoundDatabase},
		"rocpd":          {write: generated("rocpd", 0), isWellFormed: isSoundDatabase},
		"database ranks": {write: databases, isWellFormed: isSoundDatabase},
		"rocprof JSON":   {write: generated("rocprof-json", 0), isWellFormed: isValidJSON},
		"rocprof CSV":    {write: generated("rocprof-csv", 0), isWellFormed: isWholeLines},
		"PyTorch":        {write: generated("pytorch", 0), isWellFormed: isValidJSON},
		"PyTorch ranks":  {write: generated("pytorch", 3), isWellFormed: isValidJSON},
		"thread trace":   {write: generated("att", 0), isWellFormed: isValidJSON, manifest: "filenames.json"},
		"our JSON":       {write: ours(".json"), isWellFormed: isValidJSON},
		"our Perfetto":   {write: ours(".pftrace"), isWellFormed: isWholePackets},
		"gzip":           {write: ours(".pftrace.gz"), isWellFormed: never},
	}
}

func isValidJSON(_ string, content []byte) bool { return json.Valid(content) }

func isWholeLines(_ string, content []byte) bool {
	return bytes.HasSuffix(content, []byte("\n")) && !bytes.Contains(content, []byte{0})
}

func isWholePackets(_ string, content []byte) bool {
	return len(content) > 0 && proto.Unmarshal(content, &pb.Trace{}) == nil
}

func isSoundDatabase(path string, content []byte) bool {
	db, err := synth.OpenDatabase(path, "immutable=1")
	if err != nil {
		return false
	}
	defer db.Close()
	var verdict string
	return len(content) > 0 && db.QueryRow("PRAGMA integrity_check").Scan(&verdict) == nil && verdict == "ok"
}

// strictRun returns the number of events, and whether the user would learn of a fault.
func strictRun(input string, salvage bool) (events int64, noticed bool) {
	source, err := sources.Open(context.Background(), input, sources.Options{Salvage: salvage})
	if err != nil {
		return 0, true
	}
	defer source.Close()
	report, err := convert.Run(context.Background(), convert.Job{Sources: []convert.Source{source}, Strict: true})
	if err != nil {
		return 0, true
	}
	for _, in := range report.Trace.Inputs {
		noticed = noticed || len(in.Warnings) > 0
	}
	return report.Total(), noticed
}

func membersOf(t *testing.T, input string) (paths []string) {
	require.NoError(t, filepath.WalkDir(input, func(path string, entry os.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths = append(paths, path)
		}
		return err
	}))
	return paths
}

// damage harms one file, and reports whether what is left is well-formed all the same.
func (s damageSubject) damage(t *rapid.T, input, path string, content []byte) (wellFormed bool) {
	harms := []string{"cut", "zeroed block"}
	if path != input {
		harms = append(harms, "dropped")
	}
	// rapid favours small numbers, so they are spread over the file.
	at := int(rapid.Uint64().Draw(t, "place") * 0x9e3779b97f4a7c15 >> 32 % uint64(len(content)))
	at -= at % rapid.SampledFrom([]int{1, 512, 4096}).Draw(t, "alignment")
	content = slices.Clone(content)
	switch rapid.SampledFrom(harms).Draw(t, "harm") {
	case "cut":
		content = content[:at]
	case "zeroed block":
		clear(content[at:min(at+rapid.SampledFrom([]int{512, 4096}).Draw(t, "size"), len(content))])
	default:
		require.NoError(t, os.Remove(path))
		manifest, _ := os.ReadFile(filepath.Join(input, s.manifest))
		return !strings.Contains(string(manifest), filepath.Base(path))
	}
	require.NoError(t, os.WriteFile(path, content, 0o666))
	return s.isWellFormed(path, content)
}

func TestDamageNeverPassesInSilence(t *testing.T) {
	t.Parallel()
	for name, subject := range damageSubjects() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			input := filepath.Join(t.TempDir(), "synthetic")
			subject.write(t, input)
			members := membersOf(t, input)
			whole, noticed := strictRun(input, false)
			require.False(t, noticed, "the input is healthy")
			require.Positive(t, whole)

			judged := 0
			rapid.Check(t, func(t *rapid.T) {
				path := rapid.SampledFrom(members).Draw(t, "member")
				content := contents(t, path)
				defer func() { require.NoError(t, os.WriteFile(path, content, 0o666)) }()
				if subject.damage(t, input, path, content) {
					return
				}
				judged++
				events, noticed := strictRun(input, rapid.Bool().Draw(t, "salvage"))
				require.True(t, noticed || events >= whole, "%d of %d events, and no word", events, whole)
			})
			require.Greater(t, judged, 25, "too few cases were really damaged")
		})
	}
}
