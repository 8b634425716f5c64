package profiler

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/traceconvert/trace-convert/internal/cleanup"
	"github.com/traceconvert/trace-convert/internal/lazy"
	"github.com/traceconvert/trace-convert/internal/nsight"
)

var (
	nsysSyntax   = syntax{shortens: true}
	nvprofSyntax = syntax{switches: "fs"}
)

// nvidiaPath returns a path in the capture's folder, for tools that expand %.
func nvidiaPath(r *Request, name string) string {
	return filepath.Join(strings.ReplaceAll(r.Dir, "%", "%%"), name)
}

var nvidiaPlaceholder = lazy.Regexp(`%q\{[^}]*\}|%.`)

// nvidiaGlob returns the pattern of the files that NVIDIA's tools make of a name such as run-%p.
func nvidiaGlob(name string) string {
	return globOf(name, nvidiaPlaceholder(), func(placeholder string) (string, bool) {
		if variable, ok := strings.CutPrefix(placeholder, "%q{"); ok {
			return os.LookupEnv(strings.TrimSuffix(variable, "}"))
		}
		return "%", placeholder == "%%"
	})
}

// planNsys asks for no export, since one that is made with the profile lacks NVTX payloads.
func planNsys(c *Command, r *Request) error {
	user := nsysSyntax.parse(r.Words)
	if path, ok := user.value("--command-file"); ok {
		text, _ := os.ReadFile(path) // nsys will say if it cannot be read
		user = nsysSyntax.parse(append(strings.Fields(string(text)), r.Words...))
	}
	ourName := nvidiaPath(r, "trace")
	nsys, _ := nsight.Find() // Plan says if there is none
	c.Argv = slices.Concat([]string{nsys, "profile"},
		user.unlessGiven("-t --trace", "-t", "cuda,nvtx"),
		user.unlessGiven("-f --force-overwrite -o --output", "-f", "true"),
		user.unlessGiven("-o --output", "-o", ourName),
		r.Words, r.Program)

	name, _ := user.value("-o", "--output")
	name = cmp.Or(name, ourName)
	if ending := filepath.Ext(name); slices.Contains(nsysEndings, ending) {
		name = strings.TrimSuffix(name, ending)
	}
	c.places = nil
	for _, ending := range nsysEndings {
		// A repeated capture range numbers its reports.
		c.places = append(c.places, []string{nvidiaGlob(name) + ending, nvidiaGlob(name) + ".[0-9]*" + ending})
	}
	return nil
}

// nsysEndings are those that nsys drops from the name of its output, with the fullest form first.
var nsysEndings = []string{".nsys-rep", ".qdrep", ".sqlite", ".qdstrm"}

// Export returns the input to convert for a captured file. For a report of nsys it makes the
// database beside it, with NVTX payloads, so that the capture can later be read without nsys.
// If that name is taken or the export fails, the report is returned: its reader has an export
// of its own, which copes with an older nsys and explains a failure.
func Export(ctx context.Context, captured string) string {
	ending := filepath.Ext(captured)
	if ending != ".nsys-rep" && ending != ".qdrep" {
		return captured
	}
	database := strings.TrimSuffix(captured, ending) + ".sqlite"
	if _, err := os.Lstat(database); err == nil {
		return captured
	}
	nsys, _ := nsight.Find() // without one, the export fails to start
	export := exec.CommandContext(ctx, nsys, "export", "--type", "sqlite", "--include-json=true", "--output", database, captured)
	if cleanup.Create(database, export.Start) != nil {
		return captured
	}
	if export.Wait() != nil || !exists(database) {
		_ = cleanup.Remove(database) // it would pass for a whole export
		return captured
	}
	cleanup.Forget(database)
	return database
}

func planNvprof(c *Command, r *Request) error {
	const outputFlags = "-o --export-profile --output-profile"
	user := nvprofSyntax.parse(r.Words)
	c.needsProgram = !user.has("--profile-all-processes")
	c.AsksForHelp = c.AsksForHelp || user.has("-V", "--query-events", "--query-metrics")
	c.Argv = append([]string{"nvprof"}, user.unlessGiven(outputFlags+" -f --force-overwrite --log-file", "-f")...)
	if allowsChildProcesses(user) {
		c.Argv = append(c.Argv, user.unlessGiven(outputFlags+" --profile-child-processes", "--profile-child-processes")...)
	}
	c.Argv = slices.Concat(c.Argv, user.unlessGiven(outputFlags, "-o", nvidiaPath(r, "%p.nvvp")), r.Words, r.Program)
	if name, ok := user.value(strings.Fields(outputFlags)...); ok {
		c.places = [][]string{{nvidiaGlob(name)}}
	}
	return nil
}

// allowsChildProcesses reports whether nvprof accepts --profile-child-processes beside the user's flags.
func allowsChildProcesses(user options) bool {
	replay, _ := user.value("--replay-mode")
	collection, _ := user.value("--event-collection-mode")
	log, hasLog := user.value("--log-file")
	isLogShared := hasLog && !strings.Contains(log, "%p")
	return replay != "application" && collection != "continuous" && !isLogShared && !user.has("--profile-all-processes")
}
