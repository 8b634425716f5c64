package cycles

import (
	"slices"
	"strings"

	"github.com/traceconvert/trace-convert/internal/matrix"
)

// A Rule gives the causes of the three parts of what an executed instruction owns.
type Rule struct {
	Gap, Stall, Issue Cause
	// IsWait says that Stall and Issue depend on what the execution retires.
	IsWait bool
}

// RuleOf returns the rule of an instruction with this text, which the decoder gave this
// type, such as "VALU". Where the code is not known, the type alone decides.
func RuleOf(text, decoderType string) Rule {
	text = strings.TrimSpace(text)
	issuing := func(stall Cause) Rule { return Rule{Gap: Idle, Stall: stall, Issue: Issue} }
	// The decoder's versions disagree on whether the time before s_barrier and s_endpgm
	// is a gap or a stall, so all three parts of those have one cause.
	switch {
	case hasPrefix(text, "s_barrier"):
		return Rule{Gap: Barrier, Stall: Barrier, Issue: Barrier}
	case hasPrefix(text, "s_endpgm"):
		return Rule{Gap: Other, Stall: Other, Issue: Other}
	case hasPrefix(text, "s_wait"):
		return Rule{Gap: Idle, Stall: Other, Issue: Other, IsWait: true}
	case decoderType == "IMMED" || decoderType == "MESSAGE" || decoderType == "CONTEXT":
		return Rule{Gap: Idle, Stall: Other, Issue: Other}
	case matrix.IsMatrix(text):
		return issuing(StallMFMA)
	case decoderType == "VALU":
		return issuing(StallVALU)
	case decoderType == "VMEM" || decoderType == "FLAT" || decoderType == "BVH":
		return issuing(StallVMEM)
	case decoderType == "LDS":
		return issuing(StallLDS)
	}
	return issuing(Other)
}

// Retiring returns the rule of an execution that also retires an operation, whose
// cause is from [WaitCause]. A wait goes, whole, to the slowest kind that it retires.
func (r Rule) Retiring(operation Cause) Rule {
	if r.IsWait {
		r.Stall = min(r.Stall, operation)
		r.Issue = r.Stall
	}
	return r
}

// WaitCause returns the cause of waiting for the instruction with this text.
func WaitCause(text string) Cause {
	text = strings.TrimSpace(text)
	switch {
	case hasPrefix(text, "global_", "buffer_", "tbuffer_", "scratch_", "image_", "flat_"):
		return WaitVMEM
	case hasPrefix(text, "s_load", "s_store", "s_buffer_load", "s_buffer_store"):
		return WaitSMEM
	case hasPrefix(text, "ds_"):
		return WaitLDS
	}
	return Other
}

func hasPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}
