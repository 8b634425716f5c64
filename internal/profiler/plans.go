package profiler

import (
	"path/filepath"
	"slices"
	"strings"
)

// nvidiaPath returns a path in the capture's folder, for tools that expand %.
func nvidiaPath(r *Request, name string) string {
	return filepath.Join(strings.ReplaceAll(r.Dir, "%", "%%"), name)
}

func planNsys(c *Command, r *Request) error {
	c.filePattern, _ = r.option("-o", "--output")
	c.Argv = slices.Concat([]string{"nsys", "profile"},
		r.unlessGiven("-t --trace", "-t", "cuda,nvtx"),
		r.unlessGiven("-f --force-overwrite -o --output", "-f", "true"),
		r.unlessGiven("--export", "--export=sqlite"),
		r.unlessGiven("-o --output", "-o", nvidiaPath(r, "trace")),
		r.Words, r.Program)
	return nil
}

func planNvprof(c *Command, r *Request) error {
	c.filePattern, _ = r.option("-o", "--export-profile")
	c.Argv = slices.Concat([]string{"nvprof"},
		r.unlessGiven("-o --export-profile -f --force-overwrite", "-f"),
		r.unlessGiven("-o --export-profile --profile-child-processes", "--profile-child-processes"),
		r.unlessGiven("-o --export-profile", "-o", nvidiaPath(r, "%p.nvvp")),
		r.Words, r.Program)
	return nil
}

// planRocprofv3 asks for JSON, which every version from ROCm 6.2 on writes.
func planRocprofv3(c *Command, r *Request) error {
	what := []string{"--hip-trace", "--kernel-trace", "--memory-copy-trace", "--marker-trace"}
	if r.ThreadTrace || r.has("--att", "--advanced-thread-trace") {
		what = r.unlessGiven("--att --advanced-thread-trace", "--att")
	}
	if dir, given := r.option("-d", "--output-directory"); given {
		c.dir = dir
	}
	c.Argv = slices.Concat([]string{"rocprofv3"}, what,
		r.unlessGiven("-f --output-format", "--output-format", "json"),
		r.unlessGiven("-d --output-directory", "-d", r.Dir),
		r.unlessGiven("-o --output-file", "-o", "%pid%"), // or child processes overwrite one another
		r.wordsAndProgram())
	return nil
}
