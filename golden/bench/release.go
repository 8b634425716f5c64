//go:build linux

package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
)

// releaseCommit is the release that speed is stated against.
const releaseCommit = "671fa9f"

// noRelease, as the value of -release, leaves the release out.
const noRelease = "none"

// buildRelease returns the release's program, which it builds in dir from the history of
// the repository around the working directory, unless it is there already.
func buildRelease(dir string) (string, error) {
	program, err := filepath.Abs(filepath.Join(dir, "trace-convert-"+releaseCommit))
	if err != nil {
		return "", err
	}
	if _, err := os.Stat(program); err == nil {
		return program, nil
	}
	log.Println("building release", releaseCommit)
	source, err := os.MkdirTemp(filepath.Dir(program), "release-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(source)
	archive, built := filepath.Join(source, "source.tar"), filepath.Join(source, "program")
	for _, command := range [][]string{
		{"git", "archive", "--output", archive, releaseCommit},
		{"tar", "-x", "-f", archive, "-C", source},
		{"go", "build", "-C", source, "-buildvcs=false", "-o", built, "./cmd/trace-convert"},
	} {
		said, err := exec.Command(command[0], command[1:]...).CombinedOutput()
		if err != nil {
			return "", fmt.Errorf("cannot build release %s: %s: %w\n%s-release takes a built program, or %s", releaseCommit, command[0], err, said, noRelease)
		}
	}
	return program, os.Rename(built, program)
}
