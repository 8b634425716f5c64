package sqlite

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/traceconvert/trace-convert/internal/fault"
	"github.com/traceconvert/trace-convert/internal/human"
)

// Magic is how every database begins.
const Magic = "SQLite format 3\x00"

// checkLength compares the length of a database with what its header states.
// SQLite itself would call a cut file malformed, which tells a user nothing.
func checkLength(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return fault.Cause(err)
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return fault.Cause(err)
	}
	var header [100]byte
	if _, err := io.ReadFull(f, header[:]); errors.Is(err, io.ErrUnexpectedEOF) {
		return cutShort(human.Bytes(info.Size()) + ", less than its header")
	} else if err != nil {
		return fault.Cause(err)
	}
	word := func(at int) int64 { return int64(binary.BigEndian.Uint32(header[at:])) }
	pageSize := int64(binary.BigEndian.Uint16(header[16:]))
	if pageSize == 1 {
		pageSize = 1 << 16
	}
	// The page count holds only while the two change counters agree.
	if want := pageSize * word(28); word(24) == word(92) && info.Size() < want {
		have, whole := human.Bytes(info.Size()), human.Bytes(want)
		if have == whole {
			have, whole = human.Count(info.Size()), human.Count(want)+" bytes"
		}
		return cutShort(have + " of " + whole)
	}
	return nil
}

func cutShort(extent string) error {
	return fmt.Errorf("the database is cut short (%s); was the profiler killed, or the copy interrupted?", extent)
}
