//go:build unix

package serve

import "syscall"

const errPortInUse = syscall.EADDRINUSE
