package profiler

import (
	"fmt"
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

func planRocsys(c *Command, r *Request) error {
	verb, err := takeVerb(r)
	if err != nil {
		return err
	}
	isUnified := isInstalled("rocsys") || r.DryRun && !isInstalled(verb.program)
	c.Argv = []string{verb.program}
	if isUnified {
		c.Argv = []string{"rocsys", verb.name}
	}
	c.LeavesTimeline = verb.leavesTimeline
	c.needsProgram = verb.needsProgram
	target, hasTarget := r.option("-o", "--output")
	switch {
	case verb.name == "profile":
		if hasTarget {
			c.dir = target
		}
		if isUnified {
			c.Argv = append(c.Argv, r.unlessGiven("--output-format --trace -T --profile -P", "--output-format", "rocpd")...)
		}
		c.Argv = append(c.Argv, r.unlessGiven("-o --output", "-o", r.Dir)...)
	case verb.name == "rewrite" || verb.name == "instrument" && hasTarget: // here -o names a new binary
		c.LeavesTimeline = false
		planRewrite(c, r, target, isUnified)
	}
	c.Argv = append(c.Argv, r.wordsAndProgram()...)
	if c.LeavesTimeline {
		c.Env = []string{"ROCPROFSYS_TIME_OUTPUT=OFF"}
		if !isUnified {
			c.Env = append(c.Env, "ROCPROFSYS_USE_ROCPD=ON")
		}
		if verb.name != "profile" {
			c.Env = append(c.Env, "ROCPROFSYS_OUTPUT_PATH="+r.Dir)
		}
	}
	return nil
}

func planRewrite(c *Command, r *Request, target string, isUnified bool) {
	if len(r.Program) == 0 {
		return
	}
	if target == "" || strings.HasPrefix(target, "-") {
		target = filepath.Base(r.Program[0]) + ".inst"
	}
	if !isUnified {
		c.Argv = append(c.Argv, r.unlessGiven("-o --output", "-o", target)...)
	}
	if !strings.ContainsRune(target, filepath.Separator) {
		target = "./" + target
	}
	c.Next = human.Command(slices.Concat([]string{"trace-convert", "--with", "rocsys", "--", target}, r.Program[1:])...)
}
