package match

import (
	"strings"

	"github.com/traceconvert/trace-convert/sources/att/internal/capture"
	"github.com/traceconvert/trace-convert/sources/att/internal/isa"
	"github.com/traceconvert/trace-convert/sources/att/internal/sqtt"
)

// maxSilentRun is the most silent instructions in a row. More are taken for data, not code.
const maxSilentRun = 1000

// A graph holds the instructions that waves have reached, with links to their successors.
// A wave runs the same few instructions many times, and a link saves a lookup for each.
type graph struct {
	code  Code
	nodes map[sqtt.PC]*node
}

// A node is an instruction that leaves records.
type node struct {
	pc sqtt.PC
	// fitting has the classes of those records, and plain has those that need no further rule.
	fitting, plain classSet
	kind           isa.Kind
	role           role
	next, target   link
}

// A link leads to the first instruction at or after an address that is not silent.
type link struct {
	address    uint64
	isResolved bool
	node       *node
}

// A role marks the instructions that some rule singles out.
type role uint8

const (
	ordinary role = iota
	barrier
	barrierWait
	scaledMatrix
	wideMove
	waitCount
	load
	programEnd
)

// A classSet has one bit for each class.
type classSet uint16

func (s classSet) has(class capture.Class) bool { return s>>uint64(class)&1 != 0 }

func fittingClasses(kind isa.Kind) classSet {
	switch kind {
	case isa.Branch:
		return 1<<capture.Jump | 1<<capture.Next
	case isa.Barrier, isa.Immediate:
		return 1<<capture.Immediate | 1<<capture.Message
	case isa.ScalarALU:
		return 1 << capture.ScalarALU
	case isa.ScalarMemory:
		return 1 << capture.ScalarMemory
	case isa.VectorALU, isa.Scaled:
		return 1 << capture.VectorALU
	case isa.VectorMemory:
		return 1<<capture.VectorMemory | 1<<capture.FlatMemory
	case isa.FlatMemory:
		return 1 << capture.FlatMemory
	case isa.LocalMemory:
		return 1 << capture.LocalMemory
	case isa.RayTracing:
		return 1 << capture.RayTracing
	default:
		return 0
	}
}

func roleOf(in *isa.Instruction) role {
	mnemonic, _, _ := strings.Cut(in.Text, " ")
	switch {
	case in.Kind == isa.Barrier:
		return barrier
	case in.Kind == isa.Scaled:
		return scaledMatrix
	case strings.HasPrefix(mnemonic, "s_barrier_wait"):
		return barrierWait
	case strings.HasPrefix(mnemonic, "v_mov_b64"):
		return wideMove
	case strings.HasPrefix(mnemonic, "s_waitcnt"):
		return waitCount
	case strings.HasPrefix(mnemonic, "s_endpgm"):
		return programEnd
	case strings.Contains(mnemonic, "_load_") && !strings.Contains(mnemonic, "scratch_"):
		return load
	default:
		return ordinary
	}
}

func newNode(pc sqtt.PC, in *isa.Instruction) *node {
	n := &node{
		pc:      pc,
		fitting: fittingClasses(in.Kind),
		kind:    in.Kind,
		role:    roleOf(in),
		next:    link{address: pc.Address + uint64(in.Size)},
		// The instruction's own addresses lack the load address that an absolute PC includes.
		target: link{address: pc.Address + in.Target - in.Address},
	}
	switch n.role {
	case barrier, barrierWait, scaledMatrix, wideMove:
	case programEnd:
		n.plain = n.fitting
		n.next.isResolved = true // Nothing follows it.
	default:
		n.plain = n.fitting
	}
	return n
}

// at returns the first instruction at or after pc that is not silent, or nil.
func (g *graph) at(pc sqtt.PC) *node {
	for range maxSilentRun + 1 {
		if n := g.nodes[pc]; n != nil {
			return n
		}
		in := g.code.At(pc)
		if in == nil || in.Size <= 0 {
			return nil
		}
		if in.Kind != isa.Silent {
			n := newNode(pc, in)
			g.nodes[pc] = n
			return n
		}
		pc.Address += uint64(in.Size)
	}
	return nil
}

// after returns the instruction that runs after n has left a record of a class, or nil.
func (g *graph) after(n *node, class capture.Class) *node {
	l := &n.next
	if class == capture.Jump && n.kind == isa.Branch {
		l = &n.target
	}
	if !l.isResolved {
		l.node = g.at(sqtt.PC{CodeObject: n.pc.CodeObject, Address: l.address})
		l.isResolved = true
	}
	return l.node
}

// following returns the instruction that follows n in the code, or nil.
func (g *graph) following(n *node) *node { return g.after(n, capture.Next) }
