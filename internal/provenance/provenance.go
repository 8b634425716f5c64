// Package provenance tells the files that trace-convert has written, in any release, from all others.
package provenance

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"io"
	"os"
	"slices"

	"github.com/google/pprof/profile"

	"github.com/traceconvert/trace-convert/internal/lazy"
)

// headSize is how much of a file's start, or of a Parquet file's footer, is examined.
const headSize = 4096

// IsOurs reports whether a regular file is a timeline, a table or a flame graph of ours,
// gzipped or not. A file that cannot be read is not.
func IsOurs(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head := readHead(file)
	if bytes.HasPrefix(head, []byte("PAR1")) {
		return holdsAll(parquetFooter(file), "origin_ns", "launch_delay_ns", "unclosed", "parquet-go")
	}
	if !bytes.HasPrefix(head, []byte{0x1f, 0x8b}) {
		return isOurTimeline(head)
	}
	unpacked, err := gzip.NewReader(io.MultiReader(bytes.NewReader(head), file))
	if err != nil {
		return false
	}
	head = readHead(unpacked)
	return isOurTimeline(head) || isOurFlameGraph(head, unpacked)
}

func readHead(r io.Reader) []byte {
	head, _ := io.ReadAll(io.LimitReader(r, headSize)) // what was read before an error is judged
	return head
}

var ourJSON = lazy.Regexp(`^\{"schemaVersion":\d+,"generator":"trace-convert"`)

// isOurTimeline knows JSON by its generator, and a Perfetto trace by the categories that
// its first packet interns.
func isOurTimeline(head []byte) bool {
	const packetTag, firstPacketSize = 0x0a, 256
	if len(head) > 0 && head[0] == packetTag {
		return holdsAll(head[:min(len(head), firstPacketSize)], "\x12\x09gpu_range", "\x12\x0awave_state")
	}
	return ourJSON().Match(head)
}

var ourSampleTypes = []string{"gpu_time", "operations", "cycles", "not_hidden", "stall", "samples"}

// isOurFlameGraph knows a pprof profile by the names of its values, and by its lack of the
// program, time and period that a sampling profiler states.
func isOurFlameGraph(head []byte, rest io.Reader) bool {
	const sampleTypeTag, maxSize = 0x0a, 64 << 20
	if len(head) == 0 || head[0] != sampleTypeTag {
		return false
	}
	data, _ := io.ReadAll(io.MultiReader(bytes.NewReader(head), io.LimitReader(rest, maxSize)))
	p, err := profile.ParseUncompressed(data)
	if err != nil || len(p.SampleType) == 0 || len(p.Mapping) != 1 {
		return false
	}
	isForeign := func(v *profile.ValueType) bool { return !slices.Contains(ourSampleTypes, v.Type) }
	return !slices.ContainsFunc(p.SampleType, isForeign) && p.DefaultSampleType == p.SampleType[0].Type &&
		p.Mapping[0].File == "" && p.TimeNanos == 0 && p.Period == 0
}

// parquetFooter returns the start of the footer, which has the schema, and its end, which names the writer.
func parquetFooter(file *os.File) []byte {
	var trailer [8]byte // the footer's length, and "PAR1"
	end, err := file.Seek(-int64(len(trailer)), io.SeekEnd)
	if err != nil {
		return nil
	}
	if _, err := io.ReadFull(file, trailer[:]); err != nil {
		return nil
	}
	length := min(int64(binary.LittleEndian.Uint32(trailer[:])), end)
	start := readHead(io.NewSectionReader(file, end-length, length))
	last := min(length, headSize)
	return append(start, readHead(io.NewSectionReader(file, end-last, last))...)
}

func holdsAll(data []byte, texts ...string) bool {
	for _, text := range texts {
		if !bytes.Contains(data, []byte(text)) {
			return false
		}
	}
	return true
}
