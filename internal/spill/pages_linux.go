package spill

import "syscall"

// useHugePages asks for fewer and larger page faults, which otherwise take a tenth of a
// conversion. The system is free to refuse.
func useHugePages(memory []byte) { _ = syscall.Madvise(memory, syscall.MADV_HUGEPAGE) }
