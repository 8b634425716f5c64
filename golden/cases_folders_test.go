package golden

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/convert/event"
)

func TestFoldersGiveEachProcessOnce(t *testing.T) {
	for dir, want := range map[string][]string{
		"merged-by-hand":                {"brew", "brew"},
		"merged-by-the-tool":            {"brew", "brew"},
		"merged-and-one-more":           {"brew", "brew", "brew"},
		"named-by-rank":                 {"brew"},
		"json-and-database":             {"hipMalloc", "omp_parallel"},
		"package":                       {"brew", "brew"},
		"package/index.rpdb":            {"brew", "brew"},
		"package/index.rpdb/index.yaml": {"brew", "brew"},
		"merged-json":                   {"brew0", "brew1", "cudaLaunchKernel", "cudaLaunchKernel"},
	} {
		t.Run(dir, func(t *testing.T) {
			c := converted(t, filepath.Join("testdata/cases/folders", dir))
			var names []string
			for _, s := range c.perfetto.Slices {
				if s.Category != event.Range.String() && s.Category != event.GPURange.String() {
					names = append(names, s.Name)
				}
			}
			require.ElementsMatch(t, want, names)
			for _, in := range c.report.Trace.Inputs {
				require.Empty(t, in.Losses)
			}
		})
	}
}

func TestFoldersNameTheirDamagedMembers(t *testing.T) {
	for path, want := range map[string][]string{
		"damaged-ranks":                   {"rank1.sqlite: the file is empty", "rank2.sqlite: the file begins with NUL bytes"},
		"cut-header":                      {"40_kernel_trace.csv: the file ends within its header"},
		"cut-header/40_hip_api_trace.csv": {"40_kernel_trace.csv: the file ends within its header"},
	} {
		t.Run(path, func(t *testing.T) {
			input, err := filepath.Abs(filepath.Join("testdata/cases/folders", path))
			require.NoError(t, err)
			require.Len(t, converted(t, input).Slices, 1)
			_, stderr, code := command(t, "info", input, "--strict")
			require.Equal(t, 3, code)
			for _, text := range want {
				require.Contains(t, stderr, text)
			}
		})
	}
}

func TestAnOrdinaryFileMayPackSixHundredTimes(t *testing.T) {
	input, err := filepath.Abs("testdata/cases/cost/long-names_counter_collection.csv.zst")
	require.NoError(t, err)
	stdout, stderr, code := command(t, "info", input, "--only", "kernel")
	require.Zero(t, code, stderr)
	require.Regexp(t, `Events +2,000\b`, stdout)
}
