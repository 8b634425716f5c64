package golden

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/golden/internal/synth"
)

// manualInputs makes the files that the manual's commands name.
func manualInputs(t *testing.T) (dir string) {
	t.Helper()
	dir = t.TempDir()
	require.NoError(t, os.Mkdir(dir+"/runs", 0o777))
	for format, names := range map[string]string{
		"nvprof": "in.nvvp before.nvvp after.nvvp runs/a.nvvp runs/b.nvvp", "nsys": "rank0.sqlite rank1.sqlite",
		"rocpd": "1234_results.db", "att": "ui_output_agent_5600_dispatch_2",
	} {
		for name := range strings.FieldsSeq(names) {
			require.NoError(t, synth.Training{Steps: 3, Layers: 2}.Generate(format, dir+"/"+name))
		}
	}
	return dir
}

// TestTheManualsCommandsRun runs each block marked sh, make or sql. Those marked bash
// need a GPU, a browser or the checkout.
func TestTheManualsCommandsRun(t *testing.T) {
	t.Parallel()
	pages, err := filepath.Glob("../docs/*.md")
	require.NoError(t, err)
	runners := map[string][]string{"sh": {"sh", "-e"}, "make": {"make", "-j", "-f", "-", "runs/a.pftrace"}, "sql": {"duckdb", "-bail"}}
	for _, page := range append(pages, "../README.md") {
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			text, dir := string(contents(t, page)), manualInputs(t)
			for _, link := range regexp.MustCompile(`\]\(([^):#]+)[)#]`).FindAllStringSubmatch(text, -1) {
				assert.FileExists(t, filepath.Join(filepath.Dir(page), link[1]))
			}
			for _, image := range regexp.MustCompile(`<img src="([^"]+)"`).FindAllStringSubmatch(text, -1) {
				assert.FileExists(t, filepath.Join(filepath.Dir(page), image[1]))
			}
			for _, block := range regexp.MustCompile("(?s)```(sh|make|sql)\n(.*?)```").FindAllStringSubmatch(text, -1) {
				runner := runners[block[1]]
				run := exec.Command(needs(t, runner[0]), runner[1:]...)
				run.Dir, run.Stdin = dir, strings.NewReader(block[2])
				run.Env = append(os.Environ(), "PATH="+filepath.Dir(program)+string(os.PathListSeparator)+os.Getenv("PATH"), "SLURM_ARRAY_TASK_ID=1")
				out, err := run.CombinedOutput()
				require.NoError(t, err, "%s\n%s", block[2], out)
			}
		})
	}
}

// TestTheManualsOutputIsReal runs the command of each block marked console, on the checkout's example
// or on generated runs. The block must be what it prints, where a line of dots stands for any lines.
func TestTheManualsOutputIsReal(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir+"/examples", os.DirFS("../examples")))
	writeRuns(t, dir+"/old", 0, 0)
	writeRuns(t, dir+"/new", 10, 0.2)
	writeTunedKernels(t, dir)
	require.NoError(t, synth.Training{Steps: 8, Layers: 4, Ranks: 4, Slower: 0.3}.Generate("job", dir+"/job"))
	for _, name := range []string{"viewing.md", "large-jobs.md", "slow-step.md", "slow-kernel.md", "benchmarks.md"} {
		page := string(contents(t, "../docs/"+name))
		blocks := regexp.MustCompile("(?s)```console\n\\$ (trace-convert [^\n]*)\n(.*?)```").FindAllStringSubmatch(page, -1)
		require.Len(t, blocks, strings.Count(page, "```console"))
		require.NotEmpty(t, blocks)
		for _, block := range blocks {
			printed, code := shellIn(t, dir, block[1]+" -q")
			assert.Equal(t, strings.HasPrefix(block[2], "FAILED"), code != 0, block[1])
			pattern := strings.ReplaceAll(regexp.QuoteMeta(block[2]), `\.\.\.`+"\n", `(?:.*\n)*`)
			assert.Regexp(t, `\A`+pattern+`\z`, printed, block[1])
		}
	}
}

// TestTheManualsTasksRun runs the commands in the README's table of tasks.
func TestTheManualsTasksRun(t *testing.T) {
	t.Parallel()
	rows := regexp.MustCompile(`(?m)^\| \[.*`).FindAllString(string(contents(t, "../README.md")), -1)
	commands := regexp.MustCompile("`(trace-convert [^`]*)`").FindAllStringSubmatch(strings.Join(rows, "\n"), -1)
	require.NotEmpty(t, commands)
	dir := benchmarkProject(t)
	require.NoError(t, os.CopyFS(dir, os.DirFS(manualInputs(t))))
	writeRuns(t, dir+"/queue", 0, 0)
	for _, match := range commands {
		if input, isOpen := strings.CutPrefix(match[1], "trace-convert open "); isOpen {
			link, run := opened(t, filepath.Join(dir, input), "--port", "0")
			_, url, _ := strings.Cut(link, "?url=")
			_, body := get(t, url, "")
			assert.NotEmpty(t, body)
			require.NoError(t, run.Wait())
			continue
		}
		out, code := shellIn(t, dir, match[1])
		assert.Zero(t, code, "%s\n%s", match[1], out)
	}
}

// TestTheManualsLinksNameHeadings checks the part of each link after its #.
func TestTheManualsLinksNameHeadings(t *testing.T) {
	t.Parallel()
	pages, err := filepath.Glob("../docs/*.md")
	require.NoError(t, err)
	links := regexp.MustCompile(`\]\(([^):#]*)#([^)]+)\)`)
	headings := regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation := regexp.MustCompile(`[^\w -]`)
	for _, page := range append(pages, "../README.md") {
		for _, link := range links.FindAllStringSubmatch(string(contents(t, page)), -1) {
			target := page
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			var anchors []string
			for _, heading := range headings.FindAllStringSubmatch(string(contents(t, target)), -1) {
				words := punctuation.ReplaceAllString(strings.ToLower(heading[1]), "")
				anchors = append(anchors, strings.ReplaceAll(words, " ", "-"))
			}
			assert.Contains(t, anchors, link[2], "%s links to %s", page, target)
		}
	}
}
