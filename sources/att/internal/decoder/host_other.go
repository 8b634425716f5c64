//go:build !linux || !cgo

package decoder

import "errors"

func hostProgram() (string, error) {
	return "", errors.New("raw thread traces can only be decoded on Linux; convert the ui_output directory that rocprofv3 wrote")
}
