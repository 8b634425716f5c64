// Package nsight finds nsys, the command of Nsight Systems. Its installers often leave it off PATH.
package nsight

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/traceconvert/trace-convert/internal/lazy"
)

// DirsVariable is the environment variable whose list of folders, or patterns of them,
// replaces the usual install folders. If it is set and empty, only PATH is searched.
const DirsVariable = "TRACE_CONVERT_NSYS_DIRS"

// Find returns the command that runs nsys: just "nsys" if it is on PATH, and otherwise the
// path of the newest version in an install folder. If there is none it returns "nsys" and false.
func Find() (command string, ok bool) {
	const name = "nsys"
	if _, err := exec.LookPath(name); err == nil {
		return name, true
	}
	patterns := installDirs(runtime.GOOS, os.Getenv)
	if list, isSet := os.LookupEnv(DirsVariable); isSet {
		patterns = filepath.SplitList(list)
	}
	command = name
	var newest []int
	for _, program := range programsIn(patterns, name) {
		if version := versionOf(program); slices.Compare(version, newest) > 0 {
			command, newest = program, version
		}
	}
	return command, newest != nil
}

// installDirs returns the patterns of the folders in which an operating system may have nsys.
func installDirs(goos string, getenv func(string) string) []string {
	var patterns []string
	// A pattern under an unset variable would be one under the working folder, or the root.
	addUnder := func(variable string, below ...string) {
		if root := getenv(variable); root != "" {
			for _, pattern := range below {
				patterns = append(patterns, filepath.Join(root, pattern))
			}
		}
	}
	switch goos {
	case "windows":
		addUnder("ProgramFiles", "NVIDIA Corporation/Nsight Systems*/target-windows-*")
	case "darwin":
		const bundle = "Applications/NVIDIA Nsight Systems*.app/Contents/MacOS"
		patterns = []string{"/" + bundle}
		addUnder("HOME", bundle)
	default:
		patterns = []string{
			"/opt/nvidia/nsight-systems*/*/bin", // also nsight-systems-cli
			"/opt/nvidia/nsight-compute/*/host/target-linux-*",
			"/opt/nvidia/hpc_sdk/Linux_*/*/profilers/Nsight_Systems/bin",
			"/usr/local/cuda*/bin",
			"/usr/local/cuda*/nsight-systems-*/bin",
		}
		addUnder("HOME", "nsight-systems-*/bin")
		addUnder("CUDA_HOME", "bin", "nsight-systems-*/bin")
		addUnder("CONDA_PREFIX", "nsight-compute-*/host/target-linux-*")
	}
	return patterns
}

// programsIn returns the executable files of a name in the folders that match the patterns.
func programsIn(patterns []string, name string) (programs []string) {
	for _, pattern := range patterns {
		if pattern == "" {
			continue
		}
		dirs, _ := filepath.Glob(pattern) // a malformed pattern matches nothing
		for _, dir := range dirs {
			path, err := filepath.Abs(filepath.Join(dir, name))
			if err != nil {
				continue
			}
			if program, err := exec.LookPath(path); err == nil { // on Windows this adds .exe
				programs = append(programs, program)
			}
		}
	}
	return programs
}

var versionLine = lazy.Regexp(`Nsight Systems version (\d+(?:\.\d+)*)`)

// versionOf returns the numbers of a program's version, or nil if it is no nsys that runs here.
// The program is asked, since a folder may bear the version of CUDA or of the HPC SDK, and may
// hold a build for another processor or a script that only says that nsys is not installed.
func versionOf(program string) (version []int) {
	ctx, cancel := context.WithTimeout(context.Background(), 20*time.Second)
	defer cancel()
	command := exec.CommandContext(ctx, program, "--version")
	command.WaitDelay = time.Second
	output, err := command.Output()
	match := versionLine().FindSubmatch(output)
	if err != nil || match == nil {
		return nil
	}
	for part := range strings.SplitSeq(string(match[1]), ".") {
		number, _ := strconv.Atoi(part) // all digits
		version = append(version, number)
	}
	return version
}
