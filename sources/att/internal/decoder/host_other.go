//go:build !linux || !cgo

package decoder

import (
	"errors"
	"os"
)

const canHost = false

func startHost(string, *pipeEnds) (*os.Process, error) { return nil, errors.ErrUnsupported }
