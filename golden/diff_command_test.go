package golden

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOneModelComparesAcrossVendorsOnOneScreen(t *testing.T) {
	t.Parallel()
	screen := succeeds(t, "diff", shared(t, "corpus/kineto/qwen-h100.pt.trace.json.gz"), shared(t, "corpus/kineto/qwen-mi300.pt.trace.json.gz"))
	assert.LessOrEqual(t, strings.Count(screen, "\n"), 60)
	assert.Regexp(t, `\n  slower .* aten::mm\n`, screen)
	assert.Regexp(t, `\n  faster .* aten::mul\n`, screen)
}

func TestDiffOfSetsWritesItsOutputs(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	writeRuns(t, dir+"/old", 0, 0)
	writeRuns(t, dir+"/new", 10, 0.2)

	out, code := shellIn(t, dir, "trace-convert diff old/* -q --vs -o r.md new/* --fail-above 5% -o r.csv.gz -o r.json")
	assert.Equal(t, 3, code)
	assert.Regexp(t, `\Atrace-convert: --fail-above 5%: .*kernel gemm<float, 128>\(…\) \(\+(19|20)\.\d%\).*\n\z`, out)
	assert.Contains(t, string(contents(t, dir+"/r.md")), "| 95% interval |")
	assert.Regexp(t, `"fails": ?true,(?s:.*)"before_runs": ?5,\s*"after_runs": ?5`, string(contents(t, dir+"/r.json")))
	out, _ = shellIn(t, dir, "gzip -dc r.csv.gz")
	assert.Regexp(t, `\Areport,name,.*,family,part,.*p_value\n`, out)

	out, code = shellIn(t, dir, "trace-convert diff old/1.nvvp new/1.nvvp --by device --report kernels")
	assert.Zero(t, code)
	assert.Regexp(t, `slower .*gemm<float, 128>.* GPU 1\n`, out)

	input := contents(t, dir+"/new/2.nvvp")
	for arguments, want := range map[string]struct {
		code    int
		message string
	}{
		"old/* -o x.md":                            {code: 2, message: "--vs"},
		"--vs new/*":                               {code: 2, message: "input before it"},
		"old/* --vs":                               {code: 2, message: "input after it"},
		"old/* ./old/1.nvvp --vs new/*":            {code: 2, message: "given twice"},
		"old/* --vs new/* -o x.md -o x.parquet":    {code: 2, message: "diff writes no .parquet"},
		"old/* --vs new/* -o x.md --report gaps":   {code: 2, message: `"gaps"`},
		"old/* --vs new/* -o x.md --by file":       {code: 2, message: "one run"},
		"old/* --vs new/* -o x.md -o new/2.nvvp":   {code: 1, message: "also an input"},
		"old/1.nvvp --vs new/1.nvvp gone -o x.md ": {code: 1, message: "gone"},
	} {
		out, code := shellIn(t, dir, "trace-convert diff "+arguments)
		assert.Equal(t, want.code, code, arguments)
		assert.Contains(t, out, want.message, arguments)
	}
	assert.Equal(t, input, contents(t, dir+"/new/2.nvvp"))
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Len(t, left, 5, "two folders and three reports")
}
