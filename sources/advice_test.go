package sources

import (
	"bytes"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/sources/internal/advice"
	"github.com/traceconvert/trace-convert/sources/internal/format"
)

const ncuHeader = `"ID","Process ID","Process Name","Host Name","Kernel Name","Context","Stream"` + "\n"

const editedLegacyCSV = "this looks like a CSV file of rocprof, rocprofv2 or rocprof-compute"

// knownSamples are the starts of files that we know and do not read.
var knownSamples = []struct{ name, content, want string }{
	{name: "a.ncu-rep", content: "NVR\x00\x02\x00\x00\x00\x08\x07", want: "a report of Nsight Compute"},
	{name: "ncu.csv", content: "==PROF== Connected to process 7\nhello\n" + ncuHeader, want: "a CSV export of Nsight Compute"},
	{name: "ncu-saved.csv", content: "\xef\xbb\xbfID;Process ID;Process Name;Host Name\r\n", want: "a CSV export of Nsight Compute"},
	{name: "ncu.log", content: "==PROF== Connected to process 7\n", want: "the printed output of Nsight Compute"},
	{name: "ncu.txt", content: "[7] app@127.0.0.1\n  k() (1, 1, 1)x(1, 1, 1)\n", want: "the printed output of Nsight Compute"},
	{name: "size.csv", content: "Total (MB),Count,Avg (MB),Med (MB),Min (MB),Max (MB),StdDev (MB),Operation\n", want: "a report of nsys stats"},
	{name: "exec.csv", content: "PID,TID,DevId,Count,QCount,TAvg (ns),TMed (ns),TMin (ns),TMax (ns)\n", want: "a report of nsys stats"},
	{name: "proj.csv", content: "Name,Projected Start (ns),Projected Duration (ns),Orig Start (ns)\n", want: "a report of nsys stats"},
	{name: "v1.csv", content: "Index,KernelName,gpu-id,grd\n0,k,0,64\n", want: "the kernels of a rocprof run that recorded no times"},
	{name: "v2.csv", content: "Dispatch_ID,GPU_ID,Grid_Size,Kernel_Name\n0,1,64,k\n", want: "the kernels of rocprofv2 or rocprof-compute, without"},
	{name: "begin.csv", content: "Index,KernelName,gpu-id,Begin,EndNs\n0,k,0,1,2\n", want: editedLegacyCSV},
	{name: "both.csv", content: "Index,KernelName,gpu-id,DispatchNs,Begin,End\n0,k,0,1,2,3\n", want: editedLegacyCSV},
	{name: "name.csv", content: "Index,Kernel,gpu-id,grd,BeginNs,EndNs\n0,k,0,64,1,2\n", want: editedLegacyCSV},
	{name: "calls.csv", content: "Domain,Call,Start_Timestamp,End_Timestamp\n\nHIP_API_DOMAIN,hipFree,1,2\n", want: editedLegacyCSV},
	{name: "results.copy_stats.csv", content: "Name,Calls,TotalDurationNs,AverageNs,Percentage\nCopyHostToDevice,2,10,5,100\n", want: "the first rocprof's summary of copies"},
	{name: "a.hatchet", content: "\n[\n {\"children\": [\n {\"children\": [], \"frame\": {\"name\": \"k\"", want: "a Hatchet profile"},
	{name: "et.json", content: `{ "schema": "1.1.1-chakra.0.0.4", "pid": 7, "nodes": []}`, want: "an execution trace of PyTorch"},
	{name: "a.pickle", content: "\x80\x04\x95\x26\x00\x00\x00\x00\x00\x00\x00}\x94(\x8c\x08segments\x94]\x94\x8c\x0ddevice_traces\x94]\x94u.", want: "a memory snapshot"},
	{name: "events.out", content: "\x18\x00\x00\x00\x00\x00\x00\x00crc.\x09wallTime\x1a\x0dbrain.Event:2crc.", want: "an event file of TensorBoard"},
	{name: "code.json", content: `{"code":[["s_endpgm",0,1,"",0,0,0,0]]}`, want: "the code.json of a thread trace"},
	{name: "wave.json", content: `{"name": "SE", "duration": 10, "wave": {"id": 0, "begin": 5}}`, want: "one wave of a thread trace"},
	{name: "att_output.csv", content: "CodeObj, Vaddr, Instruction, Hitcount\n", want: "the statistics of a thread trace"},
	{name: "occupancy.json", content: `{"0":[[70012,5,0,0,1,1]]}`, want: "one of the files of a thread trace"},
	{name: "base.json", content: `{"format":"trace-convert stats","version":1}`, want: "statistics that trace-convert saved"},
	{name: "a.parquet", content: "PAR1\x15\x04", want: "a Parquet table"},
	{name: "a.pprof", content: "\x0a\x04\x08\x01\x10\x02\x12\x00", want: "a pprof profile"},
	{name: "a.xz", content: "\xfd7zXZ\x00\x00", want: "compressed with xz"},
	{name: "a.bz2", content: "BZh91AY&SY", want: "compressed with bzip2"},
	{name: "a.lz4", content: "\x04\x22\x4d\x18\x64", want: "compressed with LZ4"},
	{name: "a.7z", content: "7z\xbc\xaf\x27\x1c\x00", want: "a 7-Zip archive"},
	{name: "a.rar", content: "Rar!\x1a\x07\x01\x00", want: "a RAR archive"},
	{name: "pointer.nsys-rep", content: "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n", want: "a Git LFS pointer"},
	{name: "page.sqlite", content: "\n\n<!-- saved -->\n<!DOCTYPE html>\n<html>", want: "a web page"},
}

func TestKnownFilesSayWhatTheyAre(t *testing.T) {
	for _, c := range knownSamples {
		opts := Options{TempDir: t.TempDir()}
		path := filepath.Join(writeFiles(t, map[string]string{c.name: c.content}), c.name)
		_, err := Open(t.Context(), path, opts)
		require.ErrorContains(t, err, c.name+": "+c.want)
		assert.NotContains(t, err.Error(), " FILE")

		_, err = OpenReader(t.Context(), "upload", strings.NewReader(gzipped(t, c.content)), opts)
		require.ErrorContains(t, err, "upload: "+c.want)
		requireEmptyDir(t, opts.TempDir)
	}
}

func TestFilesThatOnlyResembleKnownOnesGetNoAdvice(t *testing.T) {
	for _, content := range []string{
		"BZh is how bzip2 begins", "PAR1,PAR2\n", "NVRAM", "ID,Name\n", "see brain.Event:2", "segments and device_traces",
		`{"code":404}`, `{"code":null}`, `{"schema":"1.0","tables":[]}`, `[{"children":[],"name":"a"}]`, `{"0":[1,2]}`, "<htmlish>",
	} {
		_, err := OpenReader(t.Context(), "upload", strings.NewReader(content), Options{TempDir: t.TempDir()})
		require.ErrorIs(t, err, errUnknownFile, content)
	}
}

func FuzzAdvice(f *testing.F) {
	for _, sample := range knownSamples {
		f.Add([]byte(sample.content))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		e := format.Stream(Options{TempDir: t.TempDir()}.env(t.Context()), "upload", bytes.NewReader(content))
		defer e.Close()
		if err := advice.For(e); err != nil {
			assert.Regexp(t, `\A[ -~]+; [ -~]+\z`, err.Error(), "one line that says what the file is, and what to do")
		}
	})
}
