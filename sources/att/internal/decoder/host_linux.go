package decoder

// #cgo LDFLAGS: -ldl
// #include <stdlib.h>
// #include "host.h"
import "C"

import (
	"os"
	"unsafe"
)

const canHost = true

// startHost forks the process that runs the library.
func startHost(library string, ends *pipeEnds) (*os.Process, error) {
	path := C.CString(library)
	defer C.free(unsafe.Pointer(path))
	pid, err := C.tc_start_host(path, C.int(ends.trace.Fd()), C.int(ends.messages.Fd()), C.int(ends.records.Fd()), C.int(ends.answers.Fd()))
	if pid < 0 {
		return nil, err
	}
	return os.FindProcess(int(pid))
}
