package nsys

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/fault"
	"github.com/traceconvert/trace-convert/internal/human"
	"github.com/traceconvert/trace-convert/internal/nsight"
	"github.com/traceconvert/trace-convert/sources/internal/input"
	"github.com/traceconvert/trace-convert/sources/internal/sqlite"
)

// isReport reports whether a file is an .nsys-rep or the older .qdrep.
func isReport(head []byte) bool {
	return bytes.HasPrefix(head, []byte("NVIDIA Tegra Profiler Report "))
}

// isStream reports whether a file is a .qdstrm.
func isStream(head []byte) bool {
	return len(head) > 8 && bytes.HasPrefix(head[8:], []byte("NVIDIA Nsight Systems Stream"))
}

// errStream refuses that format.
var errStream = errors.New("an unfinished Nsight Systems report; make a report of it with QdstrmImporter -i FILE, " +
	"from the host folder of the version that recorded it, and convert that")

// includeJSON makes nsys export the payloads of NVTX ranges, such as NCCL's message sizes.
const includeJSON = "--include-json=true"

// readReport has nsys export a report, whose format is closed, and reads the export.
func readReport(f *input.File, rec *event.Recorder) error {
	nsys, isInstalled := nsight.Find()
	if !isInstalled {
		export := strings.TrimSuffix(filepath.Base(f.Name), filepath.Ext(f.Name)) + ".sqlite"
		return fmt.Errorf("only nsys can read this report, and it is not on PATH or in its usual folders; convert the file that this makes: %s",
			human.Command("nsys", "export", "--type", "sqlite", "--output", export, includeJSON, f.Name))
	}
	report, export, err := exportPaths(f)
	if err != nil {
		return err
	}
	err = runExport(f.Context, nsys, export, includeJSON, report)
	if err != nil && f.Context.Err() == nil {
		// How an older nsys refuses the flag is not documented, so any failure may be that.
		err = runExport(f.Context, nsys, export, report)
	}
	if err != nil {
		return err
	}
	db, err := sqlite.Open(export)
	if err != nil {
		return fmt.Errorf("in what nsys export wrote: %w", err)
	}
	defer db.Close()
	return readDatabase(f, db, rec)
}

// runExport has nsys write the file export. args end with the report.
func runExport(ctx context.Context, nsys, export string, args ...string) error {
	if err := os.RemoveAll(export); err != nil { // nsys does not replace what a failed run has left
		return err
	}
	command := exec.CommandContext(ctx, nsys, append([]string{"export", "--type", "sqlite", "--output", export}, args...)...)
	command.WaitDelay = time.Second
	output, err := command.CombinedOutput()
	if cause := context.Cause(ctx); cause != nil {
		return cause
	}
	if _, missing := os.Stat(export); err == nil && missing != nil {
		err = errors.New("it wrote no file")
	}
	if err != nil {
		return fmt.Errorf("nsys export failed (%w): %s", err, stderrTail(output))
	}
	return nil
}

// exportPaths returns a link to the report, with an ending that nsys accepts, and
// the place for the export.
func exportPaths(f *input.File) (report, export string, err error) {
	path, err := f.Path()
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err != nil {
		return "", "", err
	}
	dir, err := f.ScratchDir()
	if err != nil {
		return "", "", err
	}
	report = filepath.Join(dir, "report.nsys-rep")
	if filepath.Ext(f.Name) == ".qdrep" {
		report = filepath.Join(dir, "report.qdrep")
	}
	if err := placeReport(f, path, report, os.Symlink); err != nil {
		return "", "", err
	}
	return report, filepath.Join(dir, "report.sqlite"), nil
}

// placeReport links to the report at a path or, where links take a privilege as on Windows, copies it.
func placeReport(f *input.File, path, to string, link func(path, to string) error) error {
	if link(path, to) == nil {
		if _, err := os.Lstat(to); err == nil { // Wine reports success, and makes none
			return nil
		}
	}
	content, err := f.Reader()
	if err != nil {
		return err
	}
	defer content.Close()
	copied, err := f.Spool(content)
	if err != nil {
		return err
	}
	if err := os.Rename(copied, to); err != nil {
		return fault.Temporary(f.TempDir, err)
	}
	return nil
}

// stderrTail returns the end of a program's output, as one line.
func stderrTail(output []byte) string {
	const most = 400
	text := strings.Join(strings.Fields(string(output[bytes.LastIndexByte(output, '\r')+1:])), " ")
	return text[max(len(text)-most, 0):]
}
