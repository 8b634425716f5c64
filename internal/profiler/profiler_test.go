package profiler

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// inEmptyFolder moves to a new folder, with nothing on PATH but what a test puts into its bin.
func inEmptyFolder(t *testing.T) {
	t.Helper()
	dir := t.TempDir()
	t.Chdir(dir)
	t.Setenv("PATH", filepath.Join(dir, "bin"))
}

func write(t *testing.T, path, text string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o777))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o777))
}

// planned returns the plan for the words after --with.
func planned(t *testing.T, line string) *Command {
	t.Helper()
	before, program, _ := strings.Cut(line, " -- ")
	words := strings.Fields(before)
	c, err := Plan(Request{With: words[0], Words: words[1:], Program: strings.Fields(program), Dir: "/D", DryRun: true})
	require.NoError(t, err, line)
	return c
}

func TestOurFlagsGiveWay(t *testing.T) {
	inEmptyFolder(t)
	write(t, "jobs.json", "{\n\t\"jobs\": [{\"kernel_trace\": false, \"output_directory\": \"out\"}, {\"output_format\": [\"csv\"], \"output_file\": null}]}")
	write(t, "jobs.yml", "jobs:\n  - advanced_thread_trace: true\n    output_format: [csv]\n    output_file: x\n")
	write(t, "switches", "--trace=osrt\n")
	const traces, outputs = "--hip-trace --kernel-trace --memory-copy-trace --marker-trace", "--output-format json -d /D -o %pid%"
	for line, ours := range map[string]string{
		"nsys --trace-fork-before-exec=true -- app": "profile -t cuda,nvtx -f true -o /D/trace",
		"nsys -tosrt -- app":                        "profile -f true -o /D/trace",
		"nsys --command-file switches -- app":       "profile -f true -o /D/trace",
		"nsys --force=false -- app":                 "profile -t cuda,nvtx -o /D/trace",
		"nsys -omine -- app":                        "profile -t cuda,nvtx",
		"nsys --out=mine -- app":                    "profile -t cuda,nvtx",

		"nvprof --replay-mode kernel -- app":               "-f --profile-child-processes -o /D/%p.nvvp",
		"nvprof --replay-mode application -- app":          "-f -o /D/%p.nvvp",
		"nvprof --event-collection-mode continuous -- app": "-f -o /D/%p.nvvp",
		"nvprof --log-file x.log -- app":                   "-o /D/%p.nvvp",
		"nvprof --log-file %p.log -- app":                  "--profile-child-processes -o /D/%p.nvvp",
		"nvprof --profile-all-processes":                   "-f -o /D/%p.nvvp",
		"nvprof -fo mine -- app":                           "",
		"nvprof --output-profile mine -- app":              "",

		"rocprofv3 --attach 1234":                         traces + " " + outputs,
		"rocprofv3 --att false -- app":                    traces + " " + outputs,
		"rocprofv3 --att -- app":                          outputs,
		"rocprofv3 -dout -fcsv -- app":                    traces + " -o %pid%",
		"rocprofv3 --output-dir=out --output-fi x -- app": traces + " --output-format json",
		"rocprofv3 --hip-trace=false --marker off -- app": "--kernel-trace --memory-copy-trace " + outputs,
		"rocprofv3 -i jobs.json -- app":                   "--hip-trace --memory-copy-trace --marker-trace -o %pid%",
		"rocprofv3 --input=jobs.yml -- app":               "-d /D",

		"rocsys --sample -- app":              "profile --output-format rocpd -o /D",
		"rocsys --flat-profile -- app":        "profile -o /D",
		"rocsys --profile-format text -- app": "profile -o /D",
		"rocsys -HPD -- app":                  "profile -o /D",
		"rocsys --output-path mine -- app":    "profile --output-format rocpd",
	} {
		profiler, theirs, _ := strings.Cut(line, " ")
		if strings.HasPrefix(profiler, "n") {
			theirs = strings.Replace(theirs, " -- ", " ", 1)
		}
		assert.Equal(t, strings.Fields(profiler+" "+ours+" "+theirs), planned(t, line).Argv, line)
	}
}

func TestTheCaptureIsFound(t *testing.T) {
	t.Setenv("RANK", "1")
	for _, c := range []struct{ line, written, want string }{
		{line: "nsys -o old.qdrep -- app", written: "old.sqlite old2.sqlite", want: "old.sqlite"},
		{line: "nsys -or%q{RANK} -- app", written: "r1.nsys-rep r1.sqlite r10.nsys-rep", want: "r1.nsys-rep"},
		{line: "nsys --out=%h/[a]%% -- app", written: "node/[a]%.1.nsys-rep node/[a]%.2.nsys-rep", want: "node/[a]%.1.nsys-rep node/[a]%.2.nsys-rep"},
		{line: "nvprof -o run.%p -- app", written: "run.7 run.8 other.7", want: "run.7 run.8"},
		{line: "rocprofv3 -d %cwd%/run-%pid% -- app", written: "run-7/a.json else/a.json", want: "run-7"},
		{line: "rocprofv3 -d r%env{RANK}% -- app", written: "r1/a.json r2/a.json", want: "r1"},
		{line: "rocprofv3 -i jobs.json -- app", written: "out/pass_1/a.json pass_2/a.json", want: "out pass_2"},
		{line: "rocprofv3 -d earlier -- app", written: "else/a.json", want: ""},
		{line: "rocsys attach -p 40 -o mine", written: "mine/a.db", want: "mine"},
		{line: "rocsys --output-path=mine -- app", written: "mine/a.db", want: "mine"},
	} {
		t.Run(c.line, func(t *testing.T) {
			inEmptyFolder(t)
			write(t, "jobs.json", `{"jobs": [{"output_directory": "out"}, {}]}`)
			write(t, "earlier/a.json", "")
			plan := planned(t, c.line)
			plan.noteEarlierFiles()
			for path := range strings.FieldsSeq(c.written) {
				write(t, path, "")
			}
			assert.Equal(t, c.want, strings.Join(plan.Captured().Paths, " "))
		})
	}
}

func TestTheAdviceNamesWhatRewriteWrites(t *testing.T) {
	inEmptyFolder(t)
	write(t, "bin/tool", "")
	for words, want := range map[string]string{
		"-- ./app": "-- ./app.inst", "-- /usr/bin/app": "-- ./app", "-- tool": "-- ./tool", "-- ./libfoo": "-- ./libfoo.inst",
		"-- libfoo.so.1": " ./instrumented/libfoo.so.1,", "-- /usr/lib/libfoo.so": " ./libfoo.so,",
		"-o=new -- ./app": "-- ./new", "--output /x/new -- ./app": "-- /x/new", "-- ./app --token=1": "-- ./app.inst ARGUMENT...",
	} {
		advice, _, _ := strings.Cut(planned(t, "rocsys rewrite "+words).Advice, " with: trace-convert --with rocsys -- PROGRAM")
		assert.True(t, strings.HasSuffix(advice, want), "%s: %s", words, advice)
	}
}

func TestTheOtherRocsysIsNoProfiler(t *testing.T) {
	inEmptyFolder(t)
	write(t, "bin/rocsys", "needs --session")
	write(t, "bin/nvprof", "")
	c, err := Plan(Request{Program: []string{"app"}})
	require.NoError(t, err)
	assert.Equal(t, "nvprof", c.Argv[0])
}
