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

const headerSize = 100

func pageSize(header []byte) int64 {
	if size := int64(binary.BigEndian.Uint16(header[16:])); size != 1 {
		return size
	}
	return 1 << 16
}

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
	var header [headerSize]byte
	if _, err := io.ReadFull(f, header[:]); errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("the database is cut short (%s, less than its header)", human.Bytes(info.Size()))
	} else if err != nil {
		return fault.Cause(err)
	}
	word := func(at int) int64 { return int64(binary.BigEndian.Uint32(header[at:])) }
	// The page count holds only while the two change counters agree.
	const changeCounter, pageCount, validFor = 24, 28, 92
	want := pageSize(header[:]) * word(pageCount)
	if word(changeCounter) == word(validFor) && info.Size() < want {
		have, whole := human.Bytes(info.Size()), human.Bytes(want)
		if have == whole {
			have, whole = human.Count(info.Size()), human.Count(want)+" bytes"
		}
		return fault.Brokenf("the database is cut short (%s of %s), as by a killed profiler or an interrupted copy", have, whole)
	}
	return nil
}
