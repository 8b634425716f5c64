package profiler

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/traceconvert/trace-convert/internal/lazy"
)

// rocprofv3Syntax is that of Python's argparse.
var rocprofv3Syntax = syntax{shortens: true, wholeFlags: []string{"--att"}}

// planRocprofv3 asks for JSON, which every version from ROCm 6.2 on writes.
func planRocprofv3(c *Command, r *Request) error {
	user := rocprofv3Syntax.parse(r.Words)
	jobs := readJobs(user)
	for _, job := range jobs {
		// rocprofv3 refuses a flag that differs from a job's, so these count as the user's too.
		user.given = append(job.options(), user.given...)
	}
	c.needsProgram = !user.has("--attach", "--pid", "-p")
	c.AsksForHelp = c.AsksForHelp || user.has("-v", "-L", "--list-avail")
	c.Argv = []string{"rocprofv3"}
	threadTrace, isGiven := user.value("--att", "--advanced-thread-trace")
	if r.ThreadTrace || isGiven && !isFalse(threadTrace) {
		c.Argv = append(c.Argv, user.unlessGiven("--att --advanced-thread-trace", "--att")...)
	} else {
		for _, flag := range []string{"--hip-trace", "--kernel-trace", "--memory-copy-trace", "--marker-trace"} {
			c.Argv = append(c.Argv, user.unlessGiven(flag, flag)...)
		}
	}
	c.Argv = slices.Concat(c.Argv,
		user.unlessGiven("-f --output-format", "--output-format", "json"),
		user.unlessGiven("-d --output-directory", "-d", r.Dir),
		user.unlessGiven("-o --output-file", "-o", "%pid%"), // or child processes overwrite one another
		r.wordsAndProgram())
	if user.has("-d", "--output-directory") {
		c.places = [][]string{rocprofv3Folders(rocprofv3Syntax.parse(r.Words), jobs)}
	}
	return nil
}

func isFalse(value string) bool {
	return slices.Contains([]string{"n", "no", "f", "false", "off", "0"}, strings.ToLower(value))
}

// rocprofv3Folders returns the patterns of the folders that the command line, or else the jobs, name.
func rocprofv3Folders(commandLine options, jobs []rocprofv3Job) (patterns []string) {
	if dir, ok := commandLine.value("-d", "--output-directory"); ok {
		return []string{amdGlob(dir)}
	}
	for i, job := range jobs {
		if job.OutputDirectory == "" {
			patterns = append(patterns, fmt.Sprint("pass_", i+1))
		} else {
			patterns = append(patterns, amdGlob(job.OutputDirectory))
		}
	}
	return patterns
}

var amdPlaceholder = lazy.Regexp(`%(?:env|ENV|q)\{[^}]*\}%?|%\w+%|\{\w+\}|%[a-z]`)

// amdGlob returns the pattern of the folders that AMD's tools make of a name such as run-%pid%.
func amdGlob(name string) string {
	return globOf(name, amdPlaceholder(), func(placeholder string) (string, bool) {
		if _, variable, ok := strings.Cut(placeholder[1:], "{"); ok {
			return os.LookupEnv(strings.TrimRight(variable, "}%"))
		}
		return ".", strings.Trim(placeholder, "%{}") == "cwd"
	})
}

// A rocprofv3Job is what a job of the file that -i names may set, of the flags that we add.
type rocprofv3Job struct {
	HIPTrace        *jobValue `json:"hip_trace" yaml:"hip_trace"`
	KernelTrace     *jobValue `json:"kernel_trace" yaml:"kernel_trace"`
	MemoryCopyTrace *jobValue `json:"memory_copy_trace" yaml:"memory_copy_trace"`
	MarkerTrace     *jobValue `json:"marker_trace" yaml:"marker_trace"`
	ThreadTrace     *jobValue `json:"advanced_thread_trace" yaml:"advanced_thread_trace"`
	OutputFormat    *jobValue `json:"output_format" yaml:"output_format"`
	OutputFile      *jobValue `json:"output_file" yaml:"output_file"`
	OutputDirectory string    `json:"output_directory" yaml:"output_directory"`
}

// A jobValue is the text of a value of any type.
type jobValue string

func (v *jobValue) UnmarshalJSON(text []byte) error {
	*v = jobValue(text)
	return nil
}

func (v *jobValue) UnmarshalYAML(node *yaml.Node) error {
	*v = jobValue(node.Value)
	return nil
}

// options returns the flags that a job stands for.
func (j rocprofv3Job) options() (given []option) {
	add := func(flag string, value *jobValue) {
		if value != nil {
			given = append(given, option{flag: flag, value: string(*value)})
		}
	}
	add("--hip-trace", j.HIPTrace)
	add("--kernel-trace", j.KernelTrace)
	add("--memory-copy-trace", j.MemoryCopyTrace)
	add("--marker-trace", j.MarkerTrace)
	add("--advanced-thread-trace", j.ThreadTrace)
	add("--output-format", j.OutputFormat)
	add("--output-file", j.OutputFile)
	if j.OutputDirectory != "" {
		given = append(given, option{flag: "--output-directory", value: j.OutputDirectory})
	}
	return given
}

// readJobs returns the jobs of the file that -i names. A file that cannot be read has
// none, and rocprofv3 will say what is wrong with it.
func readJobs(user options) []rocprofv3Job {
	path, _ := user.value("-i", "--input")
	var file struct {
		Jobs []rocprofv3Job `json:"jobs" yaml:"jobs"`
	}
	switch filepath.Ext(path) {
	case ".json":
		text, _ := os.ReadFile(path)
		_ = json.Unmarshal(text, &file)
	case ".yaml", ".yml":
		text, _ := os.ReadFile(path)
		_ = yaml.Unmarshal(text, &file)
	}
	return file.Jobs
}
