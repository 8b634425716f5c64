package profiler

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/traceconvert/trace-convert/internal/human"
)

// A rocsysVerb is a verb of rocsys, and the program that older installs have for it.
type rocsysVerb struct {
	name, program                string
	leavesTimeline, needsProgram bool
}

// rocsysVerbs begins with the default.
var rocsysVerbs = []rocsysVerb{
	{name: "profile", program: "rocprof-sys-run", leavesTimeline: true, needsProgram: true},
	{name: "instrument", program: "rocprof-sys-instrument", leavesTimeline: true, needsProgram: true},
	{name: "rewrite", program: "rocprof-sys-instrument", needsProgram: true},
	{name: "causal", program: "rocprof-sys-causal", needsProgram: true},
	{name: "avail", program: "rocprof-sys-avail"},
	{name: "python", program: "rocprof-sys-python", leavesTimeline: true, needsProgram: true},
	{name: "attach", program: "rocprof-sys-attach", leavesTimeline: true},
}

// RocsysVerbs returns the verbs that rocsys takes.
func RocsysVerbs() (names []string) {
	for _, v := range rocsysVerbs {
		names = append(names, v.name)
	}
	return names
}

func takeVerb(r *Request) (rocsysVerb, error) {
	if len(r.Words) == 0 || strings.HasPrefix(r.Words[0], "-") {
		return rocsysVerbs[0], nil
	}
	word := r.Words[0]
	if i := slices.Index(RocsysVerbs(), word); i >= 0 {
		r.Words = r.Words[1:]
		return rocsysVerbs[i], nil
	}
	if word == "sample" {
		return rocsysVerb{}, UsageError("sample is not a verb of rocsys; write --with rocsys --sample")
	}
	return rocsysVerb{}, UsageError(fmt.Sprintf("%q is not a verb of rocsys, whose verbs are %s; the program goes after --", word, strings.Join(RocsysVerbs(), ", ")))
}

// rocsysSyntax lets capital letters share a word, as in -PTH.
var rocsysSyntax = syntax{switches: "DFHPT"}

func hasSystemsProfiler() bool {
	return isInstalled("rocprof-sys-run") || isInstalled("rocsys") && !hasOtherRocsys()
}

// hasOtherRocsys reports whether the rocsys on PATH is the session controller of rocprofv2,
// which only shares the name. It is told by the words in its file, and is never run.
func hasOtherRocsys() bool {
	path, err := exec.LookPath("rocsys")
	if err != nil {
		return false
	}
	program, _ := os.ReadFile(path)
	return bytes.Contains(program, []byte("--session")) && !bytes.Contains(program, []byte("rocprof-sys"))
}

func planRocsys(c *Command, r *Request) error {
	verb, err := takeVerb(r)
	if err != nil {
		return err
	}
	// rocsys only hands its words to the verb's program, so that is run wherever it exists.
	isUnified := !isInstalled(verb.program) && (r.DryRun || isInstalled("rocsys"))
	if isUnified && hasOtherRocsys() {
		return fmt.Errorf("the ROCm Systems Profiler is not installed: %s is not on PATH, and the rocsys there is an unrelated program of rocprofv2", verb.program)
	}
	c.Argv = []string{verb.program}
	if isUnified {
		c.Argv = []string{"rocsys", verb.name}
	}
	c.LeavesTimeline = verb.leavesTimeline
	c.needsProgram = verb.needsProgram
	user := rocsysSyntax.parse(r.Words)
	target, hasTarget := user.value("-o", "--output", "--output-path")
	switch {
	case verb.name == "rewrite" || verb.name == "instrument" && hasTarget: // here -o names a new binary
		c.LeavesTimeline = false
		planRewrite(c, r, user, isUnified)
	case verb.name == "profile" && isUnified:
		const formatFlags = "--output-format --trace -T --profile -P --flat-profile -F --profile-format"
		c.Argv = append(c.Argv, user.unlessGiven(formatFlags, "--output-format", "rocpd")...)
	}
	if verb.name == "profile" && !hasTarget {
		c.Argv = append(c.Argv, "-o", r.Dir)
	}
	c.Argv = append(c.Argv, r.wordsAndProgram()...)
	if !c.LeavesTimeline {
		return nil
	}
	c.Env = unlessSet("ROCPROFSYS_TIME_OUTPUT", "OFF")
	if !isUnified && !user.has("--output-format", "--use-rocpd") {
		c.Env = append(c.Env, unlessSet("ROCPROFSYS_USE_ROCPD", "ON")...)
	}
	if target != "" {
		c.places = [][]string{{amdGlob(target)}}
	} else if verb.name != "profile" {
		c.Env = append(c.Env, "ROCPROFSYS_OUTPUT_PATH="+r.Dir)
	}
	return nil
}

// unlessSet returns our own setting of a variable, or none if the user has set it.
func unlessSet(name, value string) []string {
	if os.Getenv(name) != "" {
		return nil
	}
	return []string{name + "=" + value}
}

func planRewrite(c *Command, r *Request, user options, isUnified bool) {
	if len(r.Program) == 0 {
		return
	}
	target, hasTarget := user.value("-o", "--output")
	if target == "" {
		target = rewrittenName(r.Program[0])
	}
	if !isUnified && !hasTarget {
		if target == filepath.Base(r.Program[0]) && exists(target) {
			target += ".inst" // the name is our choice here, and the file is another program
		}
		c.Argv = append(c.Argv, "-o", target)
	}
	if !filepath.IsAbs(target) && !strings.HasPrefix(target, "./") && !strings.HasPrefix(target, "../") {
		target = "./" + target
	}
	if isLibrary(filepath.Base(r.Program[0])) {
		c.Advice = "profile a program that loads the rewritten library, " + human.Command(target) + ", with: trace-convert --with rocsys -- PROGRAM"
		return
	}
	c.Advice = "profile the rewritten program with: " + human.Command("trace-convert", "--with", "rocsys", "--", target)
	if len(r.Program) > 1 {
		c.Advice += " ARGUMENT..." // the arguments themselves may hold secrets
	}
}

// rewrittenName returns the file that rocsys rewrite writes unless it is given one.
func rewrittenName(program string) string {
	name := filepath.Base(program)
	here, _ := os.Stat(".")
	folder, err := os.Stat(filepath.Dir(program))
	isOnPath := program == name && !exists(program) && isInstalled(program)
	switch {
	case err != nil || isOnPath || !os.SameFile(here, folder):
		return name
	case isLibrary(name):
		return filepath.Join("instrumented", name)
	}
	return name + ".inst"
}

func isLibrary(name string) bool {
	return strings.Contains(name, ".") && (strings.HasPrefix(name, "lib") || strings.Contains(name, ".so") || strings.HasSuffix(name, ".a"))
}
