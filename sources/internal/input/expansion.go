package input

import "fmt"

// Real profiles unpack to some tens of times their size.
const (
	maxExpansion  = 500
	freeExpansion = 64 << 20
)

// CheckExpansion refuses compressed data that has unpacked to more than any profile does.
func CheckExpansion(packed, unpacked int64) error {
	if unpacked > freeExpansion && unpacked/maxExpansion > packed {
		return fmt.Errorf("the compressed data unpacks to over %d times its size; if it really is a profile, unpack it first", maxExpansion)
	}
	return nil
}
