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
	{"profile", "rocprof-sys-run", true, true},
	{"instrument", "rocprof-sys-instrument", true, true},
	{"rewrite", "rocprof-sys-instrument", false, true},
	{"causal", "rocprof-sys-causal", false, true},
	{"avail", "rocprof-sys-avail", false, false},
	{"python", "rocprof-sys-python", true, true},
	{"attach", "rocprof-sys-attach", true, false},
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
		return rocsysVerb{}, Mistake("sample is not a verb of rocsys; write --with rocsys --sample")
	}
	return rocsysVerb{}, Mistake(fmt.Sprintf("%q is not a verb of rocsys, whose verbs are %s; the program goes after --", word, strings.Join(RocsysVerbs(), ", ")))
}

func planRocsys(c *Command, r *Request) error {
	verb, err := takeVerb(r)
	if err != nil {
		return err
	}
	isUnified := installed("rocsys") || r.Pretend && !installed(verb.program)
	if c.Argv = []string{verb.program}; isUnified {
		c.Argv = []string{"rocsys", verb.name}
	}
	c.LeavesTimeline, c.needsProgram = verb.leavesTimeline, verb.needsProgram
	target, hasTarget := r.option("-o", "--output")
	switch {
	case verb.name == "profile":
		if hasTarget {
			c.dir = target
		}
		if isUnified {
			c.Argv = append(c.Argv, r.unless("--output-format --trace -T --profile -P", "--output-format", "rocpd")...)
		}
		c.Argv = append(c.Argv, r.unless("-o --output", "-o", r.Dir)...)
	case verb.name == "rewrite" || verb.name == "instrument" && hasTarget: // here -o names a new binary
		c.LeavesTimeline = false
		planRewrite(c, r, target, isUnified)
	}
	if c.Argv = append(c.Argv, r.dashed()...); c.LeavesTimeline {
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
		c.Argv = append(c.Argv, r.unless("-o --output", "-o", target)...)
	}
	if !strings.ContainsRune(target, filepath.Separator) {
		target = "./" + target
	}
	c.Next = human.Command(slices.Concat([]string{"trace-convert", "--with", "rocsys", "--", target}, r.Program[1:])...)
}
