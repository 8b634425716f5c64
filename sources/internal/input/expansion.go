package input

import "fmt"

const (
	// freeExpansion is how much may be unpacked, however small the packed data is.
	freeExpansion = 256 << 20

	// maxExpansion bounds gzip, and all that is unpacked to disk. Deflate reaches it only
	// on runs of a few bytes, and a database stores each name once.
	maxExpansion = 500

	// maxZstdExpansion bounds a zstd stream that is parsed as it is unpacked. A record
	// costs zstd about nine bytes however long a name it repeats, so this allows 45 kB of
	// name in every record. Data that only repeats itself packs 10,000 times or more.
	maxZstdExpansion = 5000
)

// CheckExpansion refuses compressed data that has unpacked to more than any profile does.
func CheckExpansion(packed, unpacked int64) error {
	return checkExpansion(packed, unpacked, maxExpansion)
}

func checkExpansion(packed, unpacked, limit int64) error {
	if unpacked > freeExpansion && unpacked/limit > packed {
		return fmt.Errorf("the compressed data unpacks to over %d times its size; if it really is a profile, unpack it first", limit)
	}
	return nil
}
